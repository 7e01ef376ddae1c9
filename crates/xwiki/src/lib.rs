//! XWiki as a [`Store`](wikismith_wiki::Store), by its REST API.
//!
//! Internal to Wikismith.

mod client;
mod connection;
mod ledger;
mod merge;
mod model;
mod reference;
mod scripts;
mod stamp;
mod store;
mod turn;
mod write;

use std::path::PathBuf;
use std::time::Duration;

use secrecy::SecretString;
pub use store::XWikiStore;

/// How to reach one wiki of an XWiki server.
#[derive(Debug, Clone)]
pub struct Config {
    /// Ends at the host, the context path or `/rest`.
    pub url: String,
    pub user: String,
    pub password: SecretString,
    /// The wiki's id: `xwiki` for the main one.
    pub wiki: String,
    pub allow_scripts: bool,
    /// How long one request may take.
    pub timeout: Duration,
    /// Where this machine's writers queue, so that they do not collide with one another.
    pub lock_folder: Option<PathBuf>,
}
