//! A page's id is its full title. Each wiki has its own rules for spelling one, so it is asked.

use wikismith_wiki::{Lookup, Names, PageId, Result, Space};

use crate::store::MediaWikiStore;

impl Names for MediaWikiStore {
    fn parse_id(&self, name: &str) -> Result<PageId> {
        Ok(PageId::new(self.client.about(name, &[])?.title)?)
    }

    fn find(&self, name: &str) -> Result<Lookup> {
        Ok(self
            .client
            .page(name)?
            .map_or(Lookup::Ids(Vec::new()), |page| Lookup::Page(page.into())))
    }

    /// A namespace in the title wins over `space`.
    fn id_for_title(&self, title: &str, space: &Space) -> Result<PageId> {
        let site = self.client.site()?;
        match site.namespaces_in(space)?[..] {
            [namespace] if site.prefix_of(title).is_none() => {
                self.parse_id(&format!("{}:{title}", namespace.name))
            }
            _ => self.parse_id(title),
        }
    }

    fn space_of(&self, id: &PageId) -> Result<Space> {
        self.client.site()?.space_of(id)
    }

    fn is_in(&self, space: &Space, id: &PageId) -> bool {
        space.is_top() || self.client.site().is_ok_and(|site| site.is_in(space, id))
    }

    fn check_space(&self, space: &Space) -> Result<()> {
        self.client.site()?.namespaces_in(space).map(drop)
    }
}
