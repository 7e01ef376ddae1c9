//! The project wiki of RCS, a toolkit for coding agents: Markdown pages in `.rcs/wiki/` with nine
//! keys of front matter, a generated `index.md` and a `log.md`. All that is particular to it is
//! here, above a plain folder store.
//!
//! Internal to Wikismith.

mod authoring;
mod config;
mod conventions;
mod derived;
mod finder;
mod front_matter;
mod index_page;
mod ingest;
mod labels;
mod layout;
mod links;
mod lint;
mod log;
mod names;
mod overview;
mod page_text;
mod project;
mod project_memory;
mod saved_overview;
mod session_log;
mod wiki;

pub use config::Config;
pub use conventions::{Options, Project, open};
pub use front_matter::{FrontMatter, timestamp};
pub use index_page::render_index;
pub use ingest::{Ingest, IngestText, Ingested, add, delete, ingest};
pub use labels::{Labels, Topic, TopicFilter};
pub use lint::LintStats;
pub use names::file_name;
pub use overview::{Overview, PageSummary};
pub use project::{WIKI_FOLDER, WORKDIR_ROOTS, is_project};
pub use wiki::LocalWiki;

/// What callers call this wiki.
pub const NAME: &str = "local";
