//! The line of JSON that starts a record of history.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{PageFile, PageId, Revision, RevisionId, digest};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Header {
    pub number: u64,
    pub page: String,
    pub title: String,
    /// The digest of the text. For a deletion, which has none, of the text that was deleted.
    pub version: String,
    pub date: Timestamp,
    pub author: String,
    pub message: String,
    pub bytes: u64,
    pub sections_changed: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deleted: bool,
    /// For a deletion: the file that the page had.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<PageFile>,
    /// Without this, the text is stored as it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub packed: Option<Packed>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Packed {
    pub bytes: u64,
    /// How many bytes before this record its key starts. A key itself has 0.
    pub key: u64,
}

impl Header {
    /// The record of a text that we did not write ourselves.
    pub fn outside(page: &str, title: &str, text: &[u8]) -> Self {
        Self {
            number: 0,
            page: page.to_owned(),
            title: title.to_owned(),
            version: digest(text),
            date: Timestamp::now(),
            author: "unknown".to_owned(),
            message: Revision::FOUND.to_owned(),
            bytes: text.len() as u64,
            sections_changed: None,
            deleted: false,
            file: None,
            packed: None,
        }
    }

    pub fn stored_bytes(&self) -> u64 {
        self.packed.map_or(self.bytes, |packed| packed.bytes)
    }

    pub fn is_key(&self) -> bool {
        self.packed.is_some_and(|packed| packed.key == 0)
    }

    /// What tells one record from all others, whichever file and format it is in.
    pub fn identity(&self) -> (Timestamp, String, bool) {
        (self.date, self.version.clone(), self.deleted)
    }

    pub fn revision_id(&self) -> RevisionId {
        RevisionId::new(format!("{}-{}", self.number, self.version))
    }

    /// `before` is the record that comes before this one.
    pub fn to_revision(&self, before: Option<&Self>) -> Revision {
        let moved_from = before.filter(|before| before.page != self.page);
        Revision {
            revision: self.revision_id(),
            author: self.author.clone(),
            date: self.date,
            message: self.message.clone(),
            bytes: Some(self.bytes),
            sections_changed: self.sections_changed.clone(),
            moved_from: moved_from.and_then(|before| PageId::new(&before.page).ok()),
            is_deletion: self.deleted,
        }
    }
}
