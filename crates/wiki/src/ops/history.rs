//! A page's past, also after it was deleted.

use crate::error::Result;
use crate::names::{PageId, RevisionId, Space};
use crate::page::{Page, Revision};
use crate::store::Provider;
use crate::wiki::Wiki;

impl Wiki {
    /// Up to `limit` revisions after the newest `skip`, newest first.
    pub fn history(
        &self,
        name: &str,
        skip: usize,
        limit: usize,
    ) -> Result<(PageId, Vec<Revision>)> {
        let id = self.locate_with_deleted(name)?;
        let revisions = self.revisions(&id, skip, limit)?;
        Ok((id, revisions))
    }

    /// The same for a page that has been found already.
    pub fn revisions(&self, id: &PageId, skip: usize, limit: usize) -> Result<Vec<Revision>> {
        self.backend.store.revisions(self.permissions.to_read(id)?.id(), skip, limit)
    }

    /// The page as it was, even if it has been deleted since.
    pub fn get_revision(&self, name: &str, revision: &str) -> Result<Page> {
        self.revision_of(&self.locate_with_deleted(name)?, &RevisionId::new(revision))
    }

    /// The same for a page that has been found already.
    pub fn revision_of(&self, id: &PageId, revision: &RevisionId) -> Result<Page> {
        let old = self.backend.store.read_revision(self.permissions.to_read(id)?.id(), revision)?;
        Ok(Page { id: id.clone(), ..old })
    }

    /// Starts an operation on a page that may have been deleted. Its id wins over another's title.
    pub(crate) fn locate_with_deleted(&self, name: &str) -> Result<PageId> {
        if !self.capabilities().keeps_deleted {
            return self.locate(name);
        }
        let store = &self.backend.store;
        store.refresh()?;
        let found = self.find(name);
        let may_be_deleted = |id: &PageId| match &found {
            Ok(None) => true,
            Ok(Some(other)) => other != id && id.as_str() == name,
            Err(_) => id.as_str() == name,
        };
        let spelled = self.backend.names.parse_id(name).ok();
        if let Some(id) = spelled.filter(|id| may_be_deleted(id) && self.sees(id))
            && !store.revisions(&id, 0, 1)?.is_empty()
        {
            return Ok(id);
        }
        if let Some(id) = found? {
            return Ok(id);
        }
        // A wiki that we do not hold whole may have too many deleted pages to look through.
        if self.capabilities().search != Provider::Catalog {
            return Err(self.not_found(name));
        }
        let title = name.trim().to_lowercase();
        let mut deleted = store.list_deleted(Space::TOP)?;
        deleted.retain(|page| page.title.to_lowercase() == title && self.sees(&page.id));
        let titled = self.the_only(name, deleted.into_iter().map(|page| page.id).collect())?;
        titled.ok_or_else(|| self.not_found(name))
    }
}
