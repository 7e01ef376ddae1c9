//! Who may open the review page, and on what terms.

use std::sync::Arc;
use std::time::Duration;

use axum::http::HeaderMap;
use wikismith_auth::{Identity, Keyring, Pass, Role};
use wikismith_tools::{App, Client};
use wikismith_wiki::Result;

type RequestCheck = Box<dyn Fn(&HeaderMap) -> bool + Send + Sync>;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    /// The user who has started the process, and who can read all of the project anyway.
    Owner,
    /// The reviewers of a shared server, who see nothing of the project but its wikis.
    Shared { sees_commits: bool },
}

pub struct Auth {
    pub app: Arc<App>,
    /// It is asked at each request, so a token that is revoked ends its visit at once.
    pub keyring: Arc<Keyring>,
    pub audience: Audience,
    /// Whether the browser has sent a request by TLS.
    pub is_https: RequestCheck,
    /// How long a form may take to arrive.
    pub patience: Duration,
    pub is_addressed_to_us: RequestCheck,
}

impl Auth {
    /// The reviewer whose pass this is.
    pub(crate) fn reviewer(&self, pass: &Pass) -> Result<Option<Arc<Identity>>> {
        Ok(self.keyring.holder_of_pass(pass)?.filter(|holder| holder.role == Role::Review))
    }

    pub(crate) fn client(&self, reviewer: &Identity) -> Client {
        let (is_confined, sees_commits) = match self.audience {
            Audience::Owner => (false, true),
            Audience::Shared { sees_commits } => (true, sees_commits),
        };
        Client { is_confined, sees_commits, ..self.app.remote_client(reviewer, "review") }
    }
}
