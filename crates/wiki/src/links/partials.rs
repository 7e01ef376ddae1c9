//! Pages that readers see only as a part of others. Their text is put in before links are read, so
//! those start at the page that includes them.

use foldhash::{HashMap, HashSet};
use wikismith_markup::{Directive, LinkStyle};

use super::graph::{CatalogGraph, Graph, Resolution};
use super::rules::LinkRules;
use crate::indexed_page::LinkRef;
use crate::{IndexedPage, PageId, TargetKind};

/// For each such page, the first by id that includes it.
pub(crate) struct Partials<'a>(HashMap<&'a PageId, &'a IndexedPage>);

/// The listing and the pages that it names.
pub(crate) fn listed_by<'a>(graph: &'a dyn Graph, listing: &'a IndexedPage) -> HashSet<&'a PageId> {
    let pages = listing.links.iter().filter_map(|link| match graph.follow(listing, &link.parsed) {
        Resolution::Page { entry, .. } => Some(&entry.id),
        _ => None,
    });
    pages.chain([&listing.id]).collect()
}

fn is_shown(graph: &dyn Graph, listed: Option<&HashSet<&PageId>>, page: &IndexedPage) -> bool {
    graph.is_built(page) && listed.is_none_or(|listed| listed.contains(&page.id))
}

impl<'a> Partials<'a> {
    /// Those that one of these pages includes.
    pub fn among(
        graph: &'a dyn Graph,
        listed: Option<&HashSet<&PageId>>,
        pages: impl Iterator<Item = &'a IndexedPage>,
    ) -> Self {
        let mut readers = HashMap::default();
        // An imported page is compiled by itself.
        let is_pasted = |link: &&LinkRef| {
            link.brings_text() && link.style != LinkStyle::Include(Directive::Import)
        };
        for page in pages {
            for link in page.links.iter().filter(is_pasted) {
                if let Resolution::Page { entry, .. } = graph.follow(page, &link.parsed)
                    && !is_shown(graph, listed, entry)
                    && is_shown(graph, listed, page)
                {
                    let first: &mut &IndexedPage = readers.entry(&entry.id).or_insert(page);
                    *first = std::cmp::min_by_key(*first, page, |one| &one.id);
                }
            }
        }
        Self(readers)
    }

    pub fn in_catalog(rules: &dyn LinkRules, graph: &'a CatalogGraph<'a>) -> Self {
        let listing = rules.listing().and_then(|id| graph.pages.get(&id));
        let listed = listing.map(|listing| listed_by(graph, listing));
        let hidden = graph.pages.entries().filter(|page| !is_shown(graph, listed.as_ref(), page));
        let asking =
            hidden.flat_map(|page| &page.keys).flat_map(|key| graph.pages.asking_for(*key));
        Self::among(graph, listed.as_ref(), asking.map(|page| &**page))
    }

    pub fn ids(&self) -> impl Iterator<Item = &'a PageId> {
        self.0.keys().copied()
    }

    pub fn reader_of(&self, page: &PageId) -> Option<&'a IndexedPage> {
        self.0.get(page).copied()
    }

    /// `page` with its links as they are read, if it is one of these.
    pub fn as_read(&self, rules: &dyn LinkRules, page: &IndexedPage) -> Option<IndexedPage> {
        let reader = self.reader_of(&page.id)?;
        let read_there = |link: &LinkRef| {
            let stays = link.style.is_include() || link.parsed.kind == TargetKind::OwnPage;
            let parsed = rules.parse_link(reader.node(), &link.to_link()).filter(|_| !stays);
            let parsed = parsed.map_or_else(|| link.parsed.clone(), |parsed| parsed.into_hashed());
            LinkRef { parsed, ..link.clone() }
        };
        let links: Vec<LinkRef> = page.links.iter().map(read_there).collect();
        Some(IndexedPage { links: links.into(), ..page.clone() })
    }
}
