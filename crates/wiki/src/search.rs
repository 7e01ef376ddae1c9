//! Search, with the best section and a snippet for each hit.

use std::collections::BTreeMap;

use wikismith_index::{Entry, Match, Query, is_similar_title};
use wikismith_markup::lines::one_line;
use wikismith_markup::{Outline, Reach, SectionId};

use crate::wiki::is_in_space;
use crate::{Error, Found, Page, PageId, PageRef, Result, Wiki, limits};

const SNIPPET_BYTES: usize = 180;
const SNIPPET_LEAD: usize = 50;
const SIMILAR_PAGES: usize = 3;
/// How many hits of a wiki's own engine are looked through for some that are in scope.
const SCOPED_HITS: usize = 1_000;

#[derive(Debug, Clone, Copy, Default)]
pub struct Search<'a> {
    pub query: &'a str,
    pub space: &'a str,
    /// Pages with these tags rank higher.
    pub tags: &'a [String],
    /// Only pages of this category. Those without one are of [`Search::DEFAULT_CATEGORY`].
    pub category: Option<&'a str>,
    pub skip: usize,
    pub limit: usize,
}

impl Search<'_> {
    pub const DEFAULT_CATEGORY: &'static str = "reference";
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
        let search = Search { space: self.space(search.space)?, ..*search };
        let query = Query::parse(search.query, search.tags);
        let end = search.skip.saturating_add(search.limit);
        self.store.refresh()?;
        let (found, pages_searched) = if self.store.capabilities().catalog {
            self.search_catalog(&search, &query, end.saturating_add(1))?
        } else {
            let wanted = if self.access.sees_all() { end.saturating_add(1) } else { SCOPED_HITS };
            let mut found = self.store.search(search.query, search.space, wanted)?;
            found.retain(|found| self.sees(found.page.id.as_str()));
            (found, None)
        };
        let has_more = found.len() > end;
        let hits = found.into_iter().take(end).skip(search.skip).map(|Found { page, score }| {
            let mut hit = Hit {
                page,
                score,
                front_matter: String::new(),
                section: String::new(),
                snippet: String::new(),
            };
            match self.store.read(&hit.page.id) {
                Ok(Some(page)) => describe(&mut hit, &page, &query),
                Ok(None) => hit.snippet = "(This page has just been deleted.)".to_owned(),
                // One bad page must not hide the others.
                Err(error) => hit.snippet = format!("({error}.)"),
            }
            hit
        });
        Ok(SearchResults { hits: hits.collect(), has_more, pages_searched })
    }

    fn search_catalog(
        &self,
        search: &Search<'_>,
        query: &Query,
        limit: usize,
    ) -> Result<(Vec<Found>, Option<usize>)> {
        let index = self.store.catalog()?.index();
        let wanted = |entry: &Entry| {
            let category = entry.category.as_deref().unwrap_or(Search::DEFAULT_CATEGORY);
            is_in_space(&entry.id, search.space)
                && search.category.is_none_or(|wanted| wanted == category)
                && self.sees(&entry.id)
        };
        let is_filtered =
            !search.space.is_empty() || search.category.is_some() || !self.access.sees_all();
        let searched = if is_filtered {
            index.entries().filter(|entry| wanted(entry)).count()
        } else {
            index.len()
        };
        let hits = index.search(query, limit, wanted, |entry, phrase| {
            phrase.is_in(&entry.title) || matches!(self.store.read(&PageId::new(&entry.id)), Ok(Some(page)) if phrase.is_in(&page.text))
        });
        let hits = hits.map_err(|cause| Error::io("search the index", &cause))?;
        Ok((
            hits.iter()
                .map(|hit| Found { page: PageRef::from(&*hit.entry), score: hit.score })
                .collect(),
            Some(searched),
        ))
    }

    /// Pages whose titles are close to `title`. Empty where the store has no catalog.
    pub(crate) fn similar_pages(&self, title: &str) -> Result<Vec<PageRef>> {
        if !self.store.capabilities().catalog {
            return Ok(Vec::new());
        }
        let title = one_line(title, limits::TITLE_CHARS);
        let index = self.store.catalog()?.index();
        let hits = index.search(
            &Query::titles_like(&title),
            4 * SIMILAR_PAGES,
            |entry| self.sees(&entry.id),
            |_, _| false,
        );
        let hits = hits.map_err(|cause| Error::io("search the index", &cause))?;
        let similar = hits.iter().filter(|hit| is_similar_title(&title, &hit.entry.title));
        Ok(similar.take(SIMILAR_PAGES).map(|hit| PageRef::from(&*hit.entry)).collect())
    }
}

