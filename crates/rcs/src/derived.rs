//! Keeping what is derived from the pages up to date, a moment after they change.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use wikismith_folder::FolderStore;
use wikismith_folder::files::if_found;
use wikismith_wiki::{Catalog, ChangeSet, Error, Feed, Result};

use crate::index_page::{self, HandWritten};
use crate::saved_overview;

/// Long enough to cover a burst of writes with one rewrite.
const DELAY: Duration = Duration::from_millis(600);

/// Up to this many pages, the index is written before the reply, so that a commit made right after
/// it has the index too.
const SMALL_WIKI: usize = 1_000;
/// The file that says that the caller has been told of a hand-written index.
const TOLD: &str = "index-is-hand-written";

pub(crate) struct Derived {
    pub store: Arc<FolderStore>,
    catalog: Arc<Catalog>,
    is_stale: AtomicBool,
    /// Held while the files are written, so that the process does not end in the middle.
    writing: Mutex<()>,
    /// The time of the `index.md` that was last checked for being hand-written.
    checked: Mutex<Option<SystemTime>>,
}

impl Derived {
    pub fn new(store: Arc<FolderStore>, catalog: Arc<Catalog>) -> Arc<Self> {
        Arc::new(Self {
            store,
            catalog,
            is_stale: AtomicBool::new(false),
            writing: Mutex::default(),
            checked: Mutex::default(),
        })
    }

    /// Returns a notice the first time that the index turns out to be hand-written.
    pub fn after(self: &Arc<Self>, changes: &ChangeSet) -> Option<String> {
        self.update_soon();
        if changes.pages().iter().any(index_page::changes_a_line) && self.is_small() {
            self.try_index_page();
        }
        self.first_notice()
    }

    fn is_small(&self) -> bool {
        let count =
            self.catalog.last_count().map_or_else(|| self.store.ids().map(|ids| ids.len()), Ok);
        count.is_ok_and(|count| count <= SMALL_WIKI)
    }

    fn first_notice(&self) -> Option<String> {
        let index = self.store.path().join("index.md");
        let modified = index.symlink_metadata().and_then(|file| file.modified()).ok()?;
        let is_known = self.checked.lock().replace(modified) == Some(modified);
        let is_first = !is_known
            && index_page::is_hand_written(&self.store)
            && File::create_new(self.store.state().path.join(TOLD)).is_ok();
        is_first.then(|| index_page::HAND_WRITTEN.to_owned())
    }

    fn try_index_page(&self) {
        // A wiki that was deleted meanwhile stays deleted.
        if self.store.path().is_dir()
            && self.store.is_in_place()
            && let Err(error) = index_page::write(&self.store, &self.catalog, HandWritten::Leave)
        {
            tracing::warn!("index.md is out of date until `wikismith refresh`: {error}");
        }
    }

    fn update_soon(self: &Arc<Self>) {
        if self.is_stale.swap(true, Ordering::SeqCst) {
            return;
        }
        let derived = Arc::downgrade(self);
        std::thread::spawn(move || {
            std::thread::sleep(DELAY);
            derived.upgrade().inspect(|derived| derived.update());
        });
    }

    pub fn update(&self) {
        let _writing = self.writing.lock();
        if self.is_stale.swap(false, Ordering::SeqCst) {
            self.try_index_page();
        }
        // The overview is a cache, so a failure costs only time.
        if self.catalog.is_loaded()
            && self.store.is_in_place()
            && !self.store.options().is_read_only
            && let Err(error) = saved_overview::save(self.store.state(), &self.catalog)
        {
            tracing::debug!("the saved overview stays as it is: {error}");
        }
    }

    /// Replaces even an index that was written by hand. Returns the number of pages.
    pub fn write_index_page(&self) -> Result<usize> {
        let count = index_page::write(&self.store, &self.catalog, HandWritten::Replace)?;
        let told = if_found(std::fs::remove_file(self.store.state().path.join(TOLD)));
        told.map(|_| count).map_err(|cause| Error::io(format_args!("remove {TOLD}"), &cause))
    }
}
