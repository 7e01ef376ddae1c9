//! Within one process, the writers of a page take turns. Left to race, each would compute its
//! edit many times over, and an unlucky one could lose for seconds.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::{Mutex, MutexGuard};

use crate::deadline::Deadline;
use crate::names::PageId;

#[derive(Default)]
pub(crate) struct Turns(Mutex<HashMap<PageId, Weak<Mutex<()>>>>);

impl Turns {
    /// Runs `work` once it is this thread's turn. `None` if that has not come by the deadline.
    pub fn take<T>(&self, id: &PageId, deadline: &Deadline, work: impl FnOnce() -> T) -> Option<T> {
        let mut queues = self.0.lock();
        queues.retain(|_, queue| queue.strong_count() > 0);
        let queue = queues.get(id).and_then(Weak::upgrade).unwrap_or_default();
        queues.insert(id.clone(), Arc::downgrade(&queue));
        drop(queues);
        let turn = queue.try_lock_until(deadline.instant())?;
        let done = work();
        MutexGuard::unlock_fair(turn);
        Some(done)
    }
}