fn describe(hit: &mut Hit, page: &Page, query: &Query) {
    let outline = Outline::parse(&*page.text, page.syntax);
    let body_start = outline.heading(SectionId::TOP).start;
    let mut matches = query.matches(&page.text[body_start..]);
    for found in &mut matches {
        found.span = found.span.start + body_start..found.span.end + body_start;
    }
    weigh_by_rarity(&mut matches);
    let section_of = |found: &Match| outline.section_at(found.span.start);
    let has_text = |section: SectionId| !outline.body(section, Reach::Body).is_empty();
    let by_section = matches.chunk_by(|a, b| section_of(a) == section_of(b));
    // A title that matches is no reason to point to the empty section under it.
    let best = best_of(by_section.filter(|run| has_text(section_of(&run[0])))).unwrap_or_default();
    let section = best.first().map(section_of).or_else(|| {
        let first = matches.first().map_or(SectionId::TOP, section_of);
        outline.ids().find(|&section| section >= first && has_text(section)).or(Some(first))
    });
    let section = section.unwrap_or(SectionId::TOP);
    let body = outline.body_span(section, Reach::Body);
    let in_body = &best[best.partition_point(|found| found.span.start < body.start)..];
    let windows = (0..in_body.len()).map(|at| {
        let reach = in_body[at].span.start + SNIPPET_BYTES - SNIPPET_LEAD;
        &in_body[at..in_body.partition_point(|found| found.span.start <= reach)]
    });
    let focus = best_of(windows).map_or(body.start, |window| window[0].span.start);
    hit.snippet = snippet(&page.text[body.clone()], focus.min(body.end) - body.start);
    hit.section = outline.anchor(section).to_owned();
    hit.front_matter = page.text[..body_start].to_owned();
}

/// A word that is all over the page says little about where to look.
fn weigh_by_rarity(matches: &mut [Match]) {
    let mut counts: BTreeMap<usize, f32> = BTreeMap::new();
    matches.iter().for_each(|found| *counts.entry(found.part).or_default() += 1.0);
    matches.iter_mut().for_each(|found| found.weight /= 1.0 + counts[&found.part].ln());
}

/// The first of the runs that match the most of the query. Repeats count for little.
fn best_of<'a>(runs: impl Iterator<Item = &'a [Match]>) -> Option<&'a [Match]> {
    let mut parts = Vec::new();
    let scored = runs.map(|run| {
        parts.clear();
        let mut score = 0.01 * (run.len() as f32).ln();
        for found in run {
            if !parts.contains(&found.part) {
                parts.push(found.part);
                score += found.weight;
            }
        }
        (score, run)
    });
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, run)| run)
}

fn snippet(text: &str, focus: usize) -> String {
    let mut start = text.floor_char_boundary(
        focus.saturating_sub(SNIPPET_LEAD).min(text.len().saturating_sub(SNIPPET_BYTES)),
    );
    let mut end = text.floor_char_boundary(start + SNIPPET_BYTES);
    if start > 0 {
        start += text[start..focus].find(char::is_whitespace).unwrap_or(0);
    }
    if end < text.len() {
        end = text[focus..end].rfind(char::is_whitespace).map_or(end, |blank| focus + blank);
    }
    let mark = |is_cut: bool| if is_cut { "…" } else { "" };
    format!(
        "{}{}{}",
        mark(start > 0),
        one_line(&text[start..end], usize::MAX),
        mark(end < text.len())
    )
}
