//! Search, with the best section and a snippet for each hit.

use wikismith_markup::SectionId;
use wikismith_search::{Phrase, Query};

use crate::entry::Entry;
use crate::error::{Error, Result};
use crate::limits;
use crate::names::Space;
use crate::page::PageRef;
use crate::snippet::best_passage;
use crate::store::{Found, Provider};
use crate::wiki::Wiki;

/// How many hits of a wiki's own engine are looked through for some that are in scope.
const SCOPED_HITS: usize = 1_000;

#[derive(Clone, Copy)]
pub struct Search<'a> {
    pub query: &'a str,
    pub space: &'a Space,
    /// Pages with these tags rank higher.
    pub tags: &'a [String],
    /// Only the pages that this accepts. It needs a catalog.
    pub filter: Option<&'a dyn Fn(&Entry) -> bool>,
    pub skip: usize,
    pub limit: usize,
}

impl Default for Search<'_> {
    fn default() -> Self {
        Self { query: "", space: Space::TOP, tags: &[], filter: None, skip: 0, limit: 0 }
    }
}

#[derive(Debug, Clone)]
pub struct Hit {
    pub page: PageRef,
    /// The page's front matter, with its fences.
    pub front_matter: String,
    pub section: String,
    pub snippet: String,
    pub score: f32,
}

#[derive(Debug, Clone)]
pub struct SearchResults {
    pub hits: Vec<Hit>,
    pub has_more: bool,
    pub pages_searched: Option<usize>,
}

impl Wiki {
    pub fn search(&self, search: &Search<'_>) -> Result<SearchResults> {
        limits::check_chars("query", search.query, limits::QUERY_CHARS)?;
        self.check_has_spaces(search.space)?;
        let query = Query::parse(search.query, search.tags);
        let end = search.skip.saturating_add(search.limit);
        // One hit beyond the end tells whether there are more.
        let wanted = end.saturating_add(1);
        self.backend.store.refresh()?;
        let (found, pages_searched) = match self.capabilities().search {
            Provider::Catalog => {
                let (found, searched) = self.search_catalog(search, &query, wanted)?;
                (found, Some(searched))
            }
            Provider::Store | Provider::Nobody => (self.search_store(search, wanted)?, None),
        };
        let has_more = found.len() > end;
        let hits = found.into_iter().take(end).skip(search.skip);
        let hits = hits.map(|found| self.describe(found, &query)).collect();
        Ok(SearchResults { hits, has_more, pages_searched })
    }

    fn search_store(&self, search: &Search<'_>, limit: usize) -> Result<Vec<Found>> {
        let limit = if self.permissions.sees_all() { limit } else { SCOPED_HITS };
        let mut found = self.backend.store.search(search.query, search.space, limit)?;
        found.retain(|found| self.sees(&found.page.id));
        Ok(found)
    }

    /// Also returns how many pages were searched.
    fn search_catalog(
        &self,
        search: &Search<'_>,
        query: &Query,
        limit: usize,
    ) -> Result<(Vec<Found>, usize)> {
        let pages = self.backend.catalog()?.pages()?;
        let is_wanted = |entry: &Entry| {
            search.space.contains(&entry.id)
                && search.filter.is_none_or(|accepts| accepts(entry))
                && self.sees(&entry.id)
        };
        let wants_all =
            search.space.is_top() && search.filter.is_none() && self.permissions.sees_all();
        let searched = if wants_all {
            pages.count()
        } else {
            pages.entries().filter(|entry| is_wanted(entry)).count()
        };
        let has_phrase = |entry: &Entry, phrase: &Phrase| {
            let read = || self.backend.store.read(&entry.id);
            phrase.is_in(&entry.title)
                || matches!(read(), Ok(Some(page)) if phrase.is_in(&page.text))
        };
        let hits = pages.index.search(query, limit, is_wanted, has_phrase);
        let hits = hits.map_err(|cause| Error::io("search the index", &cause))?;
        let found = hits.iter().map(|hit| Found { page: hit.entry.to_ref(), score: hit.score });
        Ok((found.collect(), searched))
    }

    fn describe(&self, Found { page, score }: Found, query: &Query) -> Hit {
        let (front_matter, section, snippet) = match self.read_if_there(&page.id) {
            Ok(Some(page)) => {
                let outline = page.outline();
                let (section, snippet) = best_passage(&outline, query);
                let front_matter = &page.text[..outline.heading(SectionId::TOP).start];
                (front_matter.to_owned(), outline.anchor(section).to_owned(), snippet)
            }
            Ok(None) => (String::new(), String::new(), "(This page has just been deleted.)".into()),
            // One bad page must not hide the others.
            Err(error) => (String::new(), String::new(), format!("({error}.)")),
        };
        Hit { page, front_matter, section, snippet, score }
    }
}
