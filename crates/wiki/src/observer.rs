//! What a caller is told while its call runs, and what becomes of its writes.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::error::{Error, Result};
use crate::names::{ChangeId, PageId, Version};
use crate::proposed::Held;

/// Is told how many pages are done, and of how many.
pub type OnProgress = Arc<dyn Fn(usize, usize) + Send + Sync>;

/// Clones share one list of what was saved.
#[derive(Clone, Default)]
pub struct Observer {
    on_progress: Option<OnProgress>,
    saved: Arc<Mutex<Vec<SavedName>>>,
    /// With this, writes are kept here and are not made.
    held: Option<Arc<Mutex<Option<Held>>>>,
}

/// A page or file that a call has changed.
#[derive(Debug, Clone)]
pub struct SavedName {
    pub id: PageId,
    pub version: Option<Version>,
    pub change: Option<ChangeId>,
}

impl Observer {
    pub fn new(on_progress: Option<OnProgress>, needs_approval: bool) -> Self {
        Self { on_progress, saved: Arc::default(), held: needs_approval.then(Arc::default) }
    }

    /// What the call would have written, if it needs approval.
    pub fn take_held(&self) -> Option<Held> {
        self.held.as_ref()?.lock().take()
    }

    /// Fails for a caller who needs approval, once its write is kept.
    pub(crate) fn let_pass(&self, write: impl FnOnce() -> Held) -> Result<()> {
        let Some(held) = &self.held else { return Ok(()) };
        match &mut *held.lock() {
            Some(earlier) => {
                let later = write();
                earlier.proposed.extend(later.proposed);
                earlier.link_warnings.extend(later.link_warnings);
            }
            none => *none = Some(write()),
        }
        Err(Error::needs_approval())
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
