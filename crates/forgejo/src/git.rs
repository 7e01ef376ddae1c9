//! The bare mirror of a wiki, kept with the `git` program.

mod command;
mod head;
mod log;
mod mirror;
mod objects;
mod push;
mod tree;

pub use log::{Commit, Log, new_trailer, without_trailer};
pub use mirror::{Lock, Mirror};
pub use push::{Draft, Pushed};
pub use tree::{File, Tree};

use wikismith_wiki::Error;

/// Why work on the mirror failed.
pub enum Fault {
    /// The mirror is missing or damaged, so a new one may help. Holds git's complaint.
    Mirror(String),
    Other(Error),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

type Attempt<T> = Result<T, Fault>;
