//! Following links, forward and back.

use serde::Serialize;
use wikismith_markup::Link;

use crate::conventions::FollowLinks;
use crate::error::{Error, Result};
use crate::links::namesakes::Namesakes;
use crate::links::target::LinkKey;
use crate::names::PageId;
use crate::store::Provider;
use crate::wiki::Wiki;

/// One link to a page. Where the wiki itself finds them, it does not tell their places.
#[derive(Debug, Clone, Serialize)]
pub struct Backlink {
    pub page_id: PageId,
    pub section: Option<String>,
    pub line: Option<usize>,
}

impl Wiki {
    /// The links to this page from others, by their pages' ids and then by line.
    pub fn backlink_places(&self, id: &PageId) -> Result<Vec<Backlink>> {
        if self.capabilities().backlinks == Provider::Nobody {
            return Err(Error::unsupported("find the links to a page"));
        }
        let sources = self.backlinks(id)?;
        if self.capabilities().backlinks == Provider::Store {
            return Ok(sources
                .into_iter()
                .map(|page_id| Backlink { page_id, section: None, line: None })
                .collect());
        }
        let (pages, mut places) = (self.backend.catalog()?.pages()?, Vec::new());
        let namesakes = Namesakes::of(&pages);
        for source in sources.iter().filter_map(|source| pages.get(source)) {
            let leads_here = |keys| namesakes.resolve(keys).is_some_and(|target| target.id == *id);
            places.extend(source.links.iter().filter(|link| leads_here(&link.parsed.keys)).map(
                |link| Backlink {
                    page_id: source.id.clone(),
                    section: Some(link.section.clone()),
                    line: Some(link.line),
                },
            ));
        }
        Ok(places)
    }

    /// The other pages that link to this one, by id. Empty where nobody can tell.
    pub fn backlinks(&self, id: &PageId) -> Result<Vec<PageId>> {
        let mut pages = match self.capabilities().backlinks {
            Provider::Nobody => Vec::new(),
            Provider::Catalog => self.backend.catalog()?.pages()?.backlinks(id),
            Provider::Store => self.backend.store.backlinks(self.permissions.to_read(id)?.id())?,
        };
        pages.retain(|page| self.sees(page));
        pages.sort_unstable();
        Ok(pages)
    }
}

impl FollowLinks for Wiki {
    fn targets(&self, from: &PageId, links: &[Link]) -> Result<Vec<Option<PageId>>> {
        let catalog = self.backend.catalog()?;
        let (from, pages) = (catalog.entry_for(from, None, ""), catalog.pages()?);
        let namesakes = Namesakes::of(&pages);
        let target = |link| {
            let keys = LinkKey::all(&catalog.rules().parse_link(from.node(), link)?.keys);
            namesakes.resolve(&keys).map(|page| page.id.clone()).filter(|id| self.sees(id))
        };
        Ok(links.iter().map(target).collect())
    }
}
