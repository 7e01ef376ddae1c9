//! The project around a folder of pages.

use std::sync::Arc;

use wikismith_wiki::paths;

use crate::settings::Settings;

/// A project's files, on disk or in a commit. Paths start at the project's root and have `/`
/// between their parts. None starts with `..`, and the empty one is the root.
pub trait ProjectFiles: Send + Sync {
    /// `None` if there is no such file, or it cannot be read as text.
    fn read(&self, path: &str) -> Option<String>;

    /// The names of the files and folders in a folder, hidden ones too, in any order. It is empty
    /// if `folder` is a file or is missing.
    fn list(&self, folder: &str) -> Vec<String>;

    /// Whether there is a file or a folder at this path.
    fn exists(&self, path: &str) -> bool;
}

/// Folders that hold other people's files, or generated ones.
const FOREIGN: [&str; 7] =
    ["node_modules", "vendor", "target", "third_party", "themes", "build", "dist"];

/// The paths of what lies in `folder`, in order, without hidden and foreign folders.
pub(crate) fn own_children(files: &dyn ProjectFiles, folder: &str) -> Vec<String> {
    let mut names = files.list(folder);
    names.retain(|name| !name.starts_with('.') && !FOREIGN.contains(&&**name));
    names.sort_unstable();
    names.iter().map(|name| paths::join(folder, name)).collect()
}

/// Where a flavour's marker was found, and what that says. Paths start at the project's root.
#[derive(Debug, Clone, Default)]
pub(crate) struct Marker {
    /// The folder in which the builder runs.
    pub home: String,
    /// The folder of the pages.
    pub top: String,
    /// The path of the configuration file, and its text.
    pub config_path: String,
    pub config: String,
}

impl Marker {
    /// The first of these configuration files that is in `home`. `top` is left for the caller.
    pub fn read(files: &dyn ProjectFiles, home: &str, names: &[impl AsRef<str>]) -> Option<Self> {
        names.iter().find_map(|name| {
            let config_path = paths::join(home, name.as_ref());
            let config = files.read(&config_path)?;
            Some(Self { home: home.to_owned(), top: home.to_owned(), config_path, config })
        })
    }

    /// With the pages in the folder that `setting` names, or else in `default`.
    pub fn with_pages_in(self, setting: &str, default: &str) -> Self {
        let folder = Settings(&self.config).get(setting).unwrap_or(default);
        Self { top: paths::join(&self.home, folder), ..self }
    }
}

/// A project as one builder sees it. The builder's own paths start at the folder of the pages.
#[derive(Clone)]
pub(crate) struct Project {
    pub files: Arc<dyn ProjectFiles>,
    pub marker: Marker,
}

impl Project {
    /// The path from the project's root. `None` if that is outside the project.
    pub fn in_project(&self, path: &str) -> Option<String> {
        Some(paths::join(&self.marker.top, path)).filter(|path| !paths::is_above_top(path))
    }

    /// The builder's path for one that starts at the project's root.
    pub fn below_root(&self, path: &str) -> String {
        paths::relative(&self.marker.top, &paths::join("", path))
    }

    /// The builder's path for one that starts in the folder where the builder runs.
    pub fn below_home(&self, path: &str) -> String {
        self.below_root(&paths::join(&self.marker.home, path))
    }

    /// The builder's path for its configuration file.
    pub fn config_file(&self) -> String {
        self.below_root(&self.marker.config_path)
    }

    /// The builder's path for `path`, which may leave the pages' folder and come back into it.
    pub fn shortest(&self, path: &str) -> Option<String> {
        self.in_project(path).map(|path| self.below_root(&path))
    }

    pub fn exists(&self, path: &str) -> bool {
        self.in_project(path).is_some_and(|path| self.files.exists(&path))
    }

    pub fn read(&self, path: &str) -> Option<String> {
        self.files.read(&self.in_project(path)?)
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        self.in_project(folder).map(|folder| self.files.list(&folder)).unwrap_or_default()
    }
}
