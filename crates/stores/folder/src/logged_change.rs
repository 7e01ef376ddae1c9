//! One change as it is stored: first as the journal's plan, and then as a line of the change log.

use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{
    ChangeId, ChangeRecord, FilePath, PageFile, PageId, PageOrFile, PageState, RevisionId, Touched,
};

use crate::ownership::FileAccess;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct LoggedChange {
    /// It counts the changes, and is given when the entry is logged.
    pub number: u64,
    /// It comes from the items, and keeps an id of one wiki from naming a change in another.
    pub token: String,
    pub date: Timestamp,
    pub author: String,
    pub message: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub undoes: Vec<String>,
    pub items: Vec<Item>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub left_out: Vec<String>,
}

/// What happens to one file. Without `from` it is created, and without `to` it is deleted.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Item {
    pub from: Option<Side>,
    pub to: Option<Side>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Side {
    /// From the wiki's top.
    pub path: String,
    /// `None` for a file that is no page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<PageId>,
    /// The digest of its bytes. `None` for a file that is only moved, and so never read.
    pub version: Option<String>,
    /// The permission bits that it has before the change, or is to get back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mode: Option<u32>,
}

impl Side {
    pub fn name(&self) -> Option<PageOrFile> {
        self.page
            .clone()
            .map(PageOrFile::Page)
            .or_else(|| FilePath::new(&self.path).ok().map(PageOrFile::File))
    }

    pub fn file(&self) -> Option<PageFile> {
        Some(PageFile { path: FilePath::new(&self.path).ok()?, mode: self.mode })
    }

    fn revision(&self) -> Option<RevisionId> {
        self.version.as_ref().map(RevisionId::new)
    }

    fn page_state(&self) -> Option<PageState> {
        Some(PageState { id: self.page.clone()?, revision: self.revision()?, file: self.file() })
    }
}

impl Item {
    pub fn sides(&self) -> impl Iterator<Item = &Side> {
        self.to.iter().chain(&self.from)
    }

    pub fn as_move(&self) -> Option<(&Side, &Side)> {
        self.from.as_ref().zip(self.to.as_ref()).filter(|(from, to)| from.path != to.path)
    }

    /// Whether a file that is no page goes to another folder, under its name and with its bytes unread.
    pub fn only_changes_folder(&self) -> bool {
        self.as_move().is_some_and(|(from, to)| {
            let [old_name, new_name] = [from, to].map(|side| side.path.rsplit('/').next());
            old_name == new_name && self.sides().all(|side| side.version.is_none())
        })
    }

    /// The side whose bytes have to be written, if there is one.
    pub fn written(&self) -> Option<&Side> {
        let old = self.from.as_ref().and_then(|from| from.version.as_ref());
        self.to.as_ref().filter(|to| to.version.as_ref() != old)
    }

    /// Who may read its new file. `model` is the file that it replaces, or else its own path.
    pub fn access<'a>(&self, model: &'a Path) -> FileAccess<'a> {
        let restored = self.to.as_ref().filter(|_| self.as_move().is_none()).and_then(|to| to.mode);
        restored
            .map_or(FileAccess::LikeFile(model), |mode| FileAccess::Restored { path: model, mode })
    }

    fn to_touched(&self) -> Option<Touched> {
        let (from, to, side) = (self.from.as_ref(), self.to.as_ref(), self.sides().next()?);
        let path = |side: &Side| FilePath::new(&side.path).ok();
        Some(if side.page.is_some() {
            Touched::Page {
                before: from.and_then(Side::page_state),
                after: to.and_then(Side::page_state),
            }
        } else if let Some((from, to)) = self.as_move() {
            Touched::MovedFile { from: path(from)?, to: path(to)? }
        } else {
            let (before, after) = (from.and_then(Side::revision), to.and_then(Side::revision));
            Touched::File {
                path: path(side)?,
                before,
                after,
                mode: from.and_then(|from| from.mode),
            }
        })
    }
}

impl LoggedChange {
    pub fn id(&self) -> ChangeId {
        ChangeId::new(format!("{}-{}", self.number, self.token))
    }

    pub fn into_record(self) -> ChangeRecord {
        ChangeRecord {
            id: self.id(),
            date: self.date,
            author: self.author,
            message: self.message,
            touched: self.items.iter().filter_map(Item::to_touched).collect(),
            undoes: self.undoes.iter().map(ChangeId::new).collect(),
            left_out: self.left_out,
        }
    }
}
