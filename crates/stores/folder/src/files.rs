//! Small file operations that the store, and what is derived from its pages, have in common.

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::Path;

/// `None` where there is no such file.
pub fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    match result {
        Err(cause) if matches!(cause.kind(), NotFound | NotADirectory | InvalidFilename) => {
            Ok(None)
        }
        result => result.map(Some),
    }
}

/// Opens one of our own files. A cloned project could have a link in its place.
pub fn open(path: &Path, options: &OpenOptions) -> io::Result<File> {
    refuse_link(path).and_then(|()| options.open(path))
}

pub(crate) fn refuse_link(path: &Path) -> io::Result<()> {
    if !path.is_symlink() {
        return Ok(());
    }
    Err(io::Error::new(io::ErrorKind::PermissionDenied, format!("{} is a link", path.display())))
}

/// Makes a change to the folder that holds `path` durable. Windows has no call for that.
pub(crate) fn sync_parent(path: &Path) -> io::Result<()> {
    path.parent().filter(|_| cfg!(unix)).map_or(Ok(()), |folder| File::open(folder)?.sync_all())
}

pub(crate) fn create_folders(path: &Path) -> io::Result<()> {
    let missing: Vec<&Path> = path.ancestors().take_while(|folder| !folder.exists()).collect();
    fs::create_dir_all(path)?;
    missing.into_iter().try_for_each(sync_parent)
}
