//! The wiki `local`, of which each project has its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use wikismith_rcs::{NAME, Options, Project, WIKI_FOLDER, open};
use wikismith_settings::Settings;
use wikismith_wiki::{Backend, Result, WikiName};

use crate::kind::{Described, Kind, with_slashes};

/// Each open project holds an index in memory and a watcher.
const OPEN_PROJECTS: usize = 16;

pub(crate) struct Local {
    options: Options,
    /// The one used last is at the end.
    projects: Mutex<Vec<(PathBuf, Project)>>,
}

impl Local {
    pub fn new(settings: &Settings) -> Self {
        let store = settings.folder_options();
        Self {
            options: Options { store, writes_environment: settings.is_hook },
            projects: Mutex::default(),
        }
    }

    pub fn of_project(&self, root: PathBuf) -> Project {
        let mut projects = self.projects.lock();
        let project = match projects.iter().position(|(open, _)| *open == root) {
            Some(at) => projects.remove(at).1,
            None => open(&root, self.options),
        };
        projects.push((root, project.clone()));
        if projects.len() > OPEN_PROJECTS {
            projects.remove(0).1.backend.close();
        }
        project
    }
}

impl Kind for Local {
    fn names(&self) -> Vec<String> {
        vec![NAME.to_owned()]
    }

    fn open(
        &self,
        _name: &WikiName,
        project: &dyn Fn() -> Result<PathBuf>,
    ) -> Result<Arc<Backend>> {
        Ok(self.of_project(project()?).backend)
    }

    fn describe(&self, root: &Path) -> Result<Vec<Described>> {
        let location = root.join(WIKI_FOLDER).display().to_string();
        Ok(vec![Described { name: NAME.to_owned(), kind: NAME, flavour: None, location }])
    }

    fn tops(&self, project: &dyn Fn() -> Result<PathBuf>) -> Vec<(String, String)> {
        Vec::from_iter(
            project().map(|root| (NAME.to_owned(), with_slashes(&root.join(WIKI_FOLDER)))),
        )
    }

    fn is_remote(&self) -> bool {
        false
    }

    fn close(&self) {
        self.projects.lock().iter().for_each(|(_, project)| project.backend.close());
    }
}
