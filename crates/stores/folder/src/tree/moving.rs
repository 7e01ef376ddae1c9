//! What goes along when a folder moves. Nothing may come to be seen that was private or ignored.

use std::collections::BTreeMap;
use std::fs;

use wikismith_wiki::{Error, ErrorKind, FolderMove, Result, paths};

use super::Tree;
use crate::files::if_found;
use crate::item::Item;
use crate::ownership::{is_more_private, would_open};

impl Tree {
    pub fn folder_move(&self, from: &str, to: &str) -> Result<FolderMove> {
        let new_path = |old: &str| paths::join(to, paths::inside(from, old).unwrap_or_default());
        let (folders, mut found) = (self.folders(from)?, FolderMove::default());
        let leaves = |folder: &str| paths::inside(from, folder).is_some();
        self.check_stays_closed(from, to)?;
        for folder in &folders {
            self.check_stays_private(folder, &new_path(folder))?;
            // A hidden or an ignored folder is not among `folders`, and moves as a whole.
            for (path, is_folder) in self.entries(folder)? {
                if is_folder && folders.contains(&path) {
                    continue;
                } else if self.would_show(&path, is_folder, &new_path, &leaves)? {
                    found.staying.push(path);
                } else {
                    found.moving.push(path);
                }
            }
        }
        Ok(found)
    }

    /// The path of each thing in a folder, and whether it is a folder itself.
    fn entries(&self, folder: &str) -> Result<Vec<(String, bool)>> {
        let list = || {
            let mut found = Vec::new();
            for entry in if_found(fs::read_dir(self.path.join(folder)))?.into_iter().flatten() {
                let entry = entry?;
                let is_folder = entry.file_type()?.is_dir();
                let name = entry.file_name();
                found.extend(
                    name.to_str().map(|name| (crate::paths::join(folder, name), is_folder)),
                );
            }
            Ok(found)
        };
        list().map_err(|cause| Error::io(format_args!("list {folder}"), &cause))
    }

    /// Whether a move would show this, or something in it.
    fn would_show(
        &self,
        path: &str,
        is_folder: bool,
        new_path: &dyn Fn(&str) -> String,
        leaves: &dyn Fn(&str) -> bool,
    ) -> Result<bool> {
        let Some(ignored) = &self.ignored else { return Ok(false) };
        if !is_folder || ignored.in_folder(paths::folder(path)).has(path, true) {
            return Ok(ignored.would_show(path, is_folder, &new_path(path), leaves));
        }
        for (inner, is_folder) in self.entries(path)? {
            if self.would_show(&inner, is_folder, new_path, leaves)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Refuses a change after which git would see a file that it ignores now: because that file
    /// moves, or because its `.gitignore` moves without it.
    pub fn check_stays_ignored(&self, items: &[&Item]) -> Result<()> {
        let moves: BTreeMap<&str, &str> = items
            .iter()
            .filter_map(|item| item.as_move())
            .map(|(from, to)| (&*from.path, &*to.path))
            .collect();
        let moved = |path: &str| {
            paths::with_folders(path).find_map(|old| Some((old.len(), *moves.get(old)?)))
        };
        let new_path = |path: &str| {
            moved(path).map_or(path.to_owned(), |(at, new)| format!("{new}{}", &path[at..]))
        };
        let leaves = |folder: &str| moved(&crate::paths::join(folder, ".gitignore")).is_some();
        for item in items.iter().filter(|item| item.only_changes_folder()) {
            let Some(from) = &item.from else { continue };
            let path =
                if item.moves_ignore_file() { paths::folder(&from.path) } else { &from.path };
            if self.would_show(path, self.path.join(path).is_dir(), &new_path, &leaves)? {
                let message = format!(
                    "Git ignores {path}, or a file in it, and would no longer after this change"
                );
                let hint = "Nothing was written. Ignore it by a pattern in the project's own .gitignore, or move it away first.";
                return Err(Error::new(ErrorKind::UnsafeEdit, message, hint));
            }
        }
        Ok(())
    }

    /// A folder may be private only through one above it, which does not go along.
    fn check_stays_closed(&self, from: &str, to: &str) -> Result<()> {
        let target = self.path.join(to);
        let parent = target.ancestors().skip(1).find(|above| above.is_dir()).unwrap_or(&self.path);
        if would_open(&self.path.join(from), parent, &self.path) {
            Err(would_expose(from, to))
        } else {
            Ok(())
        }
    }

    /// A new folder gets the mode of the old, but one that is there keeps its own.
    fn check_stays_private(&self, old: &str, new: &str) -> Result<()> {
        let [old_folder, new_folder] = [old, new].map(|path| self.path.join(path));
        let is_wider = new_folder.is_dir() && is_more_private(&old_folder, &new_folder, &self.path);
        if is_wider { Err(would_expose(old, new)) } else { Ok(()) }
    }
}

fn would_expose(old: &str, new: &str) -> Error {
    let message = format!("More users could read the files of {old}/ in {new}/");
    let hint = "Nothing was written. Choose a place that is as private, or change the folders' permissions first.";
    Error::new(ErrorKind::UnsafeEdit, message, hint)
}
