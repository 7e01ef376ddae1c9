//! Keeping what is derived from the pages up to date, a moment after they change.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use wikismith_folder::FolderStore;
use wikismith_wiki::{Catalog, Result};

use crate::{index_page, saved_overview};

/// Long enough to cover a burst of writes with one rewrite.
const DELAY: Duration = Duration::from_millis(600);

pub(crate) struct Derived {
    pub store: Arc<FolderStore>,
    catalog: Arc<Catalog>,
    is_stale: AtomicBool,
    /// Held while the files are written, so that the process does not end in the middle.
    writing: Mutex<()>,
}

impl Derived {
    pub fn new(store: Arc<FolderStore>, catalog: Arc<Catalog>) -> Arc<Self> {
        Arc::new(Self {
            store,
            catalog,
            is_stale: AtomicBool::new(false),
            writing: Mutex::default(),
        })
    }

    pub fn update_soon(self: &Arc<Self>) {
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
        // A wiki that was deleted meanwhile stays deleted.
        if self.is_stale.swap(false, Ordering::SeqCst)
            && self.store.path().is_dir()
            && let Err(error) = self.write_index_page()
        {
            tracing::warn!("index.md is out of date until `wikismith refresh`: {error}");
        }
        // The overview is a cache, so a failure costs only time.
        if self.catalog.is_loaded()
            && self.store.options().creates_state
            && let Err(error) = saved_overview::save(self.store.state(), &self.catalog)
        {
            tracing::debug!("the saved overview stays as it is: {error}");
        }
    }

    /// Returns the number of pages.
    pub fn write_index_page(&self) -> Result<usize> {
        index_page::write(&self.store, &self.catalog)
    }
}
