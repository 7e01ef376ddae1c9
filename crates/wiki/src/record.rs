//! A change that was saved, as the wiki remembers it.

use crate::names::{ChangeId, FilePath, PageId, RevisionId};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChangeRecord {
    pub id: ChangeId,
    pub date: jiff::Timestamp,
    pub author: String,
    pub message: String,
    pub touched: Vec<Touched>,
    /// The changes that this one took back.
    pub undoes: Vec<ChangeId>,
    /// What it should also have changed, but another program wrote first.
    pub left_out: Vec<PageId>,
}

/// What a change did to one page or file. Each text is named by a revision that
/// [`History::read_kept`](crate::History::read_kept) knows.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Touched {
    /// Without `before` it was created, and without `after` it was deleted.
    Page {
        before: Option<PageState>,
        after: Option<PageState>,
    },
    File {
        path: FilePath,
        before: Option<RevisionId>,
        after: Option<RevisionId>,
    },
    MovedFile {
        from: FilePath,
        to: FilePath,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PageState {
    pub id: PageId,
    pub revision: RevisionId,
}

/// What has a history of its own.
#[derive(Debug, Clone, Copy)]
pub enum Kept<'a> {
    Page(&'a PageId),
    File(&'a FilePath),
}

impl Touched {
    /// Its names, the one that it has after the change first. Access goes by these.
    pub fn names(&self) -> Vec<&PageId> {
        let mut names: Vec<&PageId> = match self {
            Self::Page { before, after } => {
                after.iter().chain(before).map(|state| &state.id).collect()
            }
            Self::File { path, .. } => vec![path.as_id()],
            Self::MovedFile { from, to } => vec![to.as_id(), from.as_id()],
        };
        names.dedup();
        names
    }

    /// The old and the new id of a page that was moved.
    pub fn as_move(&self) -> Option<(&PageId, &PageId)> {
        match self {
            Self::Page { before: Some(before), after: Some(after) } if before.id != after.id => {
                Some((&before.id, &after.id))
            }
            _ => None,
        }
    }
}

impl std::fmt::Display for Kept<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Page(id) => id.fmt(f),
            Self::File(path) => path.fmt(f),
        }
    }
}
