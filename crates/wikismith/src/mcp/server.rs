//! The answers to an MCP client, whatever the transport.

use std::pin::pin;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    JsonObject, ListResourceTemplatesResult, ListToolsResult, PaginatedRequestParams,
    ProtocolVersion, ReadResourceRequestParams, ReadResourceResponse, ReadResourceResult,
    ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use wikismith_auth::Identity;
use wikismith_markup::lines::one_line;
use wikismith_tools::json::{self, Tool};
use wikismith_tools::{App, Client, Effect, Picture, Toolset};
use wikismith_wiki::Cancel;

use super::progress::Progress;
use super::resource;
use super::session_thread::SessionThread;

const PROGRAM_CHARS: usize = 40;
const UNNAMED_PROGRAM: &str = "mcp";
const PANICKED: &str = "The call failed unexpectedly. This is a fault in Wikismith; please report it, with what the server wrote to standard error.";

/// Half of the runtime's 512 threads for blocking work, so that a remote wiki which has stopped
/// answering leaves the rest to the local one.
static REMOTE_CALLS: tokio::sync::Semaphore = tokio::sync::Semaphore::const_new(256);

#[derive(Clone)]
pub struct Server {
    pub app: Arc<App>,
    pub toolsets: Arc<[Toolset]>,
    pub client: Client,
    /// Over HTTP, who has sent the request.
    pub caller: Option<Arc<Identity>>,
    /// Over standard input and output, where calls are run first.
    pub session_thread: Option<SessionThread>,
}

/// Stops a write that has not yet reached its commit.
struct CancelOnDrop(Cancel);

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        self.0.cancel();
    }
}

impl Server {
    /// The server as one caller over HTTP meets it.
    pub fn for_caller(&self, caller: Arc<Identity>, program: Option<&str>) -> Self {
        let client = self.app.remote_client(&caller, program.unwrap_or(UNNAMED_PROGRAM));
        let client = Client { sees_commits: self.client.sees_commits, ..client };
        Self {
            app: Arc::clone(&self.app),
            toolsets: Arc::clone(&self.toolsets),
            client,
            caller: Some(caller),
            session_thread: None,
        }
    }

    /// For a caller who only reads: whether this call writes. It is then refused as any other is,
    /// so that the audit log has the attempt.
    pub async fn refuses_write(&self, name: &str, arguments: JsonObject) -> bool {
        let is_barred = |tool: &&Tool| tool.effect.writes() && self.client.access.read_only;
        let Some(tool) = self.tools().find(|tool| tool.name == name).filter(is_barred) else {
            return false;
        };
        let (app, client) = (Arc::clone(&self.app), self.client.clone());
        let call = move || tool.call(&app, &client, arguments).is_err();
        tokio::task::spawn_blocking(call).await.unwrap_or(true)
    }

    /// Write tools are among these even in read-only mode, where a call to one is refused by name.
    fn tools(&self) -> impl Iterator<Item = &'static Tool> {
        json::ALL.iter().filter(|tool| self.toolsets.contains(&tool.toolset))
    }

    fn listed(&self) -> impl Iterator<Item = &'static Tool> {
        self.tools().filter(|tool| !(tool.effect.writes() && self.client.access.read_only))
    }

    /// The terms of one call, which has its own author and cancellation.
    fn client_of(&self, context: &RequestContext<RoleServer>) -> Client {
        // Without a session, the library would give its own name for the client's.
        let info =
            if self.caller.is_some() { context.meta.client_info() } else { context.client_info() };
        let program =
            info.map(|info| one_line(&info.name, PROGRAM_CHARS)).filter(|name| !name.is_empty());
        let author = match (&self.caller, program.as_deref()) {
            (Some(caller), Some(program)) => self.app.remote_author(caller, program),
            (Some(_), None) => self.client.author.clone(),
            (None, program) => self.app.settings.author_through(program.unwrap_or(UNNAMED_PROGRAM)),
        };
        Client { author, cancel: self.client.cancel.child(), ..self.client.clone() }
    }

    /// Runs a call that blocks. `None` if it panics.
    async fn run<T: Send + 'static>(&self, call: impl FnOnce() -> T + Send + 'static) -> Option<T> {
        match &self.session_thread {
            Some(thread) => thread.run(call).await,
            None => tokio::task::spawn_blocking(call).await.ok(),
        }
    }

    fn has_resources(&self) -> bool {
        self.toolsets.contains(&Toolset::Forgejo)
    }

    fn instructions(&self) -> String {
        let mut text = "Wikis for lasting knowledge. Search before you add. Read one section, not a whole page, and correct \
            it in place with the version that the read gave. Every write can be undone."
            .to_owned();
        if self.toolsets.contains(&Toolset::Local) {
            text += " The wiki_* tools work on the wiki `local`, this project's .rcs/wiki/.";
        }
        if self.toolsets.contains(&Toolset::Pages) {
            let (names, default) =
                (self.app.wikis.names().join(", "), self.app.wikis.default_name());
            text += " Short paths: to fix a known word, grep_pages, then apply_edit with old_text. For several \
                edits, edit_pages. To set a key on many pages, list_pages, then edit_pages. To rename a term everywhere, replace_in_pages. To split or merge pages, extract, \
                target_page or merge_into, and never retype the text. undo_changes takes back any write's change.";
            text += &format!(" Tools that take `wiki` work on: {names}. The default is {default}.");
            text += " `space` is a folder or namespace, and `workingDirectory` another project. A list has 10 or 30 \
                rows, or up to 50 with `limit`. Go on with next_cursor as `cursor`.";
        }
        if self.client.needs_approval {
            text += " Each write is kept as a proposal, until a person approves it.";
        }
        let pages = self.client.access.token_pages.patterns();
        if !pages.is_empty() {
            text +=
                &format!(" Your token reaches only the pages that match: {}.", pages.join(", "));
        }
        if self.client.access.read_only {
            text += " This access is read-only.";
        }
        text
    }
}

