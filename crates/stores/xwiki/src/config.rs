//! How to reach one wiki of an XWiki server.

use std::path::PathBuf;
use std::time::Duration;

use secrecy::SecretString;

#[derive(Debug, Clone)]
pub struct Config {
    /// Ends at the host, the context path or `/rest`.
    pub url: String,
    pub user: String,
    pub password: SecretString,
    /// The wiki's id: `xwiki` for the main one.
    pub wiki: String,
    pub allow_scripts: bool,
    /// How long the server may be silent.
    pub timeout: Duration,
    /// Where this machine's writers queue, so that they do not collide with one another.
    pub lock_folder: Option<PathBuf>,
}
