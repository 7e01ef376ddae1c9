//! A few pages to tell a new conversation of. It takes no lock and loads no index.

use std::cmp::Reverse;

use wikismith_wiki::{Page, PageId, Reader, Result, StaleSource};

use crate::names::{SESSION_LOG, parse_id};
use crate::page_text::latest_update;
use crate::saved_overview;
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
    /// Says where their `sources` could not be checked.
    pub notice: Option<String>,
}

#[derive(Debug, serde::Serialize)]
pub struct PageSummary {
    pub id: PageId,
    pub title: String,
    /// The first sentence of its latest update, which may correct all before it, or else of its text.
    pub summary: String,
    pub stale_sources: Vec<StaleSource>,
}

impl LocalWiki<'_> {
    /// Up to `most` pages, each as its file is now.
    pub fn overview(&self, most: usize) -> Result<Overview> {
        let saved = saved_overview::load(self.rcs.derived.store.state());
        let ids = saved.pages.iter().filter_map(|id| parse_id(id).ok());
        let mut shown: Vec<PageId> =
            ids.filter(|id| self.wiki.pages().file_state(id).is_some()).take(most).collect();
        let is_enough = most > 0 && shown.len() == most;
        if is_enough && saved.page_count >= LARGE_WIKI && self.wiki.permissions().sees_all() {
            return Ok(Overview { is_estimate: true, ..self.summarise(shown, saved.page_count) });
        }
        let ids = self.wiki.pages().ids()?;
        if shown.len() < most {
            let sample =
                ids.iter().filter(|id| !id.as_str().starts_with(SESSION_LOG)).take(SAMPLED_PAGES);
            let mut others: Vec<&PageId> = sample.filter(|id| !shown.contains(id)).collect();
            let modified = |id| self.wiki.pages().file_state(id).map(|file| file.modified);
            others.sort_by_cached_key(|id| (Reverse(modified(id)), *id));
            let missing = most - shown.len();
            shown.extend(others.into_iter().take(missing).cloned());
        }
        Ok(self.summarise(shown, ids.len()))
    }

    fn summarise(&self, ids: Vec<PageId>, page_count: usize) -> Overview {
        let read = |id: &PageId| {
            // A link is named by its file alone, since the page behind it may be out of scope.
            let is_small = !self.rcs.derived.store.is_link(id)
                && self
                    .wiki
                    .pages()
                    .file_state(id)
                    .is_some_and(|file| file.bytes <= DESCRIBED_BYTES);
            is_small.then(|| self.wiki.read_if_there(id).ok())??
        };
        let pages: Vec<Option<Page>> = ids.iter().map(read).collect();
        let sources: Vec<Vec<String>> =
            pages.iter().map(|page| page.iter().flat_map(Page::sources).collect()).collect();
        let stale = self.wiki.stale_sources(ids.iter().zip(sources.iter().map(Vec::as_slice)));
        let summaries =
            ids.iter().zip(pages).zip(stale.of_pages).map(|((id, page), stale_sources)| {
                PageSummary {
                    id: id.clone(),
                    summary: page.as_ref().map(summary).unwrap_or_default(),
                    title: page.map_or_else(|| id.to_string(), |page| page.title),
                    stale_sources,
                }
            });
        Overview {
            page_count,
            is_estimate: false,
            pages: summaries.collect(),
            notice: stale.notice,
        }
    }
}

fn summary(page: &Page) -> String {
    let outline = page.outline();
    page.syntax.survey(latest_update(&outline).unwrap_or(&page.text)).summary
}
