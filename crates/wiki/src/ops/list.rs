//! Listing pages.

use std::sync::Arc;

use crate::error::{Error, Result};
use crate::indexed_page::IndexedPage;
use crate::names::{PageId, Space};
use crate::page::PageRef;
use crate::selection::{Order, Selection};
use crate::store::{FileState, Provider};
use crate::wiki::Wiki;

#[derive(Debug, Clone)]
pub struct Listing {
    pub pages: Vec<PageRef>,
    pub notice: Option<String>,
}

impl Wiki {
    /// The pages of [`Wiki::list`] that `selection` takes, in its order.
    pub fn list_selected(
        &self,
        space: &Space,
        deleted: bool,
        selection: &Selection,
    ) -> Result<Listing> {
        if selection.needs_only_names() {
            let mut pages = self.list(space, deleted)?;
            if selection.order == Some(Order::Title) {
                pages.sort_by_cached_key(|page| page.title.to_lowercase());
            }
            let notice =
                space.emptiness().filter(|_| pages.is_empty() && (!deleted || self.lacks(space)));
            return Ok(Listing { pages, notice });
        } else if deleted {
            let message = "Deleted pages cannot be chosen or sorted by what they held";
            return Err(Error::invalid(message, "Leave out `where`, `updated_since` and `sort`."));
        }
        self.check_can_select()?;
        self.start_listing(space)?;
        let mut pages = self.entries(space)?;
        let notice = if pages.is_empty() {
            space.emptiness()
        } else {
            self.undated_notice(selection, pages.iter())
        };
        pages.retain(|page| self.selects(selection, page));
        for order in [Order::Id].into_iter().chain(selection.order) {
            self.sort(&mut pages, order, |page| page);
        }
        Ok(Listing { pages: pages.iter().map(|page| page.to_ref()).collect(), notice })
    }

    fn start_listing(&self, space: &Space) -> Result<()> {
        self.check_has_spaces(space)?;
        self.backend.names.check_space(space)?;
        self.backend.store.refresh()
    }

    /// The pages in `space` and below it, by id.
    pub fn list(&self, space: &Space, deleted: bool) -> Result<Vec<PageRef>> {
        self.start_listing(space)?;
        let store = &self.backend.store;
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
    pub fn entries(&self, space: &Space) -> Result<Vec<Arc<IndexedPage>>> {
        let (catalog, mut entries) = (self.backend.catalog()?, None);
        let is_wanted =
            |entry: &&Arc<IndexedPage>| space.contains(&entry.id) && self.sees(&entry.id);
        let read = || Ok(catalog.pages()?.entries().filter(is_wanted).cloned().collect());
        self.backend.store.read_together(&mut || entries = Some(read()))?;
        entries.unwrap_or_else(read)
    }

    /// Whether `space` is known to have no page that the caller may see, as a misspelt one has not.
    pub(crate) fn lacks(&self, space: &Space) -> bool {
        !space.is_top() && self.list(space, false).is_ok_and(|pages| pages.is_empty())
    }

    /// Every page's id, in no order. It reads no page and no index, so a hook can afford it.
    pub fn page_ids(&self) -> Result<Vec<PageId>> {
        let mut ids = self.backend.catalog()?.feed().ids()?;
        ids.retain(|id| self.sees(id));
        Ok(ids)
    }

    /// Whether the caller sees the whole wiki, and it is known to have no page. Every search that
    /// finds nothing asks this, so the folder is listed only where the catalog had no page either.
    pub fn is_known_to_be_empty(&self) -> bool {
        let counted = self.backend.catalog().ok().and_then(|catalog| catalog.last_count());
        self.permissions.sees_all()
            && counted.is_none_or(|count| count == 0)
            && self.page_ids().is_ok_and(|ids| ids.is_empty())
    }

    /// `None` for a page that is out of scope, missing, or no file.
    pub fn file_state(&self, id: &PageId) -> Option<FileState> {
        self.backend.catalog().ok().filter(|_| self.sees(id))?.feed().file_state(id)
    }
}
