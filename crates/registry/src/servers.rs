//! The wikis on servers that have a name each: from the environment, `--git`, or the user's file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use wikismith_settings::{RemoteEntry, ServerAddress, Settings};
use wikismith_wiki::{Backend, Error, Result, WikiName};

use crate::git::Git;
use crate::kind::{Described, Kind};
use crate::mediawiki::{self, MediaWiki};
use crate::server::{Connected, Server};
use crate::xwiki::{self, XWiki};

pub(crate) struct Servers {
    pub settings: Settings,
    wikis: Vec<Named>,
}

struct Named {
    name: WikiName,
    server: Box<dyn Server>,
    /// Each has a lock of its own, so that a server which does not answer holds up no other.
    connected: Mutex<Option<Connected>>,
}

fn of_entry(name: &WikiName, entry: &RemoteEntry) -> Box<dyn Server> {
    match &entry.server {
        ServerAddress::Git(location) => Box::new(Git::of_entry(name, location, entry)),
        ServerAddress::MediaWiki(address) => {
            Box::new(MediaWiki::of_entry(name, address.to_string(), entry))
        }
        ServerAddress::XWiki { address, wiki } => {
            Box::new(XWiki::of_entry(name, address.to_string(), wiki.clone(), entry))
        }
    }
}

impl Servers {
    pub fn new(settings: &Settings) -> Result<Self> {
        let mut all: Vec<(WikiName, Box<dyn Server>)> = Vec::new();
        if let Some(server) = XWiki::of_environment() {
            all.push((WikiName::new(xwiki::NAME)?, Box::new(server)));
        }
        if let Some(server) = MediaWiki::of_environment() {
            all.push((WikiName::new(mediawiki::NAME)?, Box::new(server)));
        }
        all.extend(
            settings.config.remotes().map(|(name, entry)| (name.clone(), of_entry(name, entry))),
        );
        let wikis = all.into_iter().map(|(name, server)| Named {
            name,
            server,
            connected: Mutex::default(),
        });
        Ok(Self { settings: settings.clone(), wikis: wikis.collect() })
    }

    fn named(&self, name: &str) -> Option<&Named> {
        self.wikis.iter().find(|wiki| wiki.name.as_str() == name)
    }

    fn connected(&self, name: &WikiName) -> Result<Connected> {
        let wiki = self.named(name.as_str()).ok_or_else(|| Error::unsupported("be opened"))?;
        let mut slot = wiki.connected.lock();
        let current = slot.take().filter(|connected| !connected.backend.is_outdated());
        let connected = current.map_or_else(|| wiki.server.connect(&self.settings), Ok)?;
        Ok(slot.insert(connected).clone())
    }
}

impl Kind for Servers {
    fn names(&self) -> Vec<String> {
        self.wikis.iter().map(|wiki| wiki.name.to_string()).collect()
    }

    fn describe(&self, _root: &Path) -> Result<Vec<Described>> {
        Ok(self.wikis.iter().map(|wiki| wiki.server.describe(&wiki.name)).collect())
    }

    fn open(
        &self,
        name: &WikiName,
        _project: &dyn Fn() -> Result<PathBuf>,
    ) -> Result<Arc<Backend>> {
        Ok(self.connected(name)?.backend)
    }

    fn tops(&self, _project: &dyn Fn() -> Result<PathBuf>) -> Vec<(String, String)> {
        self.wikis
            .iter()
            .filter_map(|wiki| Some((wiki.name.to_string(), wiki.server.top()?)))
            .collect()
    }

    fn page_path(&self, name: &str, id: &str) -> Option<String> {
        self.named(name)?.server.page_path(id)
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn fetches_to_open(&self, name: &WikiName) -> bool {
        self.settings.config.remotes().any(|(own, _)| own == name)
    }

    fn server(&self, name: &WikiName) -> Result<Option<String>> {
        (self.connected(name)?.version)().map(Some)
    }

    fn how_to_configure(&self, name: &str) -> Option<&'static str> {
        match name {
            xwiki::NAME => Some("set XWIKI_URL and its account"),
            mediawiki::NAME => Some("set MEDIAWIKI_URL"),
            _ => None,
        }
    }

    fn close(&self) {
        self.wikis
            .iter()
            .filter_map(|wiki| wiki.connected.lock().clone())
            .for_each(|wiki| wiki.backend.close());
    }
}
