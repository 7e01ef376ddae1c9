//! A wiki as one caller sees it, and how that caller's names become pages.

use std::any::Any;
use std::sync::Arc;

use rayon::prelude::*;

use crate::backend::Backend;
use crate::conventions::Conventions;
use crate::detail::Detail;
use crate::error::{Error, ErrorKind, Result};
use crate::names::{FilePath, PageId, Space, WikiName};
use crate::page::{Page, PageRef};
use crate::permissions::{Caller, Permissions};
use crate::store::{Capabilities, Provider};

/// The only way to a [`Backend`], so that no caller can pass by its permissions. Cheap to make.
#[derive(Clone)]
pub struct Wiki {
    pub(crate) backend: Arc<Backend>,
    pub(crate) permissions: Permissions,
    pub(crate) caller: Caller,
}

impl Wiki {
    pub fn new(name: WikiName, backend: Arc<Backend>, caller: Caller) -> Self {
        backend.catalog().iter().for_each(|catalog| catalog.feed().expire());
        Self { backend, permissions: Permissions::new(name, caller.access.clone()), caller }
    }

    pub fn name(&self) -> &WikiName {
        self.permissions.wiki()
    }

    pub fn permissions(&self) -> &Permissions {
        &self.permissions
    }

    pub fn capabilities(&self) -> Capabilities {
        self.backend.capabilities()
    }

    /// The wiki's top, if it is a folder on this machine. It is for naming files to a person.
    pub fn folder(&self) -> Option<std::path::PathBuf> {
        self.backend.store.folder().map(ToOwned::to_owned)
    }

    /// The wiki's conventions, for the tools that belong to them.
    pub fn conventions<C: Conventions>(&self) -> Option<Arc<C>> {
        let conventions: Arc<dyn Any + Send + Sync> = self.backend.conventions.clone();
        conventions.downcast().ok()
    }

    pub fn sees(&self, page: &PageId) -> bool {
        self.permissions.sees(page)
    }

    /// The same for an id or a file's path that is about to be named in a reply.
    pub(crate) fn sees_name(&self, name: &str) -> bool {
        PageId::new(name).is_ok_and(|id| self.sees(&id))
    }

    /// The page with this id or title.
    pub fn get(&self, name: &str) -> Result<Page> {
        self.read(&self.locate(name)?)
    }

    /// Starts an operation on an existing page.
    pub fn locate(&self, name: &str) -> Result<PageId> {
        self.backend.store.refresh()?;
        self.find(name)?.ok_or_else(|| self.not_found(name))
    }

    /// Pages out of scope are as if they were not there.
    pub fn find(&self, name: &str) -> Result<Option<PageId>> {
        if name.trim().is_empty() {
            return Err(Error::invalid("The page's name is empty", "Give a page's id or title."));
        }
        let mut pages = self.backend.names.find(name)?;
        pages.retain(|id| self.sees(id));
        if pages.is_empty() && self.capabilities().backlinks == Provider::Catalog {
            if let Some(inner) = page_in_link(name) {
                return self.find(inner);
            }
            pages = self.backend.catalog()?.pages()?.with_alias(name);
            pages.retain(|id| self.sees(id));
        }
        self.the_only(name, pages)
    }

    /// `None` if there is no such page.
    pub fn read_if_there(&self, id: &PageId) -> Result<Option<Page>> {
        self.backend.store.read(self.permissions.to_read(id)?.id())
    }

    pub fn read(&self, id: &PageId) -> Result<Page> {
        self.read_if_there(id)?.ok_or_else(|| self.not_found(id.as_str()))
    }

    /// The bytes of a file that is no page. `None` if there is none.
    pub fn read_file(&self, path: &FilePath) -> Result<Option<Vec<u8>>> {
        self.permissions.to_read(path.as_id())?;
        self.backend.store.read_file(path)
    }

