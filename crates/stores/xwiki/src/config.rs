//! How to reach one wiki of an XWiki server.

use std::path::PathBuf;
use std::time::Duration;

use secrecy::SecretString;
use wikismith_remote::CaFile;

#[derive(Debug, Clone)]
pub struct Config {
    /// Ends at the host, the context path or `/rest`.
    pub url: String,
    pub user: String,
    pub password: SecretString,
    /// The wiki's id: `xwiki` for the main one.
    pub wiki: String,
    pub scripts: Scripts,
    /// Saves edits as major versions, of which watchers are told. Repairs are always minor.
    pub major_versions: bool,
    pub ca_file: Option<CaFile>,
    /// How long the server may be silent.
    pub timeout: Duration,
    /// Where this machine's writers queue, so that they do not collide with one another.
    pub lock_folder: Option<PathBuf>,
}

/// What a write may do with scripts, which XWiki runs with the rights of whoever saved them last.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Scripts {
    /// It saves no page that has one.
    Refused,
    /// It may change the text around them.
    Kept,
    /// It may also add and change them.
    Written,
}
