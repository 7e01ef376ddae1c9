//! What the store asks of the service that keeps the repository.

use std::sync::Arc;

use wikismith_remote::StatusCode;
use wikismith_wiki::{Error, LinkRules, PageId, Result};

use crate::head::Head;
use crate::names::Naming;

/// Only the methods without a default are needed for a host that is nothing but git.
pub trait Host: Send + Sync {
    fn naming(&self) -> Arc<dyn Naming>;

    fn link_rules(&self) -> Arc<dyn LinkRules>;

    /// The branch that is the wiki, as it stands now. `None` if the wiki has never had a page.
    /// Each operation starts with this, so it should be quick.
    fn head(&self) -> Result<Option<Head>>;

    /// Makes the first page of a wiki that has no branch yet.
    fn start_wiki(&self, id: &PageId, text: &str, message: &str) -> Result<Pushed>;

    /// The error for an HTTP status that git got. `said` is what git printed.
    fn explain_status(&self, status: StatusCode, said: &str) -> Error;

    /// Refuses a push that the host would take although it should not, or would not explain.
    fn check_push(&self) -> Result<()> {
        Ok(())
    }

    /// Whom our commits name, if the host can tell. Asked once.
    fn committer(&self) -> Result<Option<Committer>> {
        Ok(None)
    }

    /// A sentence on what still works on a machine without git.
    fn advice_without_git(&self) -> Option<&'static str> {
        None
    }
}

#[derive(Debug, Clone)]
pub struct Committer {
    pub name: String,
    pub email: String,
}

impl Default for Committer {
    fn default() -> Self {
        Self { name: "Wikismith".to_owned(), email: "wikismith@noreply.invalid".to_owned() }
    }
}

/// What became of a commit that was offered to the server, unless it was refused for good.
pub enum Pushed {
    /// With the new commit's id.
    Landed(String),
    /// Another writer had moved the branch.
    LostRace,
    /// The server may or may not have taken the commit.
    Unknown(Error),
}
