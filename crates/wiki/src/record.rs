//! A change that was saved, as the wiki remembers it.

use crate::change::Note;
use crate::change::{file_diff, rename_diff};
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

/// A server's history has only a comment for each save, so that has to say what an undo took back.
const UNDOES: &str = " [undoes ";
/// With the longest message, this many still fit into any server's comment.
const UNDOES_BYTES: usize = 160;

impl ChangeRecord {
    /// Takes the changes that this one undoes from a message that [`comment_for`] has made.
    #[must_use]
    pub fn with_undoes_from_message(mut self) -> Self {
        let parts = self.message.strip_suffix(']').and_then(|rest| rest.rsplit_once(UNDOES));
        if let Some((message, ids)) = parts {
            self.undoes = ids.split(' ').map(ChangeId::new).collect();
            self.message.truncate(message.len());
        }
        self
    }
}

/// The note's message, with as many of the changes that it undoes as fit.
pub fn comment_for(note: &Note) -> String {
    let mut bytes = 0;
    let fitting = note.undoes().iter().map(ChangeId::as_str).take_while(|id| {
        bytes += id.len() + 1;
        bytes <= UNDOES_BYTES
    });
    match Vec::from_iter(fitting).join(" ") {
        ids if ids.is_empty() => note.message().to_owned(),
        ids => format!("{}{UNDOES}{ids}]", note.message()),
    }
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

/// One page or file, before and after.
#[derive(Debug, Clone)]
pub struct Comparison {
    pub name: PageId,
    pub moved_from: Option<PageId>,
    pub old: Option<Vec<u8>>,
    pub new: Option<Vec<u8>>,
}

impl Comparison {
    pub fn diff(&self) -> String {
        let moved = self.moved_from.as_ref().map(|from| rename_diff(from, &self.name));
        moved.unwrap_or_default()
            + &file_diff(self.name.as_str(), self.old.as_deref(), self.new.as_deref())
    }
}
