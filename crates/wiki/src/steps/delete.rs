//! Deleting a page.

use wikismith_markup::LinkRole;

use crate::indexed_page::LinkRef;
use crate::links::graph::{CatalogGraph, Graph, Resolution};
use crate::{Draft, ExpectedVersion, IndexedPage, PageId, Result};

/// Returns the pages whose links will lead nowhere.
pub fn delete(
    draft: &mut Draft<'_>,
    name: &str,
    expected: Option<&ExpectedVersion>,
) -> Result<Vec<PageId>> {
    let page = draft.open_to_remove(name)?;
    draft.check_page(&page, expected)?;
    draft.delete(&page.id);
    draft.describe("delete", Some(&page.id), format!("Delete {}", page.id));
    if page.facts.is_translation {
        return Ok(Vec::new());
    }
    let mut sources = draft.wiki.links().sources(&page.id)?;
    if let Ok(catalog) = draft.wiki.catalog() {
        // Its entry in a listing goes with it.
        let (listing, pages) = (catalog.rules().listing(), catalog.pages()?);
        let graph = CatalogGraph::new(&pages, draft.wiki.files());
        let only_lists_it = |source: &IndexedPage| {
            let leads_to_it = |link: &&LinkRef| matches!(graph.follow(source, &link.parsed), Resolution::Page { entry, .. } if entry.id == page.id);
            let mut links = source.links.iter().filter(leads_to_it).peekable();
            links.peek().is_some() && links.all(|link| link.role == LinkRole::Entry)
        };
        sources.retain(|id| {
            Some(id) != listing.as_ref()
                && !pages.get(id).is_some_and(|source| only_lists_it(source))
        });
    }
    Ok(sources)
}
