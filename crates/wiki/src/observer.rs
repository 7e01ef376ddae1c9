//! What a caller is told while its call runs.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::names::{ChangeId, PageId, Version};

/// Is told how many pages are done, and of how many.
pub type OnProgress = Arc<dyn Fn(usize, usize) + Send + Sync>;

/// Clones share one list of what was saved.
#[derive(Clone, Default)]
pub struct Observer {
    on_progress: Option<OnProgress>,
    saved: Arc<Mutex<Vec<SavedName>>>,
}

/// A page or file that a call has changed.
#[derive(Debug, Clone)]
pub struct SavedName {
    pub id: PageId,
    pub version: Option<Version>,
    pub change: Option<ChangeId>,
}

impl Observer {
    pub fn new(on_progress: Option<OnProgress>) -> Self {
        Self { on_progress, saved: Arc::default() }
    }

    /// All that has been saved since this was last asked.
    pub fn take_saved(&self) -> Vec<SavedName> {
        std::mem::take(&mut self.saved.lock())
    }

    pub(crate) fn saved(&self, names: impl IntoIterator<Item = SavedName>) {
        self.saved.lock().extend(names);
    }

    pub fn progress(&self, done: usize, total: usize) {
        self.on_progress.iter().for_each(|tell| tell(done, total));
    }
}

impl std::fmt::Debug for Observer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Observer").finish_non_exhaustive()
    }
}
