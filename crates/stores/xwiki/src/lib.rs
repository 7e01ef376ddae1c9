//! One wiki of an XWiki server, by its REST API. Moving and restoring go by its web forms.
//!
//! Internal to Wikismith. XWiki has no conditional write, so `write.rs` checks each save against
//! the page's history afterwards, and `repair` works out how to mend a collision.

mod bin;
mod changes;
mod client;
mod collision;
mod config;
mod connection;
mod files;
mod history;
mod links;
mod lock;
mod model;
mod moves;
mod names;
mod page;
mod queries;
mod refusal;
mod repair;
mod rights;
mod save;
mod scripts;
mod stamp;
mod store;
mod tables;
mod targets;
mod tree;
mod unlisted;
mod write;
mod writer;

pub use config::{Config, Scripts};
pub use names::view_path;
pub use store::XWikiStore;
