//! The best-linked pages, as the last process that held the index left them. It is a cache.

use std::fs::OpenOptions;
use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use wikismith_folder::files::open;
use wikismith_folder::{FileAccess, State};
use wikismith_wiki::{Catalog, Deadline, Error, Result};

use crate::names::SESSION_LOG;

const FILE: &str = "overview.json";
const KEPT_PAGES: usize = 200;
const FRESH_FOR: Duration = Duration::from_secs(600);

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SavedOverview {
    pub page_count: usize,
    /// The ids of the most linked pages, then of the last updated.
    pub pages: Vec<String>,
}

/// A file that is missing or damaged counts as empty.
pub(crate) fn load(state: &State) -> SavedOverview {
    let file = open(&state.path.join(FILE), OpenOptions::new().read(true));
    let text = file.and_then(io::read_to_string).ok();
    text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
}

/// Counting links takes time in step with the wiki's size, so it is done only now and then.
pub(crate) fn save(state: &State, catalog: &Catalog) -> Result<()> {
    if !state.check()? {
        return Ok(());
    }
    let path = state.path.join(FILE);
    let modified = path.metadata().and_then(|file| file.modified()).ok();
    let is_recent =
        modified.and_then(|time| time.elapsed().ok()).is_some_and(|age| age < FRESH_FOR);
    let count = catalog.pages()?.count();
    if is_recent && load(state).page_count.abs_diff(count) * 100 < count {
        return Ok(());
    }
    let pages = catalog.pages()?.most_linked(KEPT_PAGES, |id| !id.starts_with(SESSION_LOG));
    let saved = SavedOverview { page_count: count, pages };
    let lock = state.lock("index", &Deadline::after(Duration::ZERO))?;
    let write = || {
        lock.stage(&serde_json::to_vec(&saved)?, FileAccess::Private(&state.path))?.rename_to(&path)
    };
    write().map_err(|cause| Error::io(format_args!("write {FILE}"), &cause))
}
