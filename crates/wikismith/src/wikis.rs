//! The wikis that this process can reach, each opened once.

mod forgejo;
pub mod xwiki;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use wikismith_forgejo::{Forge, RepoName};
pub use wikismith_local::NAME as LOCAL;
use wikismith_local::{LocalStore, Options};
use wikismith_wiki::{Error, ErrorKind, Result, Store};

use crate::settings::Settings;

/// Each open project holds an index in memory and a watcher.
const OPEN_PROJECTS: usize = 16;

pub struct Wikis {
    default: String,
    /// A fault in its settings is told to those who use it, and keeps no other wiki from working.
    xwiki: Option<Result<Arc<dyn Store>>>,
    local_options: Options,
    forge: Option<Result<Forge>>,
    /// The one used last is at the end.
    projects: Mutex<Vec<(PathBuf, Arc<LocalStore>)>>,
}

impl Wikis {
    /// Connects to nothing.
    pub fn new(settings: &Settings) -> Result<Self> {
        let xwiki = settings.xwiki.open();
        let usual = if xwiki.is_some() { xwiki::NAME } else { LOCAL };
        let wikis = Self {
            default: settings.default_wiki.clone().unwrap_or_else(|| usual.to_owned()),
            xwiki,
            local_options: Options {
                creates_state: !settings.access.read_only,
                ..Options::default()
            },
            forge: forgejo::from_env(),
            projects: Mutex::default(),
        };
        if wikis.default != LOCAL && settings.default_wiki.is_some() {
            wikis.remote(&wikis.default)?;
        }
        Ok(wikis)
    }

    pub fn default_name(&self) -> &str {
        &self.default
    }

    /// The names that `wiki` can take.
    pub fn names(&self) -> Vec<&'static str> {
        let xwiki = self.xwiki.as_ref().map(|_| xwiki::NAME);
        [Some(LOCAL), xwiki, self.has_forge().then_some(forgejo::NAME)]
            .into_iter()
            .flatten()
            .collect()
    }

    pub fn has_forge(&self) -> bool {
        self.forge.is_some()
    }

    pub fn forge(&self) -> Result<&Forge> {
        self.forge.as_ref().ok_or_else(forgejo::not_configured)?.as_ref().map_err(Error::clone)
    }

    pub fn local(&self, root: &Path) -> Arc<LocalStore> {
        let mut projects = self.projects.lock();
        let store = match projects.iter().position(|(open, _)| open == root) {
            Some(at) => projects.remove(at).1,
            None => LocalStore::open(root, self.local_options),
        };
        projects.push((root.to_owned(), Arc::clone(&store)));
        if projects.len() > OPEN_PROJECTS {
            projects.remove(0).1.close();
        }
        store
    }

    /// Any wiki but the local one.
    pub fn remote(&self, name: &str) -> Result<Arc<dyn Store>> {
        if let Some((owner, repo)) = name.split_once('/').filter(|_| self.has_forge()) {
            return Ok(self.forge()?.store(&RepoName::new(owner, repo)?));
        }
        if let Some(xwiki) = self.xwiki.as_ref().filter(|_| name == xwiki::NAME) {
            return xwiki.clone();
        }
        let known = self.names().join(", ");
        let message = format!("There is no wiki {name:?}; the known ones are: {known}");
        let hint = match name {
            xwiki::NAME => "Use one of those, or set XWIKI_URL and its account.",
            _ if name.contains('/') => {
                "Use one of those, or set FORGEJO_URL to reach a repository."
            }
            _ => "Set `wiki` to one of those, or leave it out.",
        };
        Err(Error::new(ErrorKind::NotFound, message, hint))
    }

    pub fn close(&self) {
        self.projects.lock().iter().for_each(|(_, store)| store.close());
        self.forge.iter().flatten().for_each(Forge::close);
    }
}
