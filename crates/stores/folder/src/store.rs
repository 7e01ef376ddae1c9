//! The [`Store`] over a folder.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use wikismith_markup::Syntax;
use wikismith_wiki::{
    Capabilities, Changed, Commit, Error, Feed, FileState, History, Layout, Loaded, Outcome, Page,
    PageId, PageRef, Provider, Queries, Reader, Result, Revision, RevisionId, Space, Stamp, Store,
    Writer,
};

use crate::commit::{LockedCommit, check_writable};
use crate::past::Past;
use crate::paths;
use crate::stamp::stamp;
use crate::state::{State, busy};
use crate::tree::Tree;
use crate::watch::Watcher;

pub const CAPABILITIES: Capabilities = Capabilities {
    atomic_write: true,
    keeps_deleted: true,
    spaces: true,
    list: Provider::Catalog,
    search: Provider::Catalog,
    backlinks: Provider::Catalog,
    lint: Provider::Catalog,
    moves: Provider::Catalog,
};

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// How long a write waits for the lock.
    pub lock_wait: Duration,
    /// Whether a read may create the state folder, to keep the search index in.
    pub creates_state: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { lock_wait: Duration::from_secs(20), creates_state: true }
    }
}

pub struct FolderStore {
    tree: Tree,
    state: State,
    options: Options,
    /// Threads queue here in order, so that only other processes have to be polled for.
    turn: Mutex<()>,
    watcher: Mutex<Option<Watcher>>,
}

impl FolderStore {
    /// Reads and creates nothing yet.
    pub fn open(path: PathBuf, layout: Arc<dyn Layout>, options: Options) -> Self {
        let state = State::in_wiki(&path);
        Self {
            tree: Tree { path, layout },
            state,
            options,
            turn: Mutex::default(),
            watcher: Mutex::default(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.tree.path
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn options(&self) -> Options {
        self.options
    }

    /// The page that `id` comes to once links are followed, whether or not it exists.
    pub fn real_id(&self, id: &PageId) -> Result<PageId> {
        self.tree.real_id(id)
    }

    /// The title that a deleted page had. `None` unless Wikismith deleted the last page of this id.
    pub fn deleted_title(&self, id: &PageId) -> Result<Option<String>> {
        self.past().deleted_title(id)
    }

    /// Whether a page could be written, as far as that shows without writing one.
    pub fn check_access(&self) -> Result<()> {
        self.state.check()?;
        check_writable(&self.tree, &PageId::new("page")?)?;
        #[cfg(unix)]
        if let Some(folder) = self.path().ancestors().find(|folder| folder.exists()) {
            rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).map_err(|cause| {
                Error::io(format_args!("write in {}", folder.display()), &cause.into())
            })?;
        }
        Ok(())
    }

    fn past(&self) -> Past<'_> {
        Past { tree: &self.tree, state: &self.state }
    }

    /// Lists every page, and watches each folder from before it is read.
    fn scan(&self) -> Result<(Changed, Option<Watcher>)> {
        let mut watcher = Watcher::new(self.path());
        let listing = self.tree.walk(
            |path, folder| {
                watcher = watcher.take().and_then(|watcher| watcher.watching(path, folder))
            },
            |id, file| (id, file.metadata().map_or(Stamp::UNKNOWN, |file| stamp(&file))),
        )?;
        if self.options.creates_state
            && !listing.is_empty()
            && let Err(error) = self.state.ensure()
        {
            tracing::debug!("the search index stays in memory: {error}");
        }
        Ok((Changed::Listing(listing), watcher))
    }
}

impl Store for FolderStore {
    fn capabilities(&self) -> Capabilities {
        CAPABILITIES
    }
}

impl Queries for FolderStore {}

impl Reader for FolderStore {
    fn read(&self, id: &PageId) -> Result<Option<Page>> {
        self.tree.read(id)
    }

    fn folder(&self) -> Option<&Path> {
        Some(self.path())
    }

    fn has_file(&self, path: &str) -> bool {
        let is_inside = |id| self.tree.real_id(&id).is_ok();
        paths::inside(path).is_ok()
            && PageId::new(path).is_ok_and(is_inside)
            && self.path().join(path).symlink_metadata().is_ok()
    }
}

impl History for FolderStore {
    fn revisions(&self, id: &PageId, skip: usize, limit: usize) -> Result<Vec<Revision>> {
        self.past().revisions(id, skip, limit)
    }

    fn read_revision(&self, id: &PageId, revision: &RevisionId) -> Result<Page> {
        self.past().read(id, revision)
    }

    fn list_deleted(&self, space: &Space) -> Result<Vec<PageRef>> {
        self.past().deleted(space)
    }
}

impl Writer for FolderStore {
    fn commit(&self, commit: &Commit<'_>) -> Result<Outcome> {
        commit.changes.ids().try_for_each(|id| check_writable(&self.tree, id))?;
        let deadline = commit.deadline.within(self.options.lock_wait);
        let _turn = self.turn.try_lock_until(deadline.instant()).ok_or_else(busy)?;
        let lock = self.state.lock("pages", &deadline)?;
        LockedCommit { tree: &self.tree, state: &self.state, lock, commit }.run()
    }
}

impl Feed for FolderStore {
    fn changed(&self, list_all: bool) -> Result<Changed> {
        let mut watcher = self.watcher.lock();
        let watching = watcher.as_ref().filter(|_| !list_all);
        if let Some(paths) = watching.and_then(|watcher| watcher.changes(self.path())) {
            return Ok(Changed::Pages(
                paths.iter().filter_map(|path| self.tree.page_of(path)).collect(),
            ));
        }
        *watcher = None;
        let (listing, new_watcher) = self.scan()?;
        *watcher = new_watcher;
        Ok(listing)
    }

    fn load(&self, id: &PageId) -> Result<Loaded> {
        Ok(self.tree.load(id))
    }

    fn ids(&self) -> Result<Vec<PageId>> {
        self.tree.walk(|_, _| {}, |id, _| id)
    }

    fn file_of(&self, id: &PageId, old_id: Option<&PageId>) -> (String, Syntax) {
        let path = match old_id.filter(|old| *old != id).and_then(|old| self.tree.file_name(old)) {
            Some(old) => self.tree.layout.file_after_move(id, &old),
            None => self.tree.file_name(id),
        };
        let path = path.unwrap_or_default();
        let syntax = self.tree.layout.syntax(&path);
        (path, syntax)
    }

    fn file_state(&self, id: &PageId) -> Option<FileState> {
        self.tree.file_state(id)
    }
}
