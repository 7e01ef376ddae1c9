//! MediaWiki as a store, through its Action API. Search, backlinks and lint are the wiki's own.
//!
//! Internal to Wikismith.

mod changes;
mod client;
mod config;
mod connection;
mod files;
mod history;
mod links;
mod lint;
mod model;
mod names;
mod queries;
mod refusal;
mod save;
mod site;
mod store;
mod transform;
mod transport;
mod write;

pub use config::{Config, Login};
pub use store::MediaWikiStore;
