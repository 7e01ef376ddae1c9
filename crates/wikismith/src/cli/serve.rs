//! `wikismith serve`.

use std::sync::Arc;

use wikismith_wiki::Result;

use crate::app::App;
use crate::mcp::{self, Server};
use crate::tools::Toolset;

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
        let toolsets = if self.toolsets.is_empty() {
            let forgejo = app.wikis.has_forge().then_some(Toolset::Forgejo);
            [Toolset::Local, Toolset::Pages].into_iter().chain(forgejo).collect()
        } else {
            self.toolsets
        };
        if toolsets.contains(&Toolset::Forgejo) {
            app.wikis.forge()?;
        }
        if toolsets.contains(&Toolset::Pages)
            && app.wikis.names().contains(&crate::wikis::xwiki::NAME)
        {
            app.wikis.remote(crate::wikis::xwiki::NAME)?;
        }
        let server = Server {
            app: Arc::clone(app),
            toolsets: toolsets.into(),
            caller: app.local_caller("stdio"),
        };
        if self.http.http {
            mcp::http::serve(&server, &self.http)
        } else {
            mcp::stdio::serve(server)
        }
    }
}
