//! Who owns the files that we write, and who may read them.
//!
//! A page keeps its owner, group, mode and extended attributes as far as the system lets this user
//! set them. Our own files are open to those who may write the wiki, and to no one else.

mod access;
#[cfg(not(unix))]
mod other;
#[cfg(unix)]
mod unix;

use std::fs::{self, File, OpenOptions};
use std::io;
use std::path::Path;

pub use self::access::FileAccess;
pub(crate) use self::access::FolderAccess;
#[cfg(not(unix))]
pub(crate) use self::other::{
    adjust, create_folder_with, create_link, create_private_folders, is_more_private, is_private,
    lies_in_private_folder, mode_of, owner_of, set_folder_access, share_folder, would_open,
};
#[cfg(unix)]
pub(crate) use self::unix::{
    adjust, create_folder_with, create_link, create_private_folders, is_more_private, is_private,
    lies_in_private_folder, mode_of, owner_of, set_folder_access, share_folder, would_open,
};

/// Creates a file that nobody else can open before it has its mode.
pub(crate) fn create(path: &Path, access: FileAccess<'_>) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.read(true).write(true).create_new(true);
    #[cfg(unix)]
    if !matches!(access, FileAccess::LikeFile(file) if !file.exists()) {
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    }
    let file = options.open(path)?;
    adjust(&file, access)?;
    Ok(file)
}

/// Creates the missing folders of `path`, each like the one above it.
pub(crate) fn create_folders(path: &Path) -> io::Result<()> {
    let missing: Vec<&Path> = path.ancestors().take_while(|folder| !folder.exists()).collect();
    for folder in missing.into_iter().rev() {
        match fs::create_dir(folder) {
            Err(_) if folder.is_dir() => continue,
            created => created?,
        }
        share_folder(folder)?;
        crate::files::sync_parent(folder)?;
    }
    Ok(())
}

/// Creates a folder with this owner and mode, unless it is there.
pub(crate) fn create_folder(path: &Path, access: FolderAccess) -> io::Result<()> {
    path.parent().map_or(Ok(()), create_folders)?;
    create_unless_there(path, access)?;
    crate::files::sync_parent(path)
}

/// Creates a folder of ours, which all may write in who may write in the one above it.
pub(crate) fn create_folder_like_parent(path: &Path) -> io::Result<()> {
    let parent = path.parent().unwrap_or(path);
    create_folders(parent)?;
    match FolderAccess::of(&parent.metadata()?) {
        Some(access) => create_unless_there(path, access),
        None => create_folders(path),
    }
}

fn create_unless_there(path: &Path, access: FolderAccess) -> io::Result<()> {
    create_folder_with(path, access)
        .or_else(|cause| if path.is_dir() { Ok(()) } else { Err(cause) })
}
