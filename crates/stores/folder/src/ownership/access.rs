//! Who may read and write a new file.

use std::path::Path;

#[derive(Debug, Clone, Copy)]
pub enum FileAccess<'a> {
    /// As for this file, which it replaces. If there is none, as for any new file in that place.
    LikeFile(&'a Path),
    /// A file that comes back to `path`, with the permission bits that it had.
    Restored { path: &'a Path, mode: u32 },
    /// A file of ours, for all who may write in this folder.
    Shared(&'a Path),
    /// A file of ours in the wiki `top` that holds text of `page`, and so is no more readable than it.
    DerivedFrom { page: &'a Path, top: &'a Path },
    /// For the owner of this folder alone.
    Private(&'a Path),
}
