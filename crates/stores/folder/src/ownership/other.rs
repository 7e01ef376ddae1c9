//! On Windows a new file takes its access list from its folder, so there is nothing to set.

use std::fs::File;
use std::io;
use std::path::Path;

use super::access::FileAccess;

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
