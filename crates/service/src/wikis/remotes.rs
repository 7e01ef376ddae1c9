//! The wikis on servers that `--git` or the user's settings file name.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use wikismith_git::hosts::{self, Reach};
use wikismith_mediawiki::MediaWikiStore;
use wikismith_wiki::{Backend, Error, ErrorKind, Result, WikiName};

use super::kind::{Described, Kind};
use super::{mediawiki, xwiki};
use crate::config::{RemoteEntry, Server};
use crate::settings::{Settings, cache_folder, variable};

pub struct Remotes {
    settings: Settings,
    /// Each has a lock of its own, so that a server which does not answer holds up no other.
    wikis: Vec<(WikiName, RemoteEntry, Mutex<Option<Open>>)>,
}

#[derive(Clone)]
struct Open {
    backend: Arc<Backend>,
    /// Asks what the server is.
    server: Arc<dyn Fn() -> Result<String> + Send + Sync>,
}

impl Remotes {
    pub(super) fn new(settings: &Settings) -> Self {
        let wikis = settings
            .config
            .remotes()
            .map(|(name, entry)| (name.clone(), entry.clone(), Mutex::default()));
        Self { settings: settings.clone(), wikis: wikis.collect() }
    }

    /// The environment variables that these wikis need.
    pub fn needed_variables(&self) -> Vec<&str> {
        let entries = self.wikis.iter().map(|(_, entry, _)| entry);
        let secrets =
            entries.clone().flat_map(|entry| [&entry.password_env, &entry.token_env]).flatten();
        let has_git = entries.clone().any(|entry| matches!(entry.server, Server::Git(_)));
        secrets.map(String::as_str).chain(has_git.then_some("SSH_AUTH_SOCK")).collect()
    }

    fn opened(&self, name: &WikiName) -> Result<Open> {
        let found = self.wikis.iter().find(|(own, ..)| own == name);
        let (_, entry, slot) = found.ok_or_else(|| Error::unsupported("be opened"))?;
        let mut slot = slot.lock();
        let open = slot.take().map_or_else(|| self.connect(name, entry), Ok)?;
        Ok(slot.insert(open).clone())
    }

    fn connect(&self, name: &WikiName, entry: &RemoteEntry) -> Result<Open> {
        let secret = |variable_name: &String| {
            variable(variable_name).ok_or_else(|| {
                let message =
                    format!("The wiki {name} needs the variable {variable_name}, which is not set");
                Error::new(
                    ErrorKind::Unauthorized,
                    message,
                    "Set it, in the environment or by --env-file.",
                )
            })
        };
        let [password, token] =
            [&entry.password_env, &entry.token_env].map(|name| name.as_ref().map(secret));
        let (password, token) = (password.transpose()?, token.transpose()?);
        let (user, ca_file) = (entry.user.clone(), self.settings.read_ca_file()?);
        Ok(match &entry.server {
            Server::Git(location) => {
                let token = token.map(|token| token.trim().into()).zip(entry.token_env.clone());
                let reach = Reach { token, ca_file, cache: cache_folder()? };
                let backend = hosts::open(location, reach, wikismith_forgejo::git_rules)?;
                let server = format!("{}, by the rules for {}", location.url, location.host.name());
                Open { backend: Arc::new(backend), server: Arc::new(move || Ok(server.clone())) }
            }
            Server::MediaWiki(address) => {
                let hint = "Give both `user` and `password_env`, or `token_env` alone.";
                let login = mediawiki::login(user, password, token, hint)?;
                let config =
                    wikismith_mediawiki::Config { url: address.to_string(), login, ca_file };
                let store = Arc::new(MediaWikiStore::new(config)?);
                Open {
                    backend: Arc::new(store.backend()),
                    server: Arc::new(move || store.server_version()),
                }
            }
            Server::XWiki { address, wiki } => {
                let login = user.zip(password).ok_or_else(|| {
                    Error::invalid(
                        format!("The wiki {name} has no login"),
                        "Give it `user` and `password_env`.",
                    )
                })?;
                let store = xwiki::store(address.to_string(), login, wiki.clone(), &self.settings)?;
                let backend = Arc::new(store.backend());
                Open {
                    backend,
                    server: Arc::new(move || Ok(format!("XWiki {}", store.server_version()?))),
                }
            }
        })
    }
}

impl Kind for Remotes {
    fn names(&self) -> Vec<String> {
        self.wikis.iter().map(|(name, ..)| name.to_string()).collect()
    }

    fn describe(&self, _root: &Path) -> Result<Vec<Described>> {
        let describe = |(name, entry, _): &(WikiName, RemoteEntry, _)| {
            let (kind, flavour, location) = match &entry.server {
                Server::Git(git) => {
                    let flavour = git.flavour.map_or(git.host.name(), |flavour| flavour.name());
                    ("git", Some(flavour.to_owned()), git.url.to_string())
                }
                Server::MediaWiki(address) => (mediawiki::NAME, None, address.to_string()),
                Server::XWiki { address, .. } => (xwiki::NAME, None, address.to_string()),
            };
            Described { name: name.to_string(), kind, flavour, location }
        };
        Ok(self.wikis.iter().map(describe).collect())
    }

    fn open(
        &self,
        name: &WikiName,
        _project: &dyn Fn() -> Result<PathBuf>,
    ) -> Result<Arc<Backend>> {
        Ok(self.opened(name)?.backend)
    }

    fn page_path(&self, name: &str, id: &str) -> Option<String> {
        match self.wikis.iter().find(|(own, ..)| own.as_str() == name)?.1.server {
            Server::Git(_) => None,
            Server::MediaWiki(_) => Some(mediawiki::page_path(id)),
            Server::XWiki { .. } => Some(xwiki::page_path(id)),
        }
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn fetches_to_open(&self) -> bool {
        true
    }

    fn server(&self, name: &WikiName) -> Result<Option<String>> {
        (self.opened(name)?.server)().map(Some)
    }

    fn close(&self) {
        let open = self.wikis.iter().filter_map(|(.., slot)| slot.lock().clone());
        open.for_each(|open| open.backend.close());
    }
}
