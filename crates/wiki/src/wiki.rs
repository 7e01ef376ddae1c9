//! A store as one caller sees it, and how that caller's names become pages.

use std::sync::Arc;

use serde_json::json;
use wikismith_index::Entry;

use crate::store::unsupported;
use crate::{Access, Error, ErrorKind, Page, PageId, PageRef, Result, RevisionId, Store};

/// Every operation goes through here, so that no tool can pass by [`Access`]. Cheap to make.
#[derive(Clone)]
pub struct Wiki {
    pub name: String,
    pub store: Arc<dyn Store>,
    pub access: Access,
    /// The caller's reply budget. It cannot have read a larger text in one piece.
    pub reply_bytes: usize,
}

impl Wiki {
    pub fn sees(&self, page_id: &str) -> bool {
        self.access.sees(&self.name, page_id)
    }

    /// The page with this id or title.
    pub fn get(&self, name: &str) -> Result<Page> {
        self.read(&self.locate(name)?)
    }

    /// The page as it was, even if it has been deleted since.
    pub fn get_revision(&self, name: &str, revision: &str) -> Result<Page> {
        let id = self.locate_with_deleted(name)?;
        let old = self.store.read_revision(&id, &RevisionId::new(revision.trim()))?;
        Ok(Page { id, ..old })
    }

    /// The pages in `space` and below it, by id.
    pub fn list(&self, space: &str, deleted: bool) -> Result<Vec<PageRef>> {
        let space = self.space(space)?;
        self.store.refresh()?;
        let mut pages =
            if deleted { self.store.list_deleted(space) } else { self.store.list(space) }?;
        pages.retain(|page| self.sees(page.id.as_str()));
        pages.sort_unstable_by(|a, b| a.id.cmp(&b.id));
        Ok(pages)
    }

    /// The other pages that link to this one, by id. Empty where the store has no catalog.
    pub fn backlinks(&self, id: &PageId) -> Result<Vec<PageId>> {
        let mut pages = self.all_backlinks(id)?;
        pages.retain(|page| self.sees(page.as_str()));
        Ok(pages)
    }

    pub(crate) fn all_backlinks(&self, id: &PageId) -> Result<Vec<PageId>> {
        if !self.store.capabilities().catalog {
            return Ok(Vec::new());
        }
        let index = self.store.catalog()?.index();
        let Some(page) = index.get(id.as_str()) else { return Ok(Vec::new()) };
        let mut asking: Vec<_> = page.keys.iter().flat_map(|&key| index.asking_for(key)).collect();
        asking.sort_unstable_by_key(|entry| &entry.id);
        asking.dedup_by_key(|entry| &entry.id);
        let links_here = |entry: &Entry| {
            entry.links.iter().any(|link| {
                index.resolve(&link.keys).is_some_and(|(_, target)| target.id == page.id)
            })
        };
        let linking = asking.into_iter().filter(|entry| entry.id != page.id && links_here(entry));
        Ok(linking.map(|entry| PageId::new(&entry.id)).collect())
    }

    /// Starts an operation on an existing page.
    pub fn locate(&self, name: &str) -> Result<PageId> {
        self.store.refresh()?;
        self.find(name)?.ok_or_else(|| self.not_found(name))
    }

    /// Starts an operation on a page that may have been deleted. Its id wins over another's title.
    pub fn locate_with_deleted(&self, name: &str) -> Result<PageId> {
        self.store.refresh()?;
        let keeps_deleted = self.store.capabilities().keeps_deleted;
        let found = self.find(name);
        let spelled = self.store.id(name).ok().filter(|id| match &found {
            Ok(None) => true,
            Ok(Some(other)) => other != id && id.as_str() == name,
            Err(_) => id.as_str() == name,
        });
        if let Some(id) = spelled.filter(|id| keeps_deleted && self.sees(id.as_str()))
            && !self.store.history(&id, 0, 1)?.is_empty()
        {
            return Ok(id);
        }
        if let Some(id) = found? {
            return Ok(id);
        }
        if keeps_deleted {
            let title = name.trim().to_lowercase();
            let mut deleted = self.store.list_deleted("")?;
            deleted
                .retain(|page| page.title.to_lowercase() == title && self.sees(page.id.as_str()));
            if let Some(id) = self.only(name, deleted.into_iter().map(|page| page.id).collect())? {
                return Ok(id);
            }
        }
        Err(self.not_found(name))
    }

    /// Pages out of scope are as if they were not there.
    pub fn find(&self, name: &str) -> Result<Option<PageId>> {
        if name.trim().is_empty() {
            return Err(Error::invalid("The page's name is empty", "Give a page's id or title."));
        }
        let mut pages = self.store.find(name)?;
        pages.retain(|id| self.sees(id.as_str()));
        self.only(name, pages)
    }

    pub(crate) fn read(&self, id: &PageId) -> Result<Page> {
        self.access.check_read(&self.name, id.as_str())?;
        self.store.read(id)?.ok_or_else(|| self.not_found(id.as_str()))
    }

    /// Out of scope the answer is the same whether or not the page exists.
    pub fn not_found(&self, name: &str) -> Error {
        if let Some(refusal) = self
            .store
            .id(name)
            .ok()
            .and_then(|id| self.access.check_read(&self.name, id.as_str()).err())
        {
            return refusal;
        }
        let message = format!(
            "Page not found: the wiki {:?} has no page with the id or title {name:?}",
            self.name
        );
        let error = Error::new(
            ErrorKind::NotFound,
            message,
            "Search or list the wiki, and use a name from the reply.",
        );
        match self.similar_pages(name) {
            Ok(similar) if !similar.is_empty() => error.with("similar_pages", json!(similar)),
            // The advice is optional, and its failure would hide the real answer.
            _ => error,
        }
    }

    pub(crate) fn space<'a>(&self, space: &'a str) -> Result<&'a str> {
        let space = space.trim().trim_end_matches('/');
        if space.is_empty() || self.store.capabilities().spaces {
            Ok(space)
        } else {
            let hint = "Leave `space` out.".to_owned();
            Err(Error { hint, ..unsupported("hold pages in spaces") })
        }
    }

    fn only(&self, name: &str, mut pages: Vec<PageId>) -> Result<Option<PageId>> {
        if pages.len() < 2 {
            return Ok(pages.pop());
        }
        pages.sort_unstable();
        let names: Vec<String> = pages.iter().map(|id| self.store.exact_name(id)).collect();
        let message = format!("{name:?} names {} pages", pages.len());
        Err(Error::new(ErrorKind::Ambiguous, message, "Use one of the ids in `candidates`.")
            .with("candidates", json!(names)))
    }
}

/// For stores whose ids are paths.
pub fn is_in_space(id: &str, space: &str) -> bool {
    space.is_empty() || id.strip_prefix(space).is_some_and(|rest| rest.starts_with('/'))
}

impl From<&Entry> for PageRef {
    fn from(entry: &Entry) -> Self {
        Self { id: PageId::new(&entry.id), title: entry.title.clone() }
    }
}
