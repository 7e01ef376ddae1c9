//! Which threads work on many pages at once. All wikis share one pool, so work that may wait for a
//! server stays off it: one slow server must not hold up the other wikis.

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::Result;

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
    /// The results of two jobs, which run at the same time where that is safe. The second may run
    /// on the pool, so it must not wait for a lock that the first holds.
    pub fn both<A, B: Send + Default>(
        self,
        one: impl FnOnce() -> A,
        other: impl FnOnce() -> Result<B> + Send,
    ) -> (A, Result<B>) {
        match self {
            Self::SharedPool => {
                let mut second = Ok(B::default());
                let first = rayon::in_place_scope(|pool| {
                    pool.spawn(|_| second = other());
                    one()
                });
                (first, second)
            }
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
