//! The history of a folder that cannot be told to be the same: one that was renamed within its
//! project, moved to another disk, or restored from a backup.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use wikismith_wiki::{Error, ErrorKind, Result};

use crate::files::{if_found, open_or_create};
use crate::lock::Lock;
use crate::migrate::copy_records;
use crate::project_state::{ProjectState, is_of_another};
use crate::state::{FOLDER_FILE, State, key_of};

#[derive(Debug, Clone)]
pub struct Orphan {
    /// Where the pages were.
    pub folder: PathBuf,
    pub history: PathBuf,
}

/// The histories in `states` whose folder is gone, or has been replaced.
pub fn orphans(states: &Path) -> Vec<Orphan> {
    let orphan = |history: PathBuf| {
        let folder = PathBuf::from(fs::read_to_string(history.join(FOLDER_FILE)).ok()?);
        (!folder.exists() || is_of_another(&history, &folder)).then_some(Orphan { folder, history })
    };
    let all = fs::read_dir(states).into_iter().flatten();
    let mut found: Vec<Orphan> = all.filter_map(|entry| orphan(entry.ok()?.path())).collect();
    found.sort_by(|a, b| a.folder.cmp(&b.folder));
    found
}

/// Makes the history of the folder that was at `old` that of `state`, before any that it has.
pub(crate) fn adopt(state: &State, old: &Path, lock: &Lock) -> Result<()> {
    let states = state.path.parent().unwrap_or(&state.path);
    let of_old = |orphan: &Orphan| orphan.folder == old && orphan.history != state.path;
    let last_change =
        |orphan: &Orphan| orphan.history.join("changes").metadata().ok()?.modified().ok();
    let found = orphans(states).into_iter().filter(of_old).max_by_key(last_change);
    let Some(orphan) = found.filter(|_| !state.is_inside()) else {
        if old.exists() && old != state.wiki && states.join(key_of(old)).exists() {
            let message = format!("{} still exists, and would lose its history", old.display());
            return Err(Error::invalid(message, "Move or remove that folder first."));
        }
        let message = format!("There is no history of another folder {} to adopt", old.display());
        let hint =
            "Give the path that `wikismith doctor` lists, and name a folder wiki as the new one.";
        return Err(Error::new(ErrorKind::NotFound, message, hint));
    };
    let source = state.in_place_of(orphan.history);
    source.upgrade(lock)?;
    merge(state, &source, lock).map_err(|cause| Error::io("adopt the history", &cause))
}

/// The newer history is added to the older, which then takes its place.
fn merge(state: &State, source: &State, lock: &Lock) -> io::Result<()> {
    let append = |from: &Path, to: &Path| {
        let bytes = if_found(fs::read(from))?.unwrap_or_default();
        let mut file = open_or_create(to, OpenOptions::new().append(true), source.shared())?;
        file.write_all(&bytes).and_then(|()| file.sync_all())
    };
    for file in if_found(fs::read_dir(state.history()))?.into_iter().flatten() {
        let path = file?.path();
        let target = source.history().join(path.file_name().unwrap_or_default());
        if path.extension().is_some() {
            append(&path, &target)?;
        } else if !copy_records(&path, &target, source.shared(), lock)? {
            append(&path, &target.with_extension("damaged"))?;
        }
    }
    append(&state.change_log(), &source.change_log())?;
    // A change that was under way there must not be looked for in this folder.
    if_found(fs::remove_dir_all(source.journals()))?;
    if_found(fs::remove_dir_all(&state.path))?;
    fs::rename(&source.path, &state.path)?;
    state.project_state().map_or(Ok(()), ProjectState::take_over)?;
    state.claim()
}
