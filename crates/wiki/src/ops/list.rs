//! Listing pages.

use std::sync::Arc;

use crate::entry::Entry;
use crate::error::Result;
use crate::names::{PageId, Space};
use crate::page::PageRef;
use crate::store::{FileState, Provider};
use crate::wiki::Wiki;

impl Wiki {
    /// The pages in `space` and below it, by id.
    pub fn list(&self, space: &Space, deleted: bool) -> Result<Vec<PageRef>> {
        self.check_has_spaces(space)?;
        self.backend.names.check_space(space)?;
        let store = &self.backend.store;
        store.refresh()?;
        let mut pages = match self.capabilities().list {
            _ if deleted => store.list_deleted(space)?,
            Provider::Catalog => self.entries(space)?.iter().map(|entry| entry.to_ref()).collect(),
            Provider::Store | Provider::Nobody => store.list(space)?,
        };
        pages.retain(|page| self.sees(&page.id));
        pages.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        Ok(pages)
    }

    /// What the catalog has of the pages in `space`, in no order.
    pub fn entries(&self, space: &Space) -> Result<Vec<Arc<Entry>>> {
        let pages = self.backend.catalog()?.pages()?;
        let is_wanted = |entry: &&Arc<Entry>| space.contains(&entry.id) && self.sees(&entry.id);
        Ok(pages.entries().filter(is_wanted).cloned().collect())
    }

    /// Every page's id, in no order. It reads no page and no index, so a hook can afford it.
    pub fn page_ids(&self) -> Result<Vec<PageId>> {
        let mut ids = self.backend.catalog()?.feed().ids()?;
        ids.retain(|id| self.sees(id));
        Ok(ids)
    }

    /// `None` for a page that is out of scope, missing, or no file.
    pub fn file_state(&self, id: &PageId) -> Option<FileState> {
        self.backend.catalog().ok().filter(|_| self.sees(id))?.feed().file_state(id)
    }
}
