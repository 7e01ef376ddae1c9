//! A few pages to tell a new conversation of. It takes no lock and loads no index.

use std::cmp::Reverse;

use wikismith_wiki::{PageId, Reader, Result};

use crate::names::{SESSION_LOG, parse_id};
use crate::saved_overview::{self, SavedSummary};
use crate::wiki::LocalWiki;

/// From this many pages on, counting them would be most of the work.
const LARGE_WIKI: usize = 2_000;
/// How many pages are looked at for the newest ones, where the saved list is missing or short.
const SAMPLED_PAGES: usize = 2_000;
/// Larger pages are named by their file alone.
const DESCRIBED_BYTES: u64 = 1 << 20;

#[derive(Debug, serde::Serialize)]
pub struct Overview {
    pub page_count: usize,
    /// The count is that of when the index was last used.
    pub is_estimate: bool,
    /// The most linked come first, then the newest.
    pub pages: Vec<PageSummary>,
}

#[derive(Debug, serde::Serialize)]
pub struct PageSummary {
    pub id: PageId,
    pub title: String,
    pub summary: String,
}

impl LocalWiki<'_> {
    /// Up to `most` pages, each as its file is now.
    pub fn overview(&self, most: usize) -> Result<Overview> {
        let saved = saved_overview::load(self.rcs.derived.store.state());
        let still_there = saved.pages.into_iter().filter_map(|page| self.as_it_is_now(page));
        let mut pages: Vec<PageSummary> = still_there.take(most).collect();
        let is_enough = most > 0 && pages.len() == most;
        if is_enough && saved.page_count >= LARGE_WIKI && self.wiki.permissions().sees_all() {
            return Ok(Overview { page_count: saved.page_count, is_estimate: true, pages });
        }
        let ids = self.wiki.pages().ids()?;
        if pages.len() < most {
            let sample =
                ids.iter().filter(|id| !id.as_str().starts_with(SESSION_LOG)).take(SAMPLED_PAGES);
            let mut others: Vec<&PageId> =
                sample.filter(|id| pages.iter().all(|page| page.id != **id)).collect();
            let modified = |id| self.wiki.pages().file_state(id).map(|file| file.modified);
            others.sort_by_cached_key(|id| (Reverse(modified(id)), *id));
            let missing = most - pages.len();
            pages.extend(others.into_iter().take(missing).map(|id| self.summarise(id.clone())));
        }
        Ok(Overview { page_count: ids.len(), is_estimate: false, pages })
    }

    fn as_it_is_now(&self, saved: SavedSummary) -> Option<PageSummary> {
        let id = parse_id(&saved.id).ok()?;
        Some(if self.wiki.pages().file_state(&id)?.stamp == saved.stamp {
            PageSummary { id, title: saved.title, summary: saved.summary }
        } else {
            self.summarise(id)
        })
    }

    fn summarise(&self, id: PageId) -> PageSummary {
        // A link is named by its file alone, since the page behind it may be out of scope.
        let is_small = !self.rcs.derived.store.is_link(&id)
            && self.wiki.pages().file_state(&id).is_some_and(|file| file.bytes <= DESCRIBED_BYTES);
        match is_small.then(|| self.wiki.read_if_there(&id)) {
            Some(Ok(Some(page))) => PageSummary {
                id,
                summary: page.syntax.survey(&page.text).summary,
                title: page.title,
            },
            _ => PageSummary { title: id.to_string(), id, summary: String::new() },
        }
    }
}
