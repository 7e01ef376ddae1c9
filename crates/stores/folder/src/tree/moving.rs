//! What goes along when a folder moves. Nothing may come to be seen that was private or ignored.

use std::fs;

use wikismith_wiki::{Error, ErrorKind, FolderMove, Result, paths};

use super::Tree;
use crate::files::if_found;
use crate::ownership::is_more_private;

impl Tree {
    pub fn folder_move(&self, from: &str, to: &str) -> Result<FolderMove> {
        let new_path = |old: &str| paths::join(to, paths::inside(from, old).unwrap_or_default());
        let (folders, mut found) = (self.folders(from)?, FolderMove::default());
        for folder in &folders {
            self.check_stays_private(folder, &new_path(folder))?;
            // A hidden or an ignored folder is not among `folders`, and moves as a whole.
            for (path, is_folder) in self.entries(folder)? {
                if is_folder && folders.contains(&path) {
                    continue;
                } else if self.would_show(&path, is_folder, from, &new_path)? {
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

    /// Whether the move of the folder `from` would show this, or something in it.
    fn would_show(
        &self,
        path: &str,
        is_folder: bool,
        from: &str,
        new_path: &dyn Fn(&str) -> String,
    ) -> Result<bool> {
        let Some(ignored) = &self.ignored else { return Ok(false) };
        if !is_folder || ignored.in_folder(paths::folder(path)).has(path, true) {
            return Ok(ignored.would_show(path, is_folder, from, &new_path(path)));
        }
        for (inner, is_folder) in self.entries(path)? {
            if self.would_show(&inner, is_folder, from, new_path)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// A new folder gets the mode of the old, but one that is there keeps its own.
    fn check_stays_private(&self, old: &str, new: &str) -> Result<()> {
        let [old_folder, new_folder] = [old, new].map(|path| self.path.join(path));
        if !new_folder.is_dir() || !is_more_private(&old_folder, &new_folder, &self.path) {
            return Ok(());
        }
        let message = format!(
            "More users can read {new}/ than {old}/, so the move would show them its files"
        );
        let hint =
            "Nothing was written. Choose a new folder, or give both the same permissions first.";
        Err(Error::new(ErrorKind::UnsafeEdit, message, hint))
    }
}
