//! `wikismith review`.

use std::sync::Arc;

use axum::response::Redirect;
use axum::routing::get;
use wikismith_auth::{Identity, Keyring, Role, new_token};
use wikismith_review::{Audience, Auth, PATH, router};
use wikismith_tools::App;
use wikismith_wiki::Result;

use super::output::print;
use crate::http::hosts::Hosts;
use crate::http::{Terms, USUAL_PATIENCE, listen};

#[derive(Debug, clap::Args)]
pub struct Review {
    /// The port on this machine [default: any free one]
    #[arg(
        long,
        env = "WIKISMITH_PORT",
        value_name = "N",
        default_value_t = 0,
        hide_default_value = true
    )]
    port: u16,
}

impl Review {
    pub fn run(&self, app: &Arc<App>) -> Result<()> {
        let secret = new_token()?;
        let user = Identity::unnamed(app.local_client("review").who, Role::Review);
        let auth = Auth {
            app: Arc::clone(app),
            keyring: Arc::new(Keyring::of_one(&secret, user)),
            audience: Audience::Owner,
            is_https: Box::new(|_| false),
            patience: USUAL_PATIENCE,
            is_addressed_to_us: Box::new(|headers| Hosts::default().accept(headers)),
        };
        let routes = router(auth).route("/", get(async || Redirect::to(PATH)));
        listen(
            ("127.0.0.1", self.port),
            routes,
            Terms { tls: None, patience: USUAL_PATIENCE },
            "Choose a free port with --port, or leave it out.",
            |address| {
                if let Err(error) = print(&format!("http://{address}{PATH}/?token={secret}\n")) {
                    tracing::error!("{error}");
                }
                eprintln!("Open that address in a browser. Press Ctrl-C to stop.");
            },
        )
    }
}
