//! Telling a failure that a new mirror can cure from any other.

use wikismith_wiki::Error;

/// Why work on the mirror failed.
pub(crate) enum Fault {
    /// The mirror is missing or damaged, so a new one may help. Holds what git said.
    Mirror(String),
    Other(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

pub(crate) type MirrorResult<T> = Result<T, Fault>;
