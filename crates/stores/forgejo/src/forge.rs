//! One server, and the wikis on it that have been asked for.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use secrecy::SecretString;
use wikismith_git::hosts::HostRules;
use wikismith_git::{GitStore, Host};
use wikismith_remote::CaFile;
use wikismith_wiki::{Backend, Caller, Result};

use crate::client::Client;
use crate::connection::Connection;
use crate::host::{ForgeHost, rules};
use crate::repo_name::RepoName;
use crate::rest::RestWiki;

/// Raised whenever the layout of a mirror's folder changes.
const CACHE_FORMAT: &str = "forgejo-v1";

pub struct Config {
    /// The server's address, with or without `/api/v1`.
    pub url: String,
    pub token: Option<SecretString>,
    /// Wikismith's own folder in the user's cache.
    pub cache: PathBuf,
    pub ca_file: Option<CaFile>,
}

/// Making one opens no connection and writes nothing.
pub struct Forge {
    connection: Arc<Connection>,
    mirrors: PathBuf,
    wikis: Mutex<HashMap<RepoName, OpenWiki>>,
}

#[derive(Clone)]
struct OpenWiki {
    store: Arc<GitStore>,
    backend: Arc<Backend>,
}

impl Forge {
    pub fn new(config: Config) -> Result<Self> {
        Ok(Self {
            connection: Arc::new(Connection::new(&config.url, config.token, config.ca_file)?),
            mirrors: config.cache.join(CACHE_FORMAT),
            wikis: Mutex::default(),
        })
    }

    pub fn url(&self) -> &str {
        self.connection.address().as_str()
    }

    /// The server's version. A bad token fails this too.
    pub fn version(&self) -> Result<String> {
        self.connection.version()
    }

    /// Whether the account may read a wiki, or write to it. Touches neither wiki nor mirror.
    pub fn check_access(&self, repo: &RepoName, write: bool) -> Result<()> {
        let client = self.client(repo);
        if write { ForgeHost { client }.check_push() } else { client.repository().map(drop) }
    }

    pub fn backend(&self, repo: &RepoName) -> Arc<Backend> {
        self.open(repo).backend
    }

    pub fn rest_wiki(&self, repo: &RepoName, caller: Caller) -> RestWiki {
        RestWiki::new(self.client(repo), self.open(repo).store, caller)
    }

    /// Called before the process ends, to write what was put off.
    pub fn close(&self) {
        self.wikis.lock().values().for_each(|wiki| wiki.backend.close());
    }

    fn client(&self, repo: &RepoName) -> Client {
        Client { connection: Arc::clone(&self.connection), repo: repo.clone() }
    }

    fn open(&self, repo: &RepoName) -> OpenWiki {
        let mut wikis = self.wikis.lock();
        // A caller can name any number of repositories that do not exist.
        wikis.retain(|_, wiki| Arc::strong_count(&wiki.backend) > 1 || wiki.store.has_fetched());
        let open = || {
            let fingerprint = self.connection.fingerprint(&repo.to_string().to_lowercase());
            let folder = format!("{}-{}-{fingerprint}", repo.owner(), repo.name()).to_lowercase();
            let host = Arc::new(ForgeHost { client: self.client(repo) });
            let HostRules { naming, links, conventions } =
                rules(&format!("{}/{repo}", self.url()), Some(Arc::clone(&self.connection)));
            let store =
                Arc::new(GitStore::new(host.remote(), host, naming, self.mirrors.join(folder)));
            OpenWiki {
                backend: Arc::new(store.backend(links).with_conventions(conventions)),
                store,
            }
        };
        wikis.entry(repo.clone()).or_insert_with(open).clone()
    }
}
