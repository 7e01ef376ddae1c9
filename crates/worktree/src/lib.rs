//! A project's git work tree: what differs in it, and what its commits were.
//!
//! Internal to Wikismith. It only reads. The project may be a stranger's, so git is run in a way
//! that lets none of its settings or attributes start a program. All paths start at the top.

mod changes;
mod error;
mod git;
mod log;
mod objects;
mod raw;
mod revisions;

pub use changes::Difference;
pub use error::{Error, Result};
pub use git::WorkTree;
pub use log::{Commit, FileCommit};
pub use revisions::CommitId;
