//! Search, with the best section and a snippet for each hit.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use wikismith_markup::lines::one_line;
use wikismith_markup::{Reach, SectionMap};
use wikismith_search::{Matcher, Query, Ranking, Substitution};

use crate::selection::cannot_select;
use crate::snippet::{best_line, best_passage, marked};
use crate::workers::Workers;
use crate::{
    IndexedPage, LinkRules, Notice, PageRef, Provider, Result, ScoredPage, Selection, Space,
    StaleSource, Wiki, limits,
};

const NAME_CHARS: usize = 100;
const LITTLE_TEXT_BYTES: u64 = 128 << 10;
/// A word that is the same in all languages scores higher where the text is shorter. So a score
/// that is this share of another counts as equal to it.
const TIE: f32 = 0.8;

type Scored = wikismith_search::Hit<IndexedPage>;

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
    pub stale_sources: Vec<StaleSource>,
}

#[derive(Debug, Clone, Default)]
pub struct SearchResults {
    pub hits: Vec<Hit>,
    pub has_more: bool,
    pub pages_searched: Option<usize>,
    /// What was matched in place of the words that no searched page has.
    pub substitutions: Vec<Substitution>,
    pub notice: Option<String>,
    /// What finds the words of the query in any text, with those substitutions.
    pub matcher: Matcher,
}

/// A hit before its page is read.
struct Found {
    scored: ScoredPage,
    /// `None` for a hit of the wiki's own engine.
    entry: Option<Arc<IndexedPage>>,
}

/// The hits up to the last that is asked for.
struct Ranked {
    found: Vec<Found>,
    matcher: Matcher,
    /// All of the answer but its hits.
    results: SearchResults,
}

pub fn search(wiki: &Wiki, search: &Search<'_>) -> Result<SearchResults> {
    limits::check_chars("query", search.query, limits::QUERY_CHARS)?;
    wiki.check_has_spaces(search.space)?;
    let query = Query::parse(search.query, search.tags);
    let end = search.skip.saturating_add(search.limit);
    // One hit beyond the end tells whether there are more.
    let wanted = end.saturating_add(1);
    let Ranked { found, matcher, mut results } =
        wiki.read_together(|| match wiki.capabilities().search {
            Provider::Catalog => search_catalog(wiki, search, &query, wanted),
            Provider::Store | Provider::PageByPage => search_store(wiki, search, &query, wanted),
        })?;
    let mut notice = Notice::default();
    notice.extend(unreadable_notice(&wiki.pages().unreadable(search.space)?));
    notice.extend(results.notice.take());
    if found.is_empty() && wiki.pages().lack(search.space) {
        notice.extend(search.space.emptiness());
    }
    let has_more = found.len() > end;
    let shown: Vec<Found> = found.into_iter().take(end).skip(search.skip).collect();
    let workers = if is_little_to_read(&shown) { Workers::CallingThread } else { wiki.workers() };
    let described = workers.map_few(&shown, |found| describe(wiki, found, &matcher));
    let stale =
        wiki.stale_sources(described.iter().map(|(hit, sources)| (&hit.page.id, &sources[..])));
    notice.extend(stale.notice);
    let hits = described
        .into_iter()
        .zip(stale.of_pages)
        .map(|((hit, _), stale_sources)| Hit { stale_sources, ..hit });
    Ok(SearchResults { hits: hits.collect(), has_more, notice: notice.text(), matcher, ..results })
}

/// Whether these hits are described sooner than another thread wakes.
fn is_little_to_read(hits: &[Found]) -> bool {
    let bytes = |found: &Found| {
        found.entry.as_ref().filter(|entry| entry.sections.is_some()).map(|entry| entry.body_bytes)
    };
    hits.iter().map(bytes).sum::<Option<u64>>().is_some_and(|all| all <= LITTLE_TEXT_BYTES)
}

/// A hit's snippet as its readers see it, without markup. Each piece comes with whether it matches.
pub fn excerpt(wiki: &Wiki, hit: &Hit, matcher: &Matcher) -> Vec<(bool, String)> {
    let page = wiki
        .read_if_there(&hit.page.id)
        .ok()
        .flatten()
        .filter(|page| page.syntax.can_be_rendered());
    let words = page.and_then(|page| {
        let outline = page.outline();
        let body = outline.body_span(outline.with_anchor(&hit.section)?, Reach::Body);
        Some(best_line(&page.syntax.plain_text(&page.text, body), matcher))
    });
    // The hit's own snippet also says why a page cannot be read.
    marked(&words.unwrap_or_else(|| hit.snippet.clone()), matcher)
}

