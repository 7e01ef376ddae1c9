//! What the times of git's own files tell of what it has done to a work tree.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

/// Git's folder for the work tree that holds `folder`.
fn git_folder(folder: &Path) -> Option<PathBuf> {
    let (top, git) =
        folder.ancestors().map(|top| (top, top.join(".git"))).find(|(_, git)| git.exists())?;
    // In a linked work tree or a submodule, `.git` is a file that names the folder.
    let named = fs::read_to_string(&git).ok();
    Some(named.and_then(|text| Some(top.join(text.strip_prefix("gitdir:")?.trim()))).unwrap_or(git))
}

fn is_newer(folder: &Path, file: &str, time: Timestamp) -> bool {
    let modified = || git_folder(folder)?.join(file).metadata().ok()?.modified().ok();
    modified().and_then(|modified| Timestamp::try_from(modified).ok()) > Some(time)
}

/// Whether another branch or commit has been checked out since `time`.
pub(crate) fn has_switched(folder: &Path, time: Timestamp) -> bool {
    is_newer(folder, "HEAD", time)
}

/// Whether git may have put changes away since `time`: in a stash, or on a branch that it has left.
pub(crate) fn may_have_shelved(folder: &Path, time: Timestamp) -> bool {
    has_switched(folder, time) || is_newer(folder, "logs/HEAD", time)
}
