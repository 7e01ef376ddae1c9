//! What a wiki must provide. A store moves whole pages and knows nothing of sections.

use std::time::Instant;

use crate::{
    Catalog, Error, ErrorKind, LintLimits, Page, PageId, PageRef, Result, Revision, RevisionId,
    Version,
};

/// What a store can do. Callers ask this, never what the store is called.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Capabilities {
    /// A write is a true compare-and-swap. Without it a collision is found afterwards.
    pub atomic_write: bool,
    /// [`Store::catalog`] works, and with it search, backlinks, lint and [`Change::Move`].
    /// Without it, [`Store::search`] must.
    pub catalog: bool,
    /// A deleted page keeps its history, so it can be listed and restored.
    pub keeps_deleted: bool,
    /// Pages can be put in spaces.
    pub spaces: bool,
}

/// One change to a wiki. Each [`Page`] in it is as it was read, and names the version expected.
#[derive(Debug, Clone, Copy)]
pub enum Change<'a> {
    /// Expects that there is no such page.
    Create {
        page: &'a PageRef,
        text: &'a str,
    },
    Update {
        page: &'a Page,
        text: &'a str,
    },
    Delete {
        page: &'a Page,
    },
    /// Expects that `to` is free, or is `page` itself, or has `text` as a [half-done
    /// move](Store::is_half_moved) left it. No interruption may lose text. History follows the page.
    Move {
        page: &'a Page,
        to: &'a PageRef,
        text: &'a str,
        repairs: &'a [Repair],
    },
}

impl<'a> Change<'a> {
    /// Every page that it touches.
    pub fn pages(&self) -> Vec<&'a PageId> {
        match *self {
            Self::Create { page, .. } => vec![&page.id],
            Self::Update { page, .. } | Self::Delete { page } => vec![&page.id],
            Self::Move { page, to, repairs, .. } => {
                let target = Some(&to.id).filter(|id| **id != page.id);
                [&page.id]
                    .into_iter()
                    .chain(target)
                    .chain(repairs.iter().map(|repair| &repair.page.id))
                    .collect()
            }
        }
    }
}

/// A page whose links follow a move.
#[derive(Debug, Clone)]
pub struct Repair {
    pub page: Page,
    pub text: String,
}

#[derive(Debug, Clone, Copy)]
pub struct Commit<'a> {
    pub change: Change<'a>,
    /// One word for a log, such as `edit` or `ingest`.
    pub action: &'static str,
    /// One line, never empty.
    pub message: &'a str,
    /// When a store that waits or retries gives up.
    pub deadline: Instant,
}

#[derive(Debug)]
pub enum Outcome {
    Saved(Saved),
    /// A page was not as expected, and nothing was written. Reads now show the newer state, so
    /// the caller can compute its change again.
    Stale,
}

#[derive(Debug, Clone, Default)]
pub struct Saved {
    /// The page's version now. `None` after a delete.
    pub version: Option<Version>,
    /// The revision that undoes this change. `None` for a new page.
    pub previous_revision: Option<RevisionId>,
    /// The page's text now, where the store merged other people's changes into ours.
    pub merged_text: Option<String>,
    pub notice: Option<String>,
}

/// A hit of a store's own search engine.
#[derive(Debug, Clone)]
pub struct Found {
    pub page: PageRef,
    pub score: f32,
}

/// A wiki's storage. Calls block, and come from many threads at once.
pub trait Store: Send + Sync {
    fn capabilities(&self) -> Capabilities;

    /// Called once at the start of each operation. A store that works on a copy updates it here.
    fn refresh(&self) -> Result<()> {
        Ok(())
    }

    /// The id that `name` spells, whether or not such a page exists.
    fn id(&self, name: &str) -> Result<PageId>;

    /// The existing pages that `name` can mean: those it is an id of, or else those it is the
    /// title of.
    fn find(&self, name: &str) -> Result<Vec<PageId>>;

    /// A name that [`Store::find`] takes for this page alone, where its id can mean another too.
    fn exact_name(&self, id: &PageId) -> String {
        id.to_string()
    }

    /// The id that a new page would get, or that of the page in `space` which has this title.
    fn place(&self, title: &str, space: &str) -> Result<PageId>;

    /// The source of a new page.
    fn compose(&self, _page: &PageRef, content: &str) -> Result<String> {
        Ok(content.to_owned())
    }

    /// `None` if there is no such page. Text that cannot be had is an error, never a blank page.
    fn read(&self, id: &PageId) -> Result<Option<Page>>;

    /// The page as it was: its `version` is that of the old text, and its `id` may be one that it
    /// has since moved from. `not_found` if unknown.
    fn read_revision(&self, id: &PageId, revision: &RevisionId) -> Result<Page>;

    /// The pages in `space` and below it, in any order. An empty space is the top.
    fn list(&self, space: &str) -> Result<Vec<PageRef>>;

    /// Like [`Store::list`], for deleted pages. See [`Capabilities::keeps_deleted`].
    fn list_deleted(&self, _space: &str) -> Result<Vec<PageRef>> {
        Err(unsupported("list deleted pages"))
    }

    /// Up to `limit` revisions after the newest `skip`, newest first. Empty for an unknown page.
    fn history(&self, id: &PageId, skip: usize, limit: usize) -> Result<Vec<Revision>>;

    /// Refuses text that this wiki must not be given, or returns a notice about it. Called
    /// before each preview and each write.
    fn vet(&self, _old: Option<&Page>, _new: &str) -> Result<Option<String>> {
        Ok(None)
    }

    /// Makes the change durable, if the pages are as expected.
    fn commit(&self, commit: &Commit<'_>) -> Result<Outcome>;

    /// Whether a move between these two pages was begun and not finished.
    fn is_half_moved(&self, _from: &PageId, _to: &PageId) -> bool {
        false
    }

    /// Whether there is a file or folder at this path from the wiki's top.
    fn has_file(&self, _path: &str) -> bool {
        false
    }

    /// The catalog, up to date with the pages. See [`Capabilities::catalog`].
    fn catalog(&self) -> Result<&Catalog> {
        Err(unsupported("follow links between pages, which move and lint need"))
    }

    /// The best `limit` hits of the wiki's own engine, best first; fewer only if that is all.
    fn search(&self, _query: &str, _space: &str, _limit: usize) -> Result<Vec<Found>> {
        Err(unsupported("search"))
    }

    fn lint_limits(&self) -> Result<LintLimits> {
        Ok(LintLimits::default())
    }

    /// Called before the process ends, to write what was put off.
    fn close(&self) {}
}

pub(crate) fn unsupported(what: &str) -> Error {
    let message = format!("This kind of wiki cannot {what}");
    Error::new(ErrorKind::Unsupported, message, "Use the wiki's own web interface for this.")
}