fn unreadable_notice(pages: &[String]) -> Option<String> {
    let first = one_line(pages.first()?, NAME_CHARS);
    let which = match pages.len() {
        1 => first,
        count => format!("{count} pages, such as {first},"),
    };
    Some(format!(
        "The text of {which} was not searched: it is not UTF-8, or cannot be read. Lint says why."
    ))
}

fn search_store(wiki: &Wiki, search: &Search<'_>, query: &Query, limit: usize) -> Result<Ranked> {
    if search.selection.order.is_some() {
        return Err(cannot_select());
    }
    let among = search.selection.on_server(wiki, search.space)?;
    let found = wiki.pages().search_store(search.query, search.space, limit, among.as_deref())?;
    let found = found.into_iter().map(|scored| Found { scored, entry: None }).collect();
    Ok(Ranked { found, matcher: Matcher::new(query), results: SearchResults::default() })
}

fn search_catalog(wiki: &Wiki, search: &Search<'_>, query: &Query, limit: usize) -> Result<Ranked> {
    let (selection, dates) = (search.selection, search.selection.dates(wiki, search.space)?);
    let is_wanted = |entry: &IndexedPage| {
        search.filter.is_none_or(|accepts| accepts(entry)) && selection.takes(&dates, entry)
    };
    let filter = (search.filter.is_some() || !selection.takes_all()).then_some(is_wanted);
    let rules = wiki.catalog()?.rules();
    let ranked = if selection.order.is_some() {
        usize::MAX
    } else {
        limit.saturating_mul(rules.language_count())
    };
    let (Ranking { mut hits, substitutions, matcher }, searched) =
        wiki.pages().rank(query, ranked, search.space, filter)?;
    if rules.language_count() > 1 {
        hits = one_for_all_languages(rules, hits);
    }
    if let Some(order) = selection.order {
        order.sort(&dates, &mut hits, |hit| &hit.entry);
    }
    let found = hits.into_iter().take(limit).map(|Scored { entry, score }| Found {
        scored: ScoredPage { page: entry.to_ref(), score },
        entry: Some(entry),
    });
    let results = SearchResults {
        pages_searched: Some(searched),
        substitutions,
        notice: dates.notice,
        ..SearchResults::default()
    };
    Ok(Ranked { found: found.collect(), matcher, results })
}

/// Of a page and its translations, the one that fits best. `hits` come best first.
fn one_for_all_languages(rules: &dyn LinkRules, hits: Vec<Scored>) -> Vec<Scored> {
    let (mut kept, mut positions): (Vec<Scored>, HashMap<String, usize>) = Default::default();
    for hit in hits {
        let Some((page, is_default)) = rules.translation(&hit.entry.path) else {
            kept.push(hit);
            continue;
        };
        let position = *positions.entry(page).or_insert(kept.len());
        match kept.get_mut(position) {
            None => kept.push(hit),
            Some(best) if is_default && hit.score >= best.score * TIE => best.entry = hit.entry,
            Some(_) => {}
        }
    }
    kept
}

/// The hit, and the sources that its page names.
fn describe(wiki: &Wiki, found: &Found, matcher: &Matcher) -> (Hit, Vec<String>) {
    let mut sources = Vec::new();
    let (front_matter, section, snippet) = match read(wiki, found) {
        Ok(Some((text, map, named))) => {
            sources = named;
            let (section, snippet) = best_passage(&text, &map, matcher);
            (text[..map.body_start()].to_owned(), map.anchor(section).to_owned(), snippet)
        }
        Ok(None) => (String::new(), String::new(), "(This page has just been deleted.)".into()),
        // One bad page must not hide the others.
        Err(error) => (String::new(), String::new(), format!("({error}.)")),
    };
    let ScoredPage { page, score } = found.scored.clone();
    (Hit { page, front_matter, section, snippet, score, stale_sources: Vec::new() }, sources)
}

/// A page's text, its sections and its sources.
type Read<'a> = (String, Cow<'a, SectionMap>, Vec<String>);

/// `None` if the page is gone.
fn read<'a>(wiki: &Wiki, found: &'a Found) -> Result<Option<Read<'a>>> {
    let Some(entry) = &found.entry else {
        return Ok(wiki.read_if_there(&found.scored.page.id)?.map(|page| {
            let (map, sources) = (SectionMap::of(&page.outline()), page.sources());
            (page.text, Cow::Owned(map), sources)
        }));
    };
    let page = wiki.pages().text_with_sections(entry)?;
    Ok(page.map(|(text, map)| (text, map, entry.sources.to_vec())))
}
