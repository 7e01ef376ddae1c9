//! One change as it is stored: first in the journal, and then as a line of the change log.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{ChangeId, ChangeRecord, OlderLink};

use crate::folders::FolderChanges;
use crate::item::Item;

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
    /// Whether this is what was left of a change after its rollback.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_partial: bool,
    /// Whether git had put that away, so that it is shown only if it comes back.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_shelved: bool,
    #[serde(default, skip_serializing_if = "FolderChanges::is_empty")]
    pub folders: FolderChanges,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub older_links: Vec<OlderLink>,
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
            is_partial: self.is_partial || !self.left_out.is_empty(),
            left_out: self.left_out,
            older_links: self.older_links,
        }
    }
}
