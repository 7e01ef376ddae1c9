//! Which threads work on many pages at once. All wikis share one pool, so work that may wait for a
//! server stays off it: one slow server must not hold up the other wikis.

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

#[derive(Debug, Clone, Copy)]
pub(crate) enum Workers {
    /// For a wiki on this machine.
    SharedPool,
    /// For a mirror, which has most of what it reads, and fetches the rest.
    OwnPool,
    /// For a wiki on a server, which gets one request at a time.
    CallingThread,
}

impl Workers {
    /// The results of two jobs, which run at the same time where that is safe.
    pub fn both<A: Send, B: Send>(
        self,
        one: impl FnOnce() -> A + Send,
        other: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        match self {
            Self::SharedPool => std::thread::scope(|threads| {
                let other = threads.spawn(other);
                (one(), other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            }),
            Self::OwnPool | Self::CallingThread => (one(), other()),
        }
    }

    /// What `work` makes of each item, in order. A thread takes no fewer items than `least`.
    pub fn map<'a, T: Sync, U: Send>(
        self,
        items: &'a [T],
        least: usize,
        work: impl Fn(&'a T) -> U + Sync,
    ) -> Vec<U> {
        let in_parallel = || {
            items
                .par_chunks(least)
                .with_max_len(1)
                .flat_map_iter(|lot| lot.iter().map(&work))
                .collect()
        };
        let one_by_one = || items.iter().map(&work).collect();
        match self {
            _ if items.len() <= least => one_by_one(),
            Self::SharedPool => in_parallel(),
            Self::OwnPool => ThreadPoolBuilder::new()
                .build()
                .map_or_else(|_| one_by_one(), |pool| pool.install(in_parallel)),
            Self::CallingThread => one_by_one(),
        }
    }
}

/// Frees a large value without making the reply wait.
pub(crate) fn drop_later(value: impl Send + 'static) {
    rayon::spawn(move || drop(value));
}
