//! On Windows a new file takes its access list from its folder, so there is nothing to set.

use std::fs::File;
use std::io;
use std::path::Path;

use super::access::{FileAccess, FolderAccess};

pub(crate) fn adjust(_file: &File, _like: FileAccess<'_>) -> io::Result<()> {
    Ok(())
}

pub(crate) fn is_private(_page: &Path, _top: &Path) -> bool {
    false
}

pub(crate) fn share_folder(_path: &Path) -> io::Result<()> {
    Ok(())
}

pub(crate) fn create_private_folders(path: &Path) -> io::Result<()> {
    std::fs::create_dir_all(path)
}

pub(crate) fn mode_of(_file: &std::fs::Metadata) -> Option<u32> {
    None
}

pub(crate) fn is_more_private(_file: &Path, _other: &Path, _top: &Path) -> bool {
    false
}

pub(crate) fn create_folder_with(path: &Path, _access: FolderAccess) -> io::Result<()> {
    std::fs::create_dir(path)
}

pub(crate) fn create_link(path: &Path, target: &str) -> io::Result<()> {
    std::os::windows::fs::symlink_file(target, path)
}

pub(crate) fn set_folder_access(_path: &Path, _access: FolderAccess) -> io::Result<()> {
    Ok(())
}

pub(crate) fn lies_in_private_folder(_file: &Path, _top: &Path) -> bool {
    false
}

pub(crate) fn would_open(_folder: &Path, _parent: &Path, _top: &Path) -> bool {
    false
}

pub(crate) fn owner_of(_file: &std::fs::Metadata) -> Option<[u32; 2]> {
    None
}
