//! What many broken links of one lint ask for, and is slow to find out.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// The files that it comes from are not watched, so it is found out anew after this long.
const FRESH: Duration = Duration::from_secs(1);

pub(crate) struct Recent<T>(Mutex<Option<(Instant, Arc<T>)>>);

impl<T> Recent<T> {
    /// No lock is held while `find` runs, since that may wait for the threads which ask here.
    pub fn get(&self, find: impl FnOnce() -> T) -> Arc<T> {
        let known = self.0.lock().clone().filter(|(time, _)| time.elapsed() < FRESH);
        known.map(|(_, value)| value).unwrap_or_else(|| {
            let value = Arc::new(find());
            *self.0.lock() = Some((Instant::now(), Arc::clone(&value)));
            value
        })
    }
}

impl<T> Default for Recent<T> {
    fn default() -> Self {
        Self(Mutex::new(None))
    }
}

/// It is no setting, and so no part of a site's fingerprint.
impl<T> fmt::Debug for Recent<T> {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        Ok(())
    }
}
