//! What the process's environment says: the user, their folders, and settings that have no flag.

use std::path::PathBuf;

use wikismith_wiki::{Author, Error, Result};

/// Who started this process.
pub fn user() -> Option<Author> {
    ["USER", "USERNAME"].into_iter().find_map(|name| Author::new(&variable(name)?).ok())
}

/// A setting that has no flag. A blank one is unset.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Wikismith's own folder in the user's cache.
pub fn cache_folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from);
    let cache = chosen.filter(|folder| folder.is_absolute()).or_else(dirs::cache_dir);
    let missing = || Error::invalid("This user has no cache folder", "Set XDG_CACHE_HOME.");
    Ok(cache.ok_or_else(missing)?.join("wikismith"))
}

/// Wikismith's own folder for what it keeps for this user, and cannot make again.
pub fn state_folder() -> Result<PathBuf> {
    let chosen = std::env::var_os("XDG_STATE_HOME").map(PathBuf::from);
    let state = chosen
        .filter(|folder| folder.is_absolute())
        .or_else(dirs::state_dir)
        .or_else(dirs::data_local_dir);
    let missing = || Error::invalid("This user has no state folder", "Set XDG_STATE_HOME.");
    Ok(state.ok_or_else(missing)?.join("wikismith"))
}
