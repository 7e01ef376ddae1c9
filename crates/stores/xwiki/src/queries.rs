//! Lists, search, tags and backlinks, from XWiki's Solr index.

use wikismith_wiki::{
    Error, ErrorKind, ListedPage, PageId, PageRef, Queries, Result, ScoredPage, Space,
};

use crate::client::{MOST_QUERY_BYTES, quoted};
use crate::model::{Batch, Summary, Tag};
use crate::names::{Reference, SpacePath};
use crate::page::page_ref;
use crate::store::XWikiStore;

const MOST_BACKLINKS: usize = 5_000;
/// A shorter word is near too many others.
const SHORTEST_TYPO: usize = 4;
/// From this length on, a word may be two letters off.
const LONG_WORD: usize = 8;
/// Each word that may be a typo costs a request.
const MOST_TYPOS: usize = 8;

impl Queries for XWikiStore {
    /// The index has had links since XWiki 14.8, and an older one may refuse the field.
    fn backlinks(&self, id: &PageId) -> Result<Vec<PageId>> {
        let page = self.reference(id.as_str())?.in_language(None);
        let sources = self.linking_to(std::slice::from_ref(&page))?;
        sources.iter().filter(|source| **source != page).map(Reference::id).collect()
    }

    /// The index may lag behind a page, so it is not asked for versions.
    fn list(&self, space: &Space) -> Result<Vec<ListedPage>> {
        let pages = self.client.list(&self.space(space.as_str())?, None)?;
        pages.iter().map(|(page, summary)| Ok(page_ref(page, &summary.title)?.into())).collect()
    }

    fn tagged(&self, is_wanted: &dyn Fn(&str) -> bool, space: &Space) -> Result<Vec<PageRef>> {
        let (space, mut pages) = (self.space(space.as_str())?, Vec::new());
        let all: Option<Batch<Tag>> = self.client.get("/tags", &[], "list the tags")?;
        let wanted = all.into_iter().flat_map(|all| all.items).filter(|tag| is_wanted(&tag.name));
        let term = |tag: Tag| format!("property.XWiki.TagClass.tags_string:{}", quoted(&tag.name));
        for expression in any_of(wanted.map(term)) {
            for (page, summary) in self.client.list(&space, Some(&expression))? {
                let page = page_ref(&page, &summary.title)?;
                pages.extend((!pages.contains(&page)).then_some(page));
            }
        }
        Ok(pages)
    }

    fn search(&self, query: &str, space: &Space, limit: usize) -> Result<Vec<ScoredPage>> {
        let space = self.space(space.as_str())?;
        // Between quotes stands a phrase, and outside them single words. Any of them may match.
        let (mut terms, mut words) = (Vec::new(), Vec::new());
        for (index, part) in
            query.split('"').enumerate().filter(|(_, part)| !part.trim().is_empty())
        {
            if index % 2 == 1 {
                terms.push(quoted(part));
                continue;
            }
            for word in part.split_whitespace() {
                match prefix_terms(word) {
                    Some(all) => terms.extend(all),
                    None => {
                        terms.push(quoted(word));
                        words.push(word);
                    }
                }
            }
        }
        if terms.is_empty() {
            return Ok(Vec::new());
        } else if terms.iter().map(|term| term.len() + " OR ".len()).sum::<usize>()
            > MOST_QUERY_BYTES
        {
            let message = "The query is too long for XWiki's search";
            return Err(Error::new(ErrorKind::TooLarge, message, "Search for fewer words."));
        }
        terms.extend(self.near_spellings(&words, &space)?);
        let hits = self.client.search(&format!("({})", terms.join(" OR ")), &space, limit)?;
        // A page that fits only in a translation is named in that language.
        let found = |(page, hit): &(Reference, Summary)| {
            let page = page_ref(&page.in_language(Some(&hit.language)), &hit.title)?;
            Ok(ScoredPage { page, score: hit.score })
        };
        hits.iter().map(found).collect()
    }
}

impl XWikiStore {
    /// The pages that the index knows to have a link to one of these, or to a file of one.
    pub(crate) fn linking_to(&self, pages: &[Reference]) -> Result<Vec<Reference>> {
        let wiki = &self.client.config.wiki;
        let spellings = pages.iter().flat_map(|page| {
            [
                format!("document:{wiki}:{}", page.written()),
                format!("page:{wiki}:{}", page.as_page_path()),
            ]
        });
        let term = |spelling| format!("links_extended:{}", quoted(&format!("entity:{spelling}")));
        let mut sources = Vec::new();
        for expression in any_of(spellings.map(term)) {
            match self.client.search(&expression, &self.space("")?, MOST_BACKLINKS) {
                Err(refusal) if refusal.kind == ErrorKind::InvalidArgument => {}
                hits => sources.extend(hits?.into_iter().map(|(source, _)| source)),
            }
        }
        Ok(sources)
    }

    /// A term for each of these words that no page has, which takes in the words near it.
    fn near_spellings(&self, words: &[&str], space: &SpacePath) -> Result<Vec<String>> {
        let may_be_typo = |word: &&&str| {
            word.chars().all(char::is_alphabetic) && word.chars().count() >= SHORTEST_TYPO
        };
        let mut terms = Vec::new();
        for word in words.iter().filter(may_be_typo).take(MOST_TYPOS) {
            if !self.client.finds_any(&quoted(word), space)? {
                let distance = if word.chars().count() >= LONG_WORD { 2 } else { 1 };
                terms.push(format!("{}~{distance}", word.to_lowercase()));
            }
        }
        Ok(terms)
    }
}

/// The terms for `word*`. Solr takes a wildcard only outside quotes, where nothing but letters and
/// digits in lower case is safe from being an operator. So any earlier part becomes a phrase.
fn prefix_terms(word: &str) -> Option<Vec<String>> {
    let stem = word.strip_suffix('*')?;
    let start = stem.trim_end_matches(char::is_alphanumeric);
    let prefix = Some(&stem[start.len()..]).filter(|prefix| !prefix.is_empty())?;
    let phrase = start.contains(char::is_alphanumeric).then(|| quoted(start));
    Some(phrase.into_iter().chain([format!("{}*", prefix.to_lowercase())]).collect())
}

/// Expressions that together take in all of the terms. Each is short enough for one request.
fn any_of(terms: impl Iterator<Item = String>) -> Vec<String> {
    let mut expressions: Vec<String> = Vec::new();
    for term in terms {
        match expressions.last_mut().filter(|last| last.len() + term.len() < MOST_QUERY_BYTES) {
            Some(last) => last.extend([" OR ", &term]),
            None => expressions.push(term),
        }
    }
    expressions.into_iter().map(|terms| format!("({terms})")).collect()
}
