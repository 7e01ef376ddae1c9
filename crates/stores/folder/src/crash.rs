//! Lets a test end the process between any two steps of a change.

/// In a debug build, the process ends without cleaning up once it has passed as many of these
/// points as `WIKISMITH_TEST_CRASH_AFTER` says. A release build has none.
pub(crate) fn point() {
    #[cfg(debug_assertions)]
    {
        use std::sync::LazyLock;
        use std::sync::atomic::{AtomicUsize, Ordering};

        static PASSED: AtomicUsize = AtomicUsize::new(0);
        static LAST: LazyLock<Option<usize>> =
            LazyLock::new(|| std::env::var("WIKISMITH_TEST_CRASH_AFTER").ok()?.parse().ok());
        if *LAST == Some(PASSED.fetch_add(1, Ordering::SeqCst)) {
            std::process::exit(137);
        }
    }
}
