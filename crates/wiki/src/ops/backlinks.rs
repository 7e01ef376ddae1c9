//! Following links, forward and back.

use wikismith_markup::Link;

use crate::conventions::FollowLinks;
use crate::entry::LinkKey;
use crate::error::Result;
use crate::names::PageId;
use crate::store::Provider;
use crate::wiki::Wiki;

impl Wiki {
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
        let pages = catalog.pages()?;
        let target = |link| {
            let keys = LinkKey::all(&catalog.rules().link_keys(from, link));
            pages.resolve(&keys).map(|(_, page)| page.id.clone())
        };
        Ok(links.iter().map(target).collect())
    }
}
