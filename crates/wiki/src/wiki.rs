//! One wiki as one call sees it.
//!
//! [`Wiki::open`] is the one place where the wiki's present state is taken in. This module and its
//! parts are the one place that hides what is out of the caller's scope. What they hand out may be
//! shown, except by `store`, `catalog`, `files` and `folder_move`, which this crate keeps to itself.

pub(crate) mod code_change;
mod commits;
pub(crate) mod dates;
pub(crate) mod history;
pub(crate) mod landings;
pub(crate) mod links;
mod lookup;
pub(crate) mod pages;
pub(crate) mod project;
pub(crate) mod sources;

use std::sync::{Arc, OnceLock};

use crate::links::files::Files;
use crate::turns::Turn;
use crate::workers::Workers;
use crate::{
    Backend, Caller, Capabilities, Catalog, Conventions, Deadline, FilePath, Names, Notice, Page,
    PageId, Permissions, Result, Store, WikiName,
};

/// The only way to a [`Backend`], so that no caller can pass by its permissions.
pub struct Wiki {
    backend: Arc<Backend>,
    permissions: Permissions,
    pub(crate) caller: Caller,
    /// What the caller should know of the state in which the wiki was found.
    pub notice: Notice,
    outside_files: OnceLock<Vec<String>>,
}

impl Wiki {
    /// Starts a call, which then sees all that was saved before it began.
    pub fn open(name: WikiName, backend: Arc<Backend>, caller: Caller) -> Result<Self> {
        let notice = backend.store.refresh(caller.started)?;
        let mut permissions = Permissions::new(name, caller.access.clone());
        if permissions.has_neighbours() && backend.store.folder().is_some() {
            let linked = backend.catalog()?.symlinks()?.into_iter().filter_map(|link| link.page);
            linked.for_each(|(id, file)| permissions.judge_by_file(&id, &file));
        }
        Ok(Self { backend, permissions, caller, notice, outside_files: OnceLock::new() })
    }

    /// Whether its builder's settings have changed, so that its backend has to be opened again.
    pub fn is_outdated(&self) -> bool {
        self.backend.check_settings();
        self.backend.is_outdated()
    }

    pub fn name(&self) -> &WikiName {
        self.permissions.wiki()
    }

    pub fn permissions(&self) -> &Permissions {
        &self.permissions
    }

    pub fn capabilities(&self) -> Capabilities {
        self.backend.store.capabilities()
    }

    /// The wiki's top, if it is a folder on this machine. It is for naming files to a person.
    pub fn folder(&self) -> Option<std::path::PathBuf> {
        self.backend.store.folder().map(ToOwned::to_owned)
    }

    pub fn names(&self) -> &dyn Names {
        &*self.backend.names
    }

    /// `None` if there is no such page.
    pub fn read_if_there(&self, id: &PageId) -> Result<Option<Page>> {
        self.permissions.check(id)?;
        self.backend.store.read(id)
    }

    pub fn read(&self, id: &PageId) -> Result<Page> {
        self.read_if_there(id)?.ok_or_else(|| self.not_found(id.as_str()))
    }

    /// The bytes of a file that is no page. `None` if there is none.
    pub(crate) fn read_file(&self, path: &FilePath) -> Result<Option<Vec<u8>>> {
        self.permissions.check(path)?;
        self.backend.store.read_file(path)
    }

    /// The file outside the wiki that holds the page's text, if the page is a symbolic link to one.
    pub(crate) fn linked_file(&self, id: &PageId) -> Option<FilePath> {
        self.backend.store.linked_file(id)
    }

    /// Runs `read`, which looks at several pages, so that it sees no half of a change.
    pub(crate) fn read_together<T>(&self, mut read: impl FnMut() -> Result<T>) -> Result<T> {
        let mut answer = None;
        self.backend.store.read_together(&mut || answer = Some(read()))?;
        answer.unwrap_or_else(read)
    }

    pub(crate) fn conventions(&self) -> &Conventions {
        &self.backend.conventions
    }

    /// It knows every page, since a link to a hidden one is not broken.
    pub(crate) fn catalog(&self) -> Result<&Catalog> {
        self.backend.catalog()
    }

    /// Which files there are, for following links.
    pub(crate) fn files(&self) -> Files<'_> {
        Files::new(&*self.backend.store)
    }

    /// The project's files outside the wiki. One call looks for them once.
    pub(crate) fn outside_files(&self) -> &[String] {
        self.outside_files.get_or_init(|| self.conventions().surroundings.outside_files(&|_| true))
    }

    /// How a reply names a file that is no page: by its path from the project's root.
    pub(crate) fn name_of_file(&self, path: &str) -> Result<PageId> {
        Ok(PageId::new(self.conventions().surroundings.project_path(path))?)
    }

    /// The store, with nothing hidden. It is for `write/`, which checks each path by itself.
    pub(crate) fn store(&self) -> &dyn Store {
        &*self.backend.store
    }

    pub(crate) fn workers(&self) -> Workers {
        self.catalog().map_or(Workers::CallingThread, Catalog::workers)
    }

    /// `None` if other writers keep the page until the deadline.
    pub(crate) fn wait_for_turn(&self, id: &PageId, deadline: &Deadline) -> Option<Turn> {
        self.backend.turns.wait(id, deadline)
    }
}
