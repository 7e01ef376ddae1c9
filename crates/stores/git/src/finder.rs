//! How a caller's names become the pages of a mirror.

use std::sync::Arc;

use wikismith_wiki::{Catalog, Lookup, Names, PageId, Result, Space};

use crate::mirror::Mirror;

pub(crate) struct Finder {
    pub mirror: Arc<Mirror>,
    pub catalog: Arc<Catalog>,
}

impl Names for Finder {
    fn parse_id(&self, name: &str) -> Result<PageId> {
        let tree = self.mirror.tree();
        let id = tree.naming.parse_id(name)?;
        Ok(if tree.get(&id).is_some() { id } else { tree.in_any_case(&id).unwrap_or(id) })
    }

    fn find(&self, name: &str) -> Result<Lookup> {
        let tree = self.mirror.tree();
        let found = tree.find(name);
        if !found.is_empty() || !tree.naming.has_titles_in_text() {
            return Ok(Lookup::Ids(found));
        }
        let pages = self.catalog.pages()?;
        let titled = pages.entries().filter(|page| page.title == name.trim());
        Ok(Lookup::Ids(titled.map(|page| page.id.clone()).collect()))
    }

    fn id_for_title(&self, title: &str, space: &Space) -> Result<PageId> {
        let tree = self.mirror.tree();
        let id = tree.naming.id_for_title(title, space)?;
        Ok(tree.in_any_case(&id).unwrap_or(id))
    }
}
