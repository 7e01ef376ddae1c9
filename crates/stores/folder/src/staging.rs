//! Folders for new files that are not yet in place. Git sees nothing of them.

use std::path::Path;
use std::{fs, io};

use crate::files::{if_found, refuse_link};
use crate::ownership::create_folder_like_parent;

const IGNORE_FILE: &str = ".gitignore";

/// Creates the folder unless it is there. Its parent must exist.
pub(crate) fn create(folder: &Path) -> io::Result<()> {
    refuse_link(folder)?;
    create_folder_like_parent(folder)?;
    match fs::File::create_new(folder.join(IGNORE_FILE)) {
        Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(()),
        file => io::Write::write_all(&mut file?, b"*\n"),
    }
}

/// Removes whatever is at this path. What hides the folder from git goes last.
pub(crate) fn remove(folder: &Path) -> io::Result<()> {
    match if_found(folder.symlink_metadata())? {
        None => return Ok(()),
        Some(found) if !found.is_dir() => return fs::remove_file(folder),
        Some(_) => {}
    }
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_name() != IGNORE_FILE && !entry.file_type()?.is_dir() {
            fs::remove_file(entry.path())?;
        }
    }
    fs::remove_dir_all(folder)
}
