//! The project around a folder of pages.

use std::fmt;

use wikismith_wiki::paths;

use crate::watched::Files;

/// Folders that hold other people's files, whether or not git ignores them.
pub(crate) const VENDORED: [&str; 4] = ["node_modules", "vendor", "third_party", "site-packages"];
pub(crate) const GENERATED: [&str; 5] = ["target", "themes", "build", "dist", "_build"];

/// Whether a folder of this name holds fixtures, examples or templates, and so no documents of the project's own.
pub(crate) fn is_sample(name: &str) -> bool {
    const KINDS: [&str; 14] = [
        "fixture",
        "example",
        "sample",
        "template",
        "test",
        "testdata",
        "e2e",
        "playground",
        "demo",
        "starter",
        "benchmark",
        "skeleton",
        "scaffold",
        "boilerplate",
    ];
    let last = name.trim_matches('_').rsplit(['-', '_']).next().unwrap_or_default().to_lowercase();
    KINDS.contains(&last.strip_suffix('s').unwrap_or(&last)) || name.contains("{{")
}

/// Where a flavour's marker was found, and what that says. Paths start at the project's root.
#[derive(Debug, Clone, Default)]
pub(crate) struct Marker {
    /// The folder in which the builder runs.
    pub home: String,
    /// The folder of the pages.
    pub top: String,
}

impl Marker {
    /// `pages` is a path from `home`, as settings have it.
    pub fn new(home: &str, pages: &str) -> Self {
        Self { home: home.to_owned(), top: paths::join(home, &pages.replace('\\', "/")) }
    }
}

/// A project as one builder sees it. The builder's own paths start at the folder of the pages.
#[derive(Clone)]
pub(crate) struct Project {
    pub files: Files,
    pub marker: Marker,
    /// The wiki's folder, from the project's root.
    pub folder: String,
}

impl fmt::Debug for Project {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (&self.marker, &self.folder).fmt(f)
    }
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

    /// Whether the file lies in the wiki's folder.
    pub fn is_in_wiki(&self, path: &str) -> bool {
        self.in_project(path).is_some_and(|path| paths::inside(&self.folder, &path).is_some())
    }

    /// The files in `folder` and below it whose names pass the test. No hidden folder is entered.
    pub fn find(&self, folder: &str, is_wanted: &dyn Fn(&str) -> bool) -> Vec<String> {
        let whole = self.in_project(folder);
        let mut entries =
            whole.map(|whole| self.files.unwatched.entries(&whole, usize::MAX)).unwrap_or_default();
        entries.retain(|one| match one.is_folder {
            true => !one.name.starts_with('.') && !VENDORED.contains(&&*one.name),
            false => is_wanted(&one.name),
        });
        entries.sort_unstable_by(|a, b| a.name.cmp(&b.name));
        let found = entries.into_iter().flat_map(|entry| {
            let path = paths::join(folder, &entry.name);
            if entry.is_folder { self.find(&path, is_wanted) } else { vec![path] }
        });
        found.collect()
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        self.in_project(folder).map(|folder| self.files.list(&folder)).unwrap_or_default()
    }
}
