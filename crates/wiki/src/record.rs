//! A change that was saved, as the wiki remembers it.

use crate::{ChangeId, FilePath, OlderLink, PageFile, PageId, PageOrFile, RevisionId};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ChangeRecord {
    pub id: ChangeId,
    pub date: jiff::Timestamp,
    pub author: String,
    pub message: String,
    pub touched: Vec<Touched>,
    /// The changes that this one took back.
    pub undoes: Vec<ChangeId>,
    /// Whether it was interrupted, and this is what could not be rolled back.
    pub is_partial: bool,
    /// The pages and files that it should also have changed, had it not been interrupted.
    pub left_out: Vec<String>,
    pub older_links: Vec<OlderLink>,
}

/// What a change did to one page or file. Each text is named by a revision that
/// [`History::recorded_bytes`](crate::History::recorded_bytes) knows.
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
        /// The permission bits that it had before, where they are known.
        mode: Option<u32>,
    },
    MovedFile {
        from: FilePath,
        to: FilePath,
    },
    /// A symbolic link, with its targets.
    Symlink {
        path: FilePath,
        before: Option<String>,
        after: Option<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PageState {
    pub id: PageId,
    pub revision: RevisionId,
    pub file: Option<PageFile>,
}

impl Touched {
    /// Its names, the one that it has after the change first. Access goes by these.
    pub fn names(&self) -> Vec<PageOrFile> {
        let file = |path: &FilePath| PageOrFile::File(path.clone());
        let mut names: Vec<PageOrFile> = match self {
            Self::Page { before, after } => {
                after.iter().chain(before).map(|state| PageOrFile::Page(state.id.clone())).collect()
            }
            Self::File { path, .. } | Self::Symlink { path, .. } => vec![file(path)],
            Self::MovedFile { from, to } => vec![file(to), file(from)],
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
