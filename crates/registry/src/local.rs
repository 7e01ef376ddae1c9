//! The wiki `local`, of which each project has its own.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use wikismith_folder::ProjectFolder;
use wikismith_rcs::{NAME, Options, Project, WIKI_FOLDER, open};
use wikismith_settings::Settings;
use wikismith_wiki::paths::with_slashes;
use wikismith_wiki::{Backend, Result, WikiName};

use crate::kind::{Described, Kind};

/// Each open project holds an index in memory and a watcher.
const OPEN_PROJECTS: usize = 16;

pub(crate) struct Local {
    options: Options,
    own: ProjectFolder,
    /// The one used last is at the end.
    projects: Mutex<Vec<(PathBuf, Project)>>,
}

impl Local {
    pub fn new(settings: &Settings, own: ProjectFolder) -> Self {
        let store = settings.folder_options();
        Self {
            options: Options { store, writes_environment: settings.is_hook },
            own,
            projects: Mutex::default(),
        }
    }

    pub fn of_project(&self, root: PathBuf) -> Project {
        let mut projects = self.projects.lock();
        let known =
            projects.iter().position(|(open, _)| *open == root).map(|at| projects.remove(at).1);
        // A call that names a project means the one that is there now.
        let known = known.filter(|project| root == self.own.path || project.is_in_place());
        let project = known.unwrap_or_else(|| open(&root, self.options));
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
        let root = project()?;
        if root == self.own.path {
            self.own.check_in_place()?;
        }
        Ok(self.of_project(root).backend)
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
