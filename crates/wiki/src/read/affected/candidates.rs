//! The pages whose sections are compared with a change.

use std::sync::Arc;

use foldhash::HashSet;
use wikismith_drift::{Change, Reason, is_record};
use wikismith_search::Query;

use super::copies::Copies;
use crate::links::graph::{CatalogGraph, Graph, Resolution};
use crate::links::paths;
use crate::wiki::code_change::CodeChange;
use crate::{IndexedPage, Notice, PageId, Result, Space, Wiki};

/// In a larger wiki, each of two searches picks this many.
const MOST_PAGES: usize = 60;

pub(super) struct Candidate {
    pub entry: Arc<IndexedPage>,
    /// The changed files that its `sources` name.
    pub sources: Vec<Reason>,
    /// The changed files that it includes, each with the anchor of its section.
    pub includes: Vec<(String, Reason)>,
}

/// `entries` are those of all pages that the caller sees. The result is in the order of its ids.
pub(super) fn choose(
    wiki: &Wiki,
    entries: &[Arc<IndexedPage>],
    space: &Space,
    (code, change): (&CodeChange<'_>, &Change<'_>),
    notice: &mut Notice,
) -> Result<Vec<Candidate>> {
    let rules = wiki.catalog()?.rules();
    let copies = Copies::among(rules, entries.iter().map(|entry| &*entry.path));
    let originals =
        entries.iter().filter(|entry| space.contains(&entry.id) && !copies.has(&entry.path));
    let mut all = Vec::new();
    for entry in originals {
        let sources = sources(code, entry);
        let property = |key: &str| entry.properties.get(key).map(str::to_owned);
        // A record that names its sources wants to be kept in step with them.
        if !sources.is_empty() || !is_record(&entry.path) && !rules.is_record(&property) {
            all.push(Candidate { entry: Arc::clone(entry), sources, includes: Vec::new() });
        }
    }
    add_includes(wiki, code, &mut all)?;
    if all.len() > 2 * MOST_PAGES {
        let (total, found) = (all.len(), search(wiki, &all, change)?);
        all.retain(|one| {
            found.contains(&one.entry.id) || !one.sources.is_empty() || !one.includes.is_empty()
        });
        notice.add(format!(
            "Of {total} pages, the {} that share most with the change were compared.",
            all.len()
        ));
    }
    all.sort_unstable_by(|a, b| a.entry.id.cmp(&b.entry.id));
    Ok(all)
}

fn search(wiki: &Wiki, among: &[Candidate], change: &Change<'_>) -> Result<HashSet<PageId>> {
    let ids: HashSet<&PageId> = among.iter().map(|one| &one.entry.id).collect();
    let mut found = HashSet::default();
    for words in change.searches().iter().filter(|words| !words.is_empty()) {
        let is_wanted = |entry: &IndexedPage| ids.contains(&entry.id);
        let (ranking, _) = wiki.pages().rank(
            &Query::parse(words, &[]),
            MOST_PAGES,
            Space::TOP,
            Some(is_wanted),
        )?;
        found.extend(ranking.hits.into_iter().map(|hit| hit.entry.id.clone()));
    }
    Ok(found)
}

fn sources(code: &CodeChange<'_>, page: &IndexedPage) -> Vec<Reason> {
    let changed = |source: &String| {
        let (file, kind) =
            code.touched.iter().find(|(file, _)| paths::inside(source, file).is_some())?;
        Some(Reason::new(source, file, *kind))
    };
    code.project.files_among(&page.sources).iter().filter_map(changed).collect()
}

fn add_includes(wiki: &Wiki, code: &CodeChange<'_>, candidates: &mut [Candidate]) -> Result<()> {
    let pages = wiki.catalog()?.pages()?;
    let graph = CatalogGraph::new(&pages, wiki.files());
    let changed = |path: &String| {
        let path = code.project.path_from_wiki(path)?;
        code.touched.binary_search_by(|(file, _)| file.cmp(&path)).ok().map(|at| &code.touched[at])
    };
    for Candidate { entry, includes, .. } in candidates {
        // Most links name no changed file, which shows without following them.
        let links = entry.links.iter().filter(|link| link.style.is_include());
        for link in
            links.filter(|link| link.parsed.files.iter().any(|path| changed(path).is_some()))
        {
            let file = match graph.follow(entry, &link.parsed) {
                Resolution::File { path, .. } => changed(&path),
                Resolution::Missing => link.parsed.files.iter().find_map(changed),
                Resolution::Page { .. } => None,
            };
            includes.extend(file.map(|(file, kind)| {
                (link.section.clone(), Reason::new(paths::name(file), file, *kind))
            }));
        }
    }
    Ok(())
}
