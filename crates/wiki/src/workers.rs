//! Which threads work on many pages at once. All wikis share one pool, so work that may wait for a
//! server stays off it: one slow server must not hold up the other wikis.

use parking_lot::Mutex;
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
    /// The results of two jobs, which run at the same time where that is safe. The second may run
    /// on the pool, so it must not wait for a lock that the first holds.
    pub fn both<A, B: Send>(
        self,
        one: impl FnOnce() -> A,
        other: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        let Self::SharedPool = self else { return (one(), other()) };
        let mut second = None;
        let first = rayon::in_place_scope(|pool| {
            pool.spawn(|_| second = Some(other()));
            one()
        });
        (first, second.expect("a scope ends only after its jobs"))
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

    /// Like [`Workers::map`], for so little work that waking a thread counts. The calling thread
    /// starts at once, and others join it as they wake.
    pub fn map_few<'a, T: Sync, U: Send>(
        self,
        items: &'a [T],
        work: impl Fn(&'a T) -> U + Sync,
    ) -> Vec<U> {
        let Self::SharedPool = self else { return self.map(items, 1, work) };
        let (left, done) = (Mutex::new(items.iter().enumerate()), Mutex::new(Vec::new()));
        let work_on = || {
            for (position, item) in std::iter::from_fn(|| left.lock().next()) {
                let result = work(item);
                done.lock().push((position, result));
            }
        };
        rayon::in_place_scope(|pool| {
            let threads = rayon::current_num_threads().min(items.len() / 2);
            (1..threads).for_each(|_| pool.spawn(|_| work_on()));
            work_on();
        });
        let mut done = done.into_inner();
        done.sort_unstable_by_key(|(position, _)| *position);
        done.into_iter().map(|(_, result)| result).collect()
    }
}

/// Frees a large value without making the reply wait.
pub(crate) fn drop_later(value: impl Send + 'static) {
    rayon::spawn(move || drop(value));
}

/// Makes the calling thread one of the shared pool, in a process that does one short job and only
/// reads. Each handover to a sleeping thread and back would cost as much as a page does.
pub fn join_shared_pool() {
    // A second thread runs what is spawned and never waited for.
    let threads = std::thread::available_parallelism().map_or(2, |count| count.get().max(2));
    let pool = ThreadPoolBuilder::new().num_threads(threads).use_current_thread();
    if let Err(cause) = pool.build_global() {
        tracing::debug!("the shared pool is running already: {cause}");
    }
}

/// The results of two jobs. The second gets a thread of its own, and so may wait for a program.
pub(crate) fn both<A, B: Send>(
    one: impl FnOnce() -> A,
    other: impl FnOnce() -> B + Send,
) -> (A, B) {
    std::thread::scope(|threads| {
        let other = threads.spawn(other);
        (one(), other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    })
}
