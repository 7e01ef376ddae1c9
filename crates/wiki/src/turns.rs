//! Within one process, the writers of a page take turns. Left to race, each would compute its
//! edit many times over, and an unlucky one could lose for seconds.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::{ArcMutexGuard, Mutex, RawMutex};

use crate::{Deadline, PageId};

#[derive(Default)]
pub(crate) struct Turns(Mutex<HashMap<PageId, Weak<Mutex<()>>>>);

/// Lasts until it is dropped, and then passes to the writer that has waited longest.
pub(crate) struct Turn(Option<ArcMutexGuard<RawMutex, ()>>);

impl Turns {
    /// `None` if this thread's turn has not come by the deadline.
    pub fn wait(&self, id: &PageId, deadline: &Deadline) -> Option<Turn> {
        let mut queues = self.0.lock();
        queues.retain(|_, queue| queue.strong_count() > 0);
        let queue = queues.get(id).and_then(Weak::upgrade).unwrap_or_default();
        queues.insert(id.clone(), Arc::downgrade(&queue));
        drop(queues);
        Some(Turn(Some(queue.try_lock_arc_until(deadline.instant())?)))
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.0.take().into_iter().for_each(ArcMutexGuard::unlock_fair);
    }
}
