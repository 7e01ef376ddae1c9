//! Who may read and write a new file or folder.

use std::fs::Metadata;
use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy)]
pub enum FileAccess<'a> {
    /// As for this file, which it replaces. If there is none, as for any new file in that place.
    LikeFile(&'a Path),
    /// A file that comes back to `path`, with the permission bits, user and group that it had.
    Restored { path: &'a Path, mode: u32, owner: Option<[u32; 2]> },
    /// A file of ours, for all who may write in this folder.
    Shared(&'a Path),
    /// A file of ours in the wiki `top` that holds text of `page`, and so is no more readable than it.
    DerivedFrom { page: &'a Path, top: &'a Path },
    /// For the owner of this folder alone.
    Private(&'a Path),
}

/// A folder's owner and permission bits. It is stored, so its keys are a format.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FolderAccess {
    pub mode: u32,
    pub user: u32,
    pub group: u32,
}

impl FolderAccess {
    #[cfg(unix)]
    pub fn of(folder: &Metadata) -> Option<Self> {
        use std::os::unix::fs::MetadataExt;
        Some(Self { mode: folder.mode() & 0o7777, user: folder.uid(), group: folder.gid() })
    }

    #[cfg(not(unix))]
    pub fn of(_folder: &Metadata) -> Option<Self> {
        None
    }
}
