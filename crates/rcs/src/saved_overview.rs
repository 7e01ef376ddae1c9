//! The best-linked pages, as the last process that held the index left them. It is a cache.

use std::cmp::Reverse;
use std::fs::OpenOptions;
use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use wikismith_folder::State;
use wikismith_folder::files::open;
use wikismith_markup::lines::one_line;
use wikismith_wiki::{Catalog, Deadline, Error, Result, Stamp, follow_links, limits};

use crate::names::SESSION_LOG;

const FILE: &str = "overview.json";
const KEPT_PAGES: usize = 200;
const FRESH_FOR: Duration = Duration::from_secs(600);

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct SavedOverview {
    pub page_count: usize,
    /// The most linked pages, then the last updated.
    pub pages: Vec<SavedSummary>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedSummary {
    pub id: String,
    /// The title and the summary hold while the file has this stamp.
    pub stamp: Stamp,
    pub title: String,
    pub summary: String,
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
    let entries: Vec<_> = catalog.pages()?.entries().cloned().collect();
    let mut graph = follow_links(&entries, |_| true);
    graph.retain(|linked| !linked.page.id.as_str().starts_with(SESSION_LOG));
    graph.sort_by_cached_key(|linked| {
        (Reverse((linked.incoming, linked.page.updated)), &linked.page.id)
    });
    let pages = graph.iter().take(KEPT_PAGES).map(|linked| SavedSummary {
        id: linked.page.id.to_string(),
        stamp: linked.page.stamp,
        title: one_line(&linked.page.title, limits::TITLE_CHARS),
        summary: linked.page.summary.clone(),
    });
    let saved = SavedOverview { page_count: entries.len(), pages: pages.collect() };
    let lock = state.lock("index", &Deadline::after(Duration::ZERO))?;
    let write = || lock.stage(&serde_json::to_vec(&saved)?, None)?.rename_to(&path);
    write().map_err(|cause| Error::io(format_args!("write {FILE}"), &cause))
}
