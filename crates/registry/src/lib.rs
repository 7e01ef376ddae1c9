//! The wikis that this process can reach, by name. Each kind of wiki has one module here.
//!
//! Internal to Wikismith.

mod folders;
mod forgejo;
mod git;
mod kind;
mod local;
pub mod mediawiki;
mod project_files;
mod server;
mod servers;
mod wikis;
pub mod xwiki;

pub use folders::{Folders, Orphan};
pub use forgejo::Forgejo;
pub use kind::{Described, Kind};
pub use project_files::{OnDisk, find_docs};
pub use wikis::Wikis;
pub use wikismith_flavours::{Docs, is_language, reference as flavour_reference};
