//! What the flavours need of a project's files.

use wikismith_wiki::{Found, LineTest, PathTest, Result, Stamp};

/// A project's files, on disk or in a commit. Paths start at the project's root and have `/`
/// between their parts. None starts with `..`, and the empty one is the root.
pub trait ProjectFiles: Send + Sync {
    /// `None` if there is no such file, or it cannot be read as text.
    fn read(&self, path: &str) -> Option<String>;

    /// Reads files that are known to be plain ones, sooner than one by one. Returns the position
    /// and the text of each that `is_wanted`.
    fn read_all(
        &self,
        paths: &[String],
        is_wanted: &dyn Fn(usize, &str) -> bool,
    ) -> Vec<(usize, String)>;

    /// The path of the file that a symbolic link leads to. Any other path is its own.
    fn behind_link(&self, path: &str) -> String {
        path.to_owned()
    }

    /// Up to `most` of the files and folders in a folder, hidden ones too, in any order. It is
    /// empty if `folder` is a file or is missing.
    fn entries(&self, folder: &str, most: usize) -> Vec<Entry>;

    /// Whether there is a file or a folder at this path.
    fn exists(&self, path: &str) -> bool;

    /// It changes with a file's text, and with the names in a folder. `None` if there is neither.
    fn stamp(&self, path: &str) -> Option<Stamp>;

    /// Whether git would ignore a file at this path.
    fn is_ignored(&self, path: &str) -> bool;

    /// The paths of all files that are not ignored and that `is_wanted`, which is asked about each
    /// folder on their way too. They are in no order. The files of other repositories are left out.
    fn walk(&self, is_wanted: PathTest<'_>) -> Vec<String>;

    /// The lines of these files that have one of the `words`, and pass the `test`. Binary files have none.
    fn search(&self, paths: &[String], words: &[String], test: LineTest<'_>) -> Result<Found>;
}

pub struct Entry {
    pub name: String,
    pub is_folder: bool,
    /// Whether it is known to be a plain file, and no symbolic link.
    pub is_file: bool,
}
