//! What a new file takes after.

use std::path::Path;

#[derive(Debug, Clone, Copy)]
pub enum Like<'a> {
    /// This file, which it replaces. If there is none, any new file in that place.
    File(&'a Path),
    /// A file of ours, for all who may write in this folder.
    Shared(&'a Path),
    /// The same, but it holds text of `page`, which lies in `top`, so it is no more readable.
    DerivedFrom { page: &'a Path, top: &'a Path },
    /// For the owner of this folder alone.
    Private(&'a Path),
}