/// `wikis` are named in the description of the argument `wiki`.
fn describe(tool: &Tool, wikis: Option<&str>) -> rmcp::model::Tool {
    let definition = tool.definition();
    let mut annotations = ToolAnnotations::new()
        .read_only(!tool.effect.writes())
        .open_world(tool.toolset != Toolset::Local);
    if tool.effect.writes() {
        annotations = annotations.destructive(tool.effect == Effect::Changes).idempotent(false);
    }
    rmcp::model::Tool::new(
        tool.name,
        definition.description.clone(),
        wikis.map_or_else(|| Arc::clone(&definition.schema), |all| definition.schema_naming(all)),
    )
    .with_annotations(annotations)
}

/// A success has its reply twice: as text, and as structured content. On standard output the
/// [transport](super::lines) copies that from the text, which is much quicker than parsing it.
fn success(
    (reply, picture): (String, Option<Picture>),
    is_over_http: bool,
) -> Result<CallToolResult, ErrorData> {
    let structured = is_over_http.then(|| reply.parse()).transpose().map_err(internal_error)?;
    let mut result = CallToolResult::success(vec![ContentBlock::text(reply)]);
    result.structured_content = structured;
    result.content.extend(picture.map(|picture| {
        ContentBlock::image(BASE64_STANDARD.encode(picture.bytes), picture.media_type)
    }));
    Ok(result)
}

fn internal_error(cause: impl ToString) -> ErrorData {
    ErrorData::internal_error(cause.to_string(), None)
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let mut capabilities = ServerCapabilities::builder().enable_tools().build();
        capabilities.resources = self.has_resources().then(Default::default);
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new("wikismith", env!("CARGO_PKG_VERSION")))
            .with_instructions(self.instructions())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        // The instructions name them too, but not every client shows those. Once is enough.
        let names = self.app.wikis.names().join(", ");
        let mut wikis = Some(&*names);
        let tools =
            self.listed().map(|tool| describe(tool, wikis.take_if(|_| tool.toolset.takes_wiki())));
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn list_resource_templates(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        let templates = self.has_resources().then(resource::template);
        Ok(ListResourceTemplatesResult::with_all_items(templates.into_iter().collect()))
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        let is_older_peer = context
            .protocol_version()
            .is_none_or(|version| version < ProtocolVersion::V_2026_07_28);
        let refuse = |error| resource::protocol_error(error, &request.uri, is_older_peer);
        if !self.has_resources() {
            return Err(refuse(resource::none_offered()));
        }
        let (app, client, uri) = (Arc::clone(&self.app), self.client.clone(), request.uri.clone());
        let contents =
            tokio::task::spawn_blocking(move || resource::read(&app, &client, &uri)).await;
        let contents = contents.map_err(internal_error)?;
        Ok(ReadResourceResult::new(contents.map_err(refuse)?).into())
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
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
        let (progress, on_progress) = Progress::of(&context);
        let (app, client) =
            (Arc::clone(&self.app), Client { on_progress, ..self.client_of(&context) });
        // Over HTTP, a client that hangs up has this future dropped.
        let cancel = CancelOnDrop(client.cancel.clone());
        let arguments = request.arguments.unwrap_or_default();
        let turn = if tool.is_remote(&app, &arguments) {
            Some(REMOTE_CALLS.acquire().await)
        } else {
            None
        };
        let mut running = pin!(self.run(move || {
            let _turn = turn;
            tool.call(&app, &client, arguments)
        }));
        let reply = progress.during(async {
            tokio::select! {
                reply = &mut running => reply,
                () = context.ct.cancelled() => {
                    drop(cancel);
                    running.await
                }
            }
        });
        let result = match reply.await.ok_or_else(|| internal_error(PANICKED))? {
            Ok(reply) => success(reply, self.caller.is_some())?,
            Err(failure) => CallToolResult::error(vec![ContentBlock::text(failure.to_string())]),
        };
        Ok(CallToolResponse::Complete(result))
    }
}
