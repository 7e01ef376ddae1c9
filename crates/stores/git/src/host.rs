//! What the store asks of the service that keeps the repository.

use wikismith_remote::StatusCode;
use wikismith_wiki::{Error, PageId, Result};

use crate::head::{Branches, Head};

/// Has git list the branches that match a pattern such as `refs/heads/*`.
pub type ListBranches<'a> = &'a dyn Fn(&str) -> Result<Branches>;

/// How a wiki that has no branch gets its first page.
pub enum FirstPage<'a> {
    /// By [`Host::start_wiki`].
    ByHost,
    PushTo(&'a str),
    /// To the branch that the empty repository names, if it names one.
    PushToDefault {
        otherwise: &'a str,
    },
}

/// Only the methods without a default are needed for a host that is nothing but git.
pub trait Host: Send + Sync {
    /// The branch that is the wiki, as it stands now. `None` if the wiki has never had a page.
    /// Each operation starts with this, so it should be quick.
    fn head(&self, list: ListBranches<'_>) -> Result<Option<Head>>;

    fn first_page(&self) -> FirstPage<'_>;

    /// The name of the branch that a write is to make, if `head` is only the one that it starts from.
    fn branch_to_make(&self, _head: &Head) -> Option<&str> {
        None
    }

    /// Makes the first page of a wiki whose repository does not exist before that.
    fn start_wiki(&self, _id: &PageId, _text: &str, _message: &str) -> Result<Pushed> {
        Err(Error::unsupported("make its first page"))
    }

    /// The host's own account of an HTTP status that git got. `said` is what git printed.
    fn explain_status(&self, _status: StatusCode, _said: &str) -> Option<Error> {
        None
    }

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
