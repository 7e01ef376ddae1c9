//! What the process's environment says: the user, their folders, and settings that have no flag.

use std::path::{Path, PathBuf};

use wikismith_wiki::{Author, Error, Result};

/// Who started this process.
pub fn user() -> Option<Author> {
    ["USER", "USERNAME"].into_iter().find_map(|name| Author::new(&variable(name)?).ok())
}

/// A setting that has no flag. A blank one is unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Wikismith's own folder in the one that the variable `name` gives, or else in the `usual` one.
pub(crate) fn own_folder(name: &str, usual: fn() -> Option<PathBuf>) -> Option<PathBuf> {
    let chosen = std::env::var_os(name).map(PathBuf::from).filter(|folder| folder.is_absolute());
    Some(chosen.or_else(usual)?.join("wikismith"))
}

pub fn cache_folder() -> Result<PathBuf> {
    let missing = || Error::invalid("This user has no cache folder", "Set XDG_CACHE_HOME.");
    own_folder("XDG_CACHE_HOME", dirs::cache_dir).ok_or_else(missing)
}

/// For what Wikismith keeps for this user, and cannot make again.
pub fn state_folder() -> Result<PathBuf> {
    let missing = || Error::invalid("This user has no state folder", "Set XDG_STATE_HOME.");
    own_folder("XDG_STATE_HOME", || dirs::state_dir().or_else(dirs::data_local_dir))
        .ok_or_else(missing)
}

/// A mistyped folder must not pass for a project with an empty wiki. Returns its canonical path.
pub(crate) fn real_folder(path: &Path) -> std::io::Result<PathBuf> {
    let real = path.canonicalize()?;
    if real.is_dir() { Ok(real) } else { Err(std::io::ErrorKind::NotADirectory.into()) }
}
