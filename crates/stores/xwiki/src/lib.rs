//! One wiki of an XWiki server, by its REST API.
//!
//! Internal to Wikismith. XWiki has no conditional write, so `write.rs` checks each save against
//! the page's history afterwards, and `repair` works out how to mend a collision.

mod changes;
mod client;
mod collision;
mod config;
mod connection;
mod files;
mod lock;
mod model;
mod names;
mod refusal;
mod repair;
mod save;
mod scripts;
mod stamp;
mod store;
mod write;

pub use config::Config;
pub use store::XWikiStore;
