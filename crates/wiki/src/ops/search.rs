//! Search, with the best section and a snippet for each hit.

use foldhash::HashSet;
use wikismith_markup::SectionId;
use wikismith_search::{Matcher, Query, Ranking, Substitution};

use crate::error::Result;
use crate::indexed_page::IndexedPage;
use crate::limits;
use crate::names::{PageId, Space};
use crate::page::PageRef;
use crate::selection::Selection;
use crate::snippet::best_passage;
use crate::store::{Provider, ScoredPage};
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
    pub filter: Option<&'a dyn Fn(&IndexedPage) -> bool>,
    pub selection: &'a Selection,
    pub skip: usize,
    pub limit: usize,
}

impl Default for Search<'_> {
    fn default() -> Self {
        Self {
            query: "",
            space: Space::TOP,
            tags: &[],
            filter: None,
            selection: Selection::ALL,
            skip: 0,
            limit: 0,
        }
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

#[derive(Debug, Clone, Default)]
pub struct SearchResults {
    pub hits: Vec<Hit>,
    pub has_more: bool,
    pub pages_searched: Option<usize>,
    /// What was matched in place of the words that no searched page has.
    pub substitutions: Vec<Substitution>,
    pub notice: Option<String>,
}

/// The hits up to the last that is asked for, before their pages are read.
struct Ranked {
    found: Vec<ScoredPage>,
    matcher: Matcher,
    /// All of the answer but its hits.
    results: SearchResults,
}

impl Wiki {
    pub fn search(&self, search: &Search<'_>) -> Result<SearchResults> {
        limits::check_chars("query", search.query, limits::QUERY_CHARS)?;
        self.check_has_spaces(search.space)?;
        let query = Query::parse(search.query, search.tags);
        let end = search.skip.saturating_add(search.limit);
        // One hit beyond the end tells whether there are more.
        let wanted = end.saturating_add(1);
        let Ranked { found, matcher, mut results } =
            self.read_together(|| match self.capabilities().search {
                Provider::Catalog => self.search_catalog(search, &query, wanted),
                Provider::Store | Provider::Nobody => self.search_store(search, &query, wanted),
            })?;
        if found.is_empty() && results.notice.is_none() && self.lacks(search.space) {
            results.notice = search.space.emptiness();
        }
        let has_more = found.len() > end;
        let shown: Vec<ScoredPage> = found.into_iter().take(end).skip(search.skip).collect();
        let hits = self.read_each(shown, |found| self.describe(found, &matcher));
        Ok(SearchResults { hits, has_more, ..results })
    }

    fn search_store(&self, search: &Search<'_>, query: &Query, limit: usize) -> Result<Ranked> {
        if !search.selection.takes_all() || search.selection.order.is_some() {
            self.check_can_select()?;
        }
        let limit = if self.permissions.sees_all() { limit } else { SCOPED_HITS };
        let mut found = self.backend.store.search(search.query, search.space, limit)?;
        found.retain(|found| self.sees(&found.page.id));
        Ok(Ranked { found, matcher: Matcher::new(query), results: SearchResults::default() })
    }

    fn search_catalog(&self, search: &Search<'_>, query: &Query, limit: usize) -> Result<Ranked> {
        let (pages, selection) = (self.backend.catalog()?.pages()?, search.selection);
        let is_in_reach =
            |entry: &IndexedPage| search.space.contains(&entry.id) && self.sees(&entry.id);
        let is_wanted = |entry: &IndexedPage| {
            is_in_reach(entry)
                && search.filter.is_none_or(|accepts| accepts(entry))
                && self.selects(selection, entry)
        };
        let wants_all = search.space.is_top()
            && search.filter.is_none()
            && selection.takes_all()
            && self.permissions.sees_all();
        let wanted: Option<HashSet<&PageId>> = (!wants_all).then(|| {
            pages.entries().filter(|entry| is_wanted(entry)).map(|entry| &entry.id).collect()
        });
        let is_searched =
            |entry: &IndexedPage| wanted.as_ref().is_none_or(|wanted| wanted.contains(&entry.id));
        let ranked = if selection.order.is_some() { usize::MAX } else { limit };
        let Ranking { mut hits, substitutions, matcher } =
            pages.index.search(query, ranked, is_searched);
        if let Some(order) = selection.order {
            self.sort(&mut hits, order, |hit| &hit.entry);
        }
        let found = hits
            .iter()
            .take(limit)
            .map(|hit| ScoredPage { page: hit.entry.to_ref(), score: hit.score });
        let results = SearchResults {
            pages_searched: Some(wanted.as_ref().map_or(pages.count(), HashSet::len)),
            substitutions,
            notice: self
                .undated_notice(selection, pages.entries().filter(|entry| is_in_reach(entry))),
            ..SearchResults::default()
        };
        Ok(Ranked { found: found.collect(), matcher, results })
    }

    fn describe(&self, ScoredPage { page, score }: ScoredPage, matcher: &Matcher) -> Hit {
        let (front_matter, section, snippet) = match self.read_if_there(&page.id) {
            Ok(Some(page)) => {
                let outline = page.outline();
                let (section, snippet) = best_passage(&outline, matcher);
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