    /// What `read` makes of each item, on all cores where the pages are files. A read that waits for
    /// a server must not hold a shared thread.
    pub(crate) fn read_each<T: Send, U: Send>(
        &self,
        items: Vec<T>,
        read: impl Fn(T) -> U + Send + Sync,
    ) -> Vec<U> {
        if self.backend.store.folder().is_some() {
            items.into_par_iter().map(read).collect()
        } else {
            items.into_iter().map(read).collect()
        }
    }

    /// Starts an operation that reads several pages. It sees no half of a change.
    pub fn read_together<T>(&self, mut read: impl FnMut() -> Result<T>) -> Result<T> {
        self.backend.store.refresh()?;
        let mut answer = None;
        self.backend.store.read_together(&mut || answer = Some(read()))?;
        answer.unwrap_or_else(read)
    }

    /// Out of scope, the answer is the same whether or not the page exists.
    pub(crate) fn not_found(&self, name: &str) -> Error {
        let spelled = self.backend.names.parse_id(name).ok();
        if let Some(refusal) = spelled.and_then(|id| self.permissions.to_read(&id).err()) {
            return refusal;
        }
        let message = format!(
            "Page not found: the wiki {:?} has no page with the id or title {name:?}",
            self.name().as_str()
        );
        let hint = "Search or list the wiki, and use a name from the reply.";
        let error = Error::new(ErrorKind::NotFound, message, hint);
        match self.similar_pages(name) {
            Ok(similar) if !similar.is_empty() => error.with(Detail::SimilarPages(similar)),
            // The advice is optional, and its failure would hide the real answer.
            _ => error,
        }
    }

    /// Pages whose titles are close to `title`. Empty where we keep no index of the wiki.
    pub(crate) fn similar_pages(&self, title: &str) -> Result<Vec<PageRef>> {
        if self.capabilities().search != Provider::Catalog {
            return Ok(Vec::new());
        }
        Ok(self.backend.catalog()?.pages()?.titled_like(title, |entry| self.sees(&entry.id)))
    }

    /// Deleting or moving by a link's name would take the page away, and leave the link.
    pub(crate) fn check_is_no_link(&self, name: &str, id: &PageId) -> Result<()> {
        if !self.backend.names.is_link(name) {
            return Ok(());
        }
        let message = format!("{name:?} is only a symbolic link to the page {:?}", id.as_str());
        let hint = "Name that page to change it, or remove the link with the system's own tools.";
        Err(Error::new(ErrorKind::UnsafeEdit, message, hint))
    }

    pub(crate) fn check_has_spaces(&self, space: &Space) -> Result<()> {
        if space.is_top() || self.capabilities().spaces {
            return Ok(());
        }
        Err(Error::unsupported("hold pages in spaces").with_hint("Leave `space` out."))
    }

    /// The one page that `name` means, if there is any. Several are `ambiguous`.
    pub(crate) fn the_only(&self, name: &str, mut pages: Vec<PageId>) -> Result<Option<PageId>> {
        if pages.len() < 2 {
            return Ok(pages.pop());
        }
        pages.sort_unstable();
        let names = pages.iter().map(|id| self.backend.names.exact_name(id)).collect();
        let message = format!("{name:?} names {} pages", pages.len());
        let error =
            Error::new(ErrorKind::Ambiguous, message, "Use one of the ids in `candidates`.");
        Err(error.with(Detail::Candidates(names)))
    }
}

/// The page's name in `[[Page|label]]` or `Page#anchor`, which people copy from links.
fn page_in_link(name: &str) -> Option<&str> {
    let bracketed = name.trim().strip_prefix("[[").and_then(|rest| rest.strip_suffix("]]"));
    let inner = match bracketed {
        Some(inside) => inside.split('|').next()?,
        None => {
            name.split_once('#')
                .filter(|(_, anchor)| anchor.starts_with(|c: char| c != ' ' && c != '#'))?
                .0
        }
    };
    Some(inner).filter(|inner| !inner.trim().is_empty())
}
