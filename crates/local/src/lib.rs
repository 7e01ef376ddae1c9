//! A wiki in a folder of Markdown files, in the format of RCS.
//!
//! Internal to Wikismith. The files are the truth: all else is derived from them or is history.

mod commit;
mod config;
mod folder;
mod history;
mod index_page;
mod ingest;
mod links;
mod log;
mod move_mark;
mod names;
mod overview;
mod page_format;
mod project;
mod session;
mod state;
mod store;
mod watch;

pub use commit::user;
pub use config::Config;
pub use index_page::render_index;
pub use ingest::{Ingest, IngestText, Ingested};
pub use names::file_name;
pub use overview::{Glance, Overview};
pub use page_format::{CATEGORIES, CONFIDENCES, FrontMatter, Labels, timestamp};
pub use project::{WIKI_FOLDER, find_root};
pub use store::{LocalStore, Options};

/// What callers call this wiki.
pub const NAME: &str = "local";
