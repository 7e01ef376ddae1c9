//! One wiki, opened once and shared by all callers. Only [`Wiki`](crate::Wiki) can use it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::last_commits::LastCommits;
use crate::turns::Turns;
use crate::{Catalog, Conventions, Error, Names, OnProgress, Result, Store};

pub struct Backend {
    pub(crate) store: Arc<dyn Store>,
    pub(crate) names: Arc<dyn Names>,
    pub(crate) conventions: Conventions,
    catalog: Option<Arc<Catalog>>,
    pub(crate) turns: Turns,
    pub(crate) last_commits: LastCommits,
    is_outdated: AtomicBool,
}

impl Backend {
    pub fn new(store: Arc<dyn Store>, names: Arc<dyn Names>) -> Self {
        let conventions = Conventions::default();
        Self {
            store,
            names,
            conventions,
            catalog: None,
            turns: Turns::default(),
            last_commits: LastCommits::default(),
            is_outdated: false.into(),
        }
    }

    /// Needed where the store's capabilities leave a job to the catalog.
    #[must_use]
    pub fn with_catalog(self, catalog: Arc<Catalog>) -> Self {
        Self { catalog: Some(catalog), ..self }
    }

    #[must_use]
    pub fn with_conventions(self, conventions: Conventions) -> Self {
        Self { conventions, ..self }
    }

    pub(crate) fn catalog(&self) -> Result<&Catalog> {
        self.catalog.as_deref().ok_or_else(no_links)
    }

    pub(crate) fn check_settings(&self) {
        self.is_outdated
            .fetch_or(self.conventions.surroundings.has_new_settings(), Ordering::Relaxed);
    }

    /// Whether a call has found that the builder's settings are no longer those it was opened with.
    pub fn is_outdated(&self) -> bool {
        self.is_outdated.load(Ordering::Relaxed)
    }

    /// Asks to be told of a long build of the index, where the wiki has one.
    pub fn on_progress(&self, progress: OnProgress) {
        if let Some(catalog) = &self.catalog {
            catalog.on_progress(progress);
        }
    }

    /// Called before the process ends, to write what was put off.
    pub fn close(&self) {
        self.conventions.upkeep.close();
        self.catalog.iter().for_each(|catalog| catalog.close());
    }
}

fn no_links() -> Error {
    Error::unsupported("follow links between all its pages")
}
