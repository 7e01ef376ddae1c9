//! A glance at the wiki for the start of a conversation. It takes no lock and loads no index.

use std::cmp::Reverse;
use std::fs::OpenOptions;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use wikismith_markup::lines::one_line;
use wikismith_markup::markdown;
use wikismith_wiki::{Access, Error, PageId, Result, Stamp, Store, follow_links, limits};

use crate::names::parse_id;
use crate::session::SESSION_LOG;
use crate::state::open;
use crate::{LocalStore, NAME};

const FILE: &str = "overview.json";
/// From this many pages on, counting them would be most of the work.
const LARGE: usize = 2_000;
const KEPT: usize = 200;
const FRESH_FOR: Duration = Duration::from_secs(600);
/// How many pages are looked at for the newest ones, where the list is missing or short.
const SAMPLED: usize = 2_000;
/// Larger pages are named by their file alone.
const DESCRIBED_BYTES: u64 = 1 << 20;

/// What the last process to hold the index left behind. A cache.
#[derive(Default, Serialize, Deserialize)]
struct Saved {
    page_count: usize,
    /// The most linked pages, then the last updated.
    pages: Vec<SavedPage>,
}

#[derive(Serialize, Deserialize)]
struct SavedPage {
    id: String,
    /// The title and the summary hold while the file has this stamp.
    stamp: Stamp,
    title: String,
    summary: String,
}

pub struct Overview {
    pub page_count: usize,
    /// The count is that of when the index was last used.
    pub is_estimate: bool,
    /// The most linked first, then the newest.
    pub pages: Vec<Glance>,
}

pub struct Glance {
    pub id: PageId,
    pub title: String,
    pub summary: String,
}

impl LocalStore {
    /// Up to `most` pages, each as its file is now.
    pub fn overview(&self, most: usize, access: &Access) -> Result<Overview> {
        let saved = self.saved_overview();
        let as_it_is = |SavedPage { id, stamp, title, summary }| {
            let id = parse_id(&id).ok().filter(|id| access.sees(NAME, id.as_str()))?;
            let is_same = self.folder.stamp(&id)? == stamp;
            Some(if is_same { Glance { id, title, summary } } else { self.glance(id) })
        };
        let mut chosen: Vec<Glance> =
            saved.pages.into_iter().filter_map(as_it_is).take(most).collect();
        let is_estimate =
            saved.page_count >= LARGE && access.sees_all() && most > 0 && chosen.len() == most;
        let mut ids =
            if is_estimate { Vec::new() } else { self.folder.walk(|_, _| {}, |id, _| id)? };
        ids.retain(|id| access.sees(NAME, id));
        if chosen.len() < most {
            let others =
                ids.iter().filter(|id| !id.starts_with(SESSION_LOG)).take(SAMPLED).map(PageId::new);
            let mut others: Vec<PageId> =
                others.filter(|id| chosen.iter().all(|page| page.id != *id)).collect();
            others.sort_by_cached_key(|id| (Reverse(self.folder.modified(id)), id.clone()));
            chosen.extend(others.into_iter().take(most - chosen.len()).map(|id| self.glance(id)));
        }
        let page_count = if is_estimate { saved.page_count } else { ids.len() };
        Ok(Overview { page_count, is_estimate, pages: chosen })
    }

    fn glance(&self, id: PageId) -> Glance {
        let is_small =
            self.folder.file(&id).metadata().is_ok_and(|file| file.len() <= DESCRIBED_BYTES);
        match is_small.then(|| self.read(&id)) {
            Some(Ok(Some(page))) => {
                Glance { id, title: page.title, summary: markdown::survey(&page.text).summary }
            }
            _ => Glance { title: id.to_string(), id, summary: String::new() },
        }
    }

    fn saved_overview(&self) -> Saved {
        let file = open(&self.state.path.join(FILE), OpenOptions::new().read(true));
        let text = file.and_then(std::io::read_to_string).ok();
        text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default()
    }

    /// A cache, so a failure costs only time.
    pub(crate) fn save_overview(&self) {
        if self.catalog.is_loaded()
            && self.options.creates_state
            && let Err(error) = self.try_save_overview()
        {
            tracing::debug!("{FILE} stays as it is: {error}");
        }
    }

    fn try_save_overview(&self) -> Result<()> {
        if !self.state.check()? {
            return Ok(());
        }
        let (path, old, index) =
            (self.state.path.join(FILE), self.saved_overview(), self.catalog()?.index());
        // Counting links takes time in step with the wiki's size, so it is done only now and then.
        let age = path
            .metadata()
            .and_then(|file| file.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        let is_fresh = age.is_some_and(|age| age < FRESH_FOR)
            && old.page_count.abs_diff(index.len()) * 100 < index.len();
        if is_fresh {
            return Ok(());
        }
        let entries: Vec<_> = index.entries().cloned().collect();
        drop(index);
        let mut graph = follow_links(&entries, |_| true);
        graph.retain(|linked| !linked.page.id.starts_with(SESSION_LOG));
        graph.sort_by_cached_key(|linked| {
            (Reverse((linked.incoming, linked.page.updated)), linked.page.id.as_str())
        });
        let pages = graph.iter().take(KEPT).map(|linked| SavedPage {
            id: linked.page.id.clone(),
            stamp: linked.page.stamp,
            title: one_line(&linked.page.title, limits::TITLE_CHARS),
            summary: linked.page.summary.clone(),
        });
        let saved = Saved { page_count: entries.len(), pages: pages.collect() };
        let lock = self.state.lock("index", Instant::now())?;
        let written = lock
            .stage(serde_json::json!(saved).to_string().as_bytes(), None)
            .and_then(|staged| staged.rename_to(&path));
        written.map_err(|cause| Error::io(format_args!("write {FILE}"), &cause))
    }
}
