//! One server, and the wikis on it that have been asked for.

use std::collections::HashMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use secrecy::SecretString;
use wikismith_markup::lines::one_line;
use wikismith_wiki::{Error, Result, Store};

use crate::ForgejoStore;
use crate::api::Api;
use crate::http::Connection;

/// Raised whenever the layout of a mirror's folder changes.
const CACHE_FORMAT: &str = "forgejo-v1";

pub struct Config {
    /// The server's address, with or without `/api/v1`.
    pub url: String,
    pub token: Option<SecretString>,
    /// Wikismith's own folder in the user's cache.
    pub cache: PathBuf,
}

/// Making one opens no connection and writes nothing.
pub struct Forge {
    connection: Arc<Connection>,
    mirrors: PathBuf,
    stores: Mutex<HashMap<RepoName, Arc<ForgejoStore>>>,
}

impl Forge {
    pub fn new(config: Config) -> Result<Self> {
        Ok(Self {
            connection: Arc::new(Connection::new(&config.url, config.token)?),
            mirrors: config.cache.join(CACHE_FORMAT),
            stores: Mutex::default(),
        })
    }

    pub fn url(&self) -> &str {
        self.connection.base()
    }

    /// The server's version. A bad token fails this too.
    pub fn version(&self) -> Result<String> {
        let answer: serde_json::Value =
            self.connection.parse(&self.connection.get("/api/v1/version")?)?;
        Ok(one_line(answer["version"].as_str().unwrap_or("unknown"), 60))
    }

    /// Whether the account may read a wiki, or write to it. Touches neither wiki nor mirror.
    pub fn check_access(&self, repo: &RepoName, write: bool) -> Result<()> {
        let api = Api { connection: Arc::clone(&self.connection), repo: repo.clone() };
        if write { api.check_pushable() } else { api.repository().map(drop) }
    }

    pub fn store(&self, repo: &RepoName) -> Arc<ForgejoStore> {
        let mut stores = self.stores.lock();
        // A caller can name any number of repositories that do not exist.
        stores.retain(|_, store| Arc::strong_count(store) > 1 || store.has_mirror());
        let open = || {
            let fingerprint = self.connection.fingerprint(&repo.to_string().to_lowercase());
            let folder = format!("{}-{}-{fingerprint}", repo.owner, repo.name).to_lowercase();
            let connection = Arc::clone(&self.connection);
            Arc::new(ForgejoStore::new(connection, repo.clone(), self.mirrors.join(folder)))
        };
        Arc::clone(stores.entry(repo.clone()).or_insert_with(open))
    }

    pub fn close(&self) {
        self.stores.lock().values().for_each(|store| store.close());
    }
}

/// `OWNER/REPO`. Both parts are safe in a URL and in a file name.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct RepoName {
    owner: String,
    name: String,
}

impl RepoName {
    pub fn new(owner: &str, name: &str) -> Result<Self> {
        Ok(Self { owner: part("owner", owner)?, name: part("repository", name)? })
    }

    pub fn owner(&self) -> &str {
        &self.owner
    }

    pub fn name(&self) -> &str {
        &self.name
    }
}

impl fmt::Display for RepoName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.owner, self.name)
    }
}

fn part(what: &str, text: &str) -> Result<String> {
    let text = text.trim();
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
    if text.bytes().all(is_allowed) && text.len() <= 100 && !matches!(text, "" | "." | "..") {
        return Ok(text.to_owned());
    }
    Err(Error::invalid(
        format!("{:?} cannot be the name of the {what}", one_line(text, 100)),
        "Give owner and repository as in the repository's address: letters, digits, `-`, `_` and `.`.",
    ))
}
