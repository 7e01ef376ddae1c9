//! The wikis that this process can reach, each opened once.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use wikismith_local::{LocalStore, Options};
use wikismith_wiki::{Error, ErrorKind, Result, Store};

use crate::settings::Settings;

pub const LOCAL: &str = "local";
/// Each open project holds an index in memory and a watcher.
const OPEN_PROJECTS: usize = 16;

pub struct Wikis {
    default: String,
    local_options: Options,
    /// The one used last is at the end.
    projects: Mutex<Vec<(PathBuf, Arc<LocalStore>)>>,
}

impl Wikis {
    /// Connects to nothing.
    pub fn new(settings: &Settings) -> Result<Self> {
        let wikis = Self {
            default: settings.default_wiki.clone().unwrap_or_else(|| LOCAL.to_owned()),
            local_options: Options {
                creates_state: !settings.access.read_only,
                ..Options::default()
            },
            projects: Mutex::default(),
        };
        if wikis.default != LOCAL {
            wikis.remote(&wikis.default)?;
        }
        Ok(wikis)
    }

    pub fn default_name(&self) -> &str {
        &self.default
    }

    /// The names that `wiki` can take.
    pub fn names(&self) -> Vec<&'static str> {
        vec![LOCAL]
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
        let known = self.names().join(", ");
        let message = format!("There is no wiki {name:?}; the known ones are: {known}");
        Err(Error::new(
            ErrorKind::NotFound,
            message,
            "Set `wiki` to one of those, or leave it out.",
        ))
    }

    pub fn close(&self) {
        self.projects.lock().iter().for_each(|(_, store)| store.close());
    }
}
