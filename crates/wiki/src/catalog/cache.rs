//! The catalog's pages in memory, and their snapshot on disk. That is only a cache, so a failure
//! to read or write it costs nothing but time.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::RwLock;
use wikismith_search::Index;

use super::analyse::Analysis;
use super::pages::Pages;
use crate::{Feed, IndexedPage, LinkRules, Loaded, PageId, Stamp};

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
    feed: Arc<dyn Feed>,
    rules: Arc<dyn LinkRules>,
    pages: OnceLock<RwLock<Pages>>,
    has_snapshot: AtomicBool,
}

impl Cache {
    pub fn new(
        folder: Option<IndexFolder>,
        feed: Arc<dyn Feed>,
        rules: Arc<dyn LinkRules>,
    ) -> Self {
        Self { folder, feed, rules, pages: OnceLock::new(), has_snapshot: AtomicBool::new(false) }
    }

    pub fn is_loaded(&self) -> bool {
        self.pages.get().is_some()
    }

    /// Whether an earlier process seems to have left a snapshot.
    pub fn is_stored(&self) -> bool {
        let files = self.folder.as_ref().and_then(|folder| folder.path.read_dir().ok());
        files.is_some_and(|mut files| files.next().is_some())
    }

    /// Passes over any snapshot that another process saves from now on.
    pub fn start_empty(&self) {
        self.pages.get_or_init(|| RwLock::new(Pages::new(Index::default())));
    }

    /// The first call opens the snapshot.
    pub fn pages(&self) -> &RwLock<Pages> {
        self.pages.get_or_init(|| {
            let (feed, rules) = (Arc::clone(&self.feed), Arc::clone(&self.rules));
            let recover = Box::new(move |id: &str| entry_from_page(&*feed, &*rules, id));
            let index = self.path().and_then(|folder| {
                let index = Index::open(folder, recover);
                index
                    .inspect_err(|cause| tracing::debug!("building the search index: {cause}"))
                    .ok()
            });
            self.has_snapshot.store(index.is_some(), Ordering::Relaxed);
            RwLock::new(Pages::new(index.unwrap_or_default()))
        })
    }

    fn path(&self) -> Option<&Path> {
        self.folder.as_ref().map(|folder| &*folder.path).filter(|folder| !folder.is_symlink())
    }

    /// Whether a part of the snapshot has turned out to be unreadable since it was opened.
    pub fn is_damaged(&self) -> bool {
        self.pages.get().is_some_and(|pages| pages.read().index.is_damaged())
    }

    /// Forgets all pages, and deletes the snapshot.
    pub fn clear(&self) {
        *self.pages().write() = Pages::new(Index::default());
        self.has_snapshot.store(false, Ordering::Relaxed);
        if let Some(Err(cause)) = self.path().map(Index::<IndexedPage>::discard) {
            tracing::debug!("the damaged search index stays until it is replaced: {cause}");
        }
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

/// Stands in for a damaged entry, in the call that comes upon it. `None` if the page is gone.
fn entry_from_page(feed: &dyn Feed, rules: &dyn LinkRules, id: &str) -> Option<IndexedPage> {
    let id = PageId::new(id).ok()?;
    let loaded =
        feed.load(&id).unwrap_or_else(|cause| Loaded::Unreadable { stamp: Stamp::UNKNOWN, cause });
    Some(Analysis::of(rules, &id, &feed.path_of(&id, None), loaded)?.entry)
}
