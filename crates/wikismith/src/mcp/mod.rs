//! The MCP server. Nothing else in the workspace knows the protocol.

pub mod stdio;

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use serde_json::Value;
use wikismith_markup::lines::one_line;

use crate::app::{App, Caller};
use crate::tools::{self, Effect, Tool, Toolset};

#[derive(Clone)]
pub struct Server {
    pub app: Arc<App>,
    pub toolsets: Arc<[Toolset]>,
    pub caller: Caller,
}

impl Server {
    /// Write tools are among these even in read-only mode, where a call to one is refused by name.
    fn tools(&self) -> impl Iterator<Item = &'static Tool> {
        tools::ALL.iter().filter(|tool| self.toolsets.contains(&tool.toolset))
    }

    fn listed(&self) -> impl Iterator<Item = &'static Tool> {
        self.tools().filter(|tool| !(tool.writes() && self.caller.access.read_only))
    }

    fn instructions(&self) -> String {
        let mut text = "Wikis for lasting knowledge. Search before you add. Read one section, not a whole page, and correct \
            it in place with the version that the read gave. Every write can be undone with its previous_revision."
            .to_owned();
        if self.toolsets.contains(&Toolset::Local) {
            text += " The wiki_* tools work on the wiki `local`, this project's .rcs/wiki/.";
        }
        if self.toolsets.contains(&Toolset::Pages) {
            let (names, default) =
                (self.app.wikis.names().join(", "), self.app.wikis.default_name());
            text += &format!(" Tools that take `wiki` work on: {names}. The default is {default}.");
        }
        if self.caller.access.read_only {
            text += " This access is read-only.";
        }
        text
    }
}

fn describe(tool: &Tool) -> rmcp::model::Tool {
    let definition = tool.definition();
    let mut annotations =
        ToolAnnotations::new().read_only(!tool.writes()).open_world(tool.toolset != Toolset::Local);
    if tool.writes() {
        annotations = annotations.destructive(tool.effect == Effect::Changes).idempotent(false);
    }
    rmcp::model::Tool::new(
        tool.name,
        definition.description.clone(),
        Arc::clone(&definition.schema),
    )
    .with_annotations(annotations)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("wikismith", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.instructions())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(self.listed().map(describe).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = self.tools().find(|tool| tool.name == request.name) else {
            let names: Vec<&str> = self.listed().map(|tool| tool.name).collect();
            let message = format!(
                "Unknown tool: {}. The tools are: {}",
                one_line(&request.name, 80),
                names.join(", ")
            );
            return Err(ErrorData::invalid_params(message, None));
        };
        let (app, caller) = (Arc::clone(&self.app), self.caller.clone());
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let reply = tokio::task::spawn_blocking(move || app.call(&caller, tool, arguments)).await;
        Ok(CallToolResponse::Complete(
            match reply.map_err(|cause| ErrorData::internal_error(cause.to_string(), None))? {
                Ok(result) => CallToolResult::structured(result),
                Err(failure) => {
                    CallToolResult::error(vec![ContentBlock::text(failure.to_string())])
                }
            },
        ))
    }
}

/// Ends when the process is asked to stop.
pub async fn stop_signal() -> std::io::Result<()> {
    #[cfg(unix)]
    {
        let mut terminate =
            tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate())?;
        tokio::select! {
            _ = terminate.recv() => Ok(()),
            interrupted = tokio::signal::ctrl_c() => interrupted,
        }
    }
    #[cfg(not(unix))]
    tokio::signal::ctrl_c().await
}
