//! The catalog's pages in memory, and their snapshot on disk. That is only a cache, so a failure
//! to read or write it costs nothing but time.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::RwLock;
use wikismith_search::Index;

use super::pages::Pages;

/// Fewer changes than this are quicker to read again at the next start than to save.
const WORTH_SAVING: usize = 64;

/// Where an index is kept.
pub struct IndexFolder {
    pub path: PathBuf,
    /// Makes the folder above it, for the first save. Without this, that is never created.
    pub make_parent: Option<fn(&Path) -> io::Result<()>>,
}

impl From<PathBuf> for IndexFolder {
    fn from(path: PathBuf) -> Self {
        Self { path, make_parent: None }
    }
}

pub(super) struct Cache {
    folder: Option<IndexFolder>,
    pages: OnceLock<RwLock<Pages>>,
    has_snapshot: AtomicBool,
}

impl Cache {
    pub fn new(folder: Option<IndexFolder>) -> Self {
        Self { folder, pages: OnceLock::new(), has_snapshot: AtomicBool::new(false) }
    }

    pub fn is_loaded(&self) -> bool {
        self.pages.get().is_some()
    }

    /// Whether an earlier process seems to have left a snapshot.
    pub fn is_stored(&self) -> bool {
        let files = self.folder.as_ref().and_then(|folder| folder.path.read_dir().ok());
        files.is_some_and(|mut files| files.next().is_some())
    }

    /// The first call reads the snapshot.
    pub fn pages(&self) -> &RwLock<Pages> {
        self.pages.get_or_init(|| {
            let read = |folder| {
                Index::read(folder)
                    .inspect_err(|cause| tracing::debug!("building the search index: {cause}"))
            };
            let folder = self
                .folder
                .as_ref()
                .map(|folder| &*folder.path)
                .filter(|folder| !folder.is_symlink());
            let index = folder.and_then(|folder| read(folder).ok());
            self.has_snapshot.store(index.is_some(), Ordering::Relaxed);
            RwLock::new(Pages::new(index.unwrap_or_default()))
        })
    }

    /// A save takes time in step with the wiki's size, so a larger wiki waits for more changes.
    pub fn is_worth_saving_now(&self) -> bool {
        let index = &self.pages().read().index;
        index.unsaved_count() >= 4 * WORTH_SAVING + index.len() / 100
    }

    pub fn is_worth_saving_at_exit(&self) -> bool {
        let least = if self.has_snapshot.load(Ordering::Relaxed) { WORTH_SAVING } else { 1 };
        self.pages.get().is_some_and(|pages| pages.read().index.unsaved_count() >= least)
    }

    /// A save that fails counts as done too, so that it is not tried again at every call.
    pub fn save(&self) {
        let snapshot = self.pages().read().index.snapshot();
        let write = |IndexFolder { path, make_parent }: &IndexFolder| {
            make_parent.zip(path.parent()).map_or(Ok(()), |(make, parent)| make(parent))?;
            snapshot.write(path)
        };
        if let Some(Err(cause)) = self.folder.as_ref().map(write) {
            tracing::debug!("the search index stays in memory: {cause}");
        }
        self.has_snapshot.store(true, Ordering::Relaxed);
        self.pages().read().index.mark_saved(&snapshot);
    }
}
