//! `wikismith serve`.

use std::sync::Arc;

use wikismith_registry::xwiki;
use wikismith_tools::{App, Client, Toolset};
use wikismith_wiki::Result;

use crate::mcp::server::Server;
use crate::mcp::{self};

#[derive(Debug, clap::Args)]
pub struct Serve {
    /// Offer only these toolsets [default: all whose wiki is configured]
    #[arg(
        long,
        env = "WIKISMITH_TOOLSETS",
        value_delimiter = ',',
        ignore_case = true,
        value_name = "LIST"
    )]
    toolsets: Vec<Toolset>,

    #[command(flatten)]
    http: mcp::http::Flags,
}

impl Serve {
    pub fn run(self, app: &Arc<App>) -> Result<()> {
        let forgejo = &app.wikis.forgejo;
        let toolsets = if self.toolsets.is_empty() {
            let offered = forgejo.is_configured().then_some(Toolset::Forgejo);
            [Toolset::Local, Toolset::Pages].into_iter().chain(offered).collect()
        } else {
            self.toolsets
        };
        if toolsets.contains(&Toolset::Forgejo) {
            forgejo.forge()?;
        }
        if toolsets.contains(&Toolset::Pages)
            && app.wikis.names().iter().any(|name| name == xwiki::NAME)
        {
            app.wikis.open_without_fetching(xwiki::NAME, &app.settings)?;
        }
        let server = Server {
            app: Arc::clone(app),
            toolsets: toolsets.into(),
            caller: None,
            session_thread: None,
            // Over HTTP, what one caller has read says nothing of the next.
            client: Client {
                seen: (!self.http.http).then(Arc::default),
                ..app.local_client("stdio")
            },
        };
        if self.http.http {
            mcp::http::serve(&server, &self.http)
        } else {
            mcp::stdio::serve(server)
        }
    }
}
