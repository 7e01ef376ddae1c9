//! Within one process, the writers of a page take turns. Left to race, each would compute its
//! edit many times over, and an unlucky one could lose for seconds.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::Instant;

use parking_lot::Mutex;

use crate::{PageId, Wiki};

/// By the store's address and the page.
type Queues = BTreeMap<(usize, PageId), Weak<Mutex<()>>>;

static QUEUES: Mutex<Queues> = Mutex::new(BTreeMap::new());

impl Wiki {
    /// `None` if the turn has not come by the deadline.
    pub(crate) fn in_turn<T>(
        &self,
        id: &PageId,
        deadline: Instant,
        work: impl FnOnce() -> T,
    ) -> Option<T> {
        let key = (Arc::as_ptr(&self.store).addr(), id.clone());
        let mut queues = QUEUES.lock();
        queues.retain(|_, queue| queue.strong_count() > 0);
        let queue = queues.get(&key).and_then(Weak::upgrade).unwrap_or_default();
        queues.insert(key, Arc::downgrade(&queue));
        drop(queues);
        let turn = queue.try_lock_until(deadline)?;
        let done = work();
        parking_lot::MutexGuard::unlock_fair(turn);
        Some(done)
    }
}
