//! The parts of MediaWiki's answers that several requests share.

use std::collections::BTreeMap;
use std::fmt;

use serde::Deserialize;
use wikismith_wiki::{PageId, PageRef, Result, RevisionId, Version};

#[derive(Deserialize)]
pub(crate) struct Reply<T> {
    pub query: T,
    /// The parameters that ask for the next batch. There are none after the last.
    #[serde(default, rename = "continue")]
    pub next: BTreeMap<String, serde_json::Value>,
}

/// A revision's number, which is unique in the whole wiki.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
pub(crate) struct RevisionNumber(pub u64);

impl RevisionNumber {
    pub fn version(self) -> Version {
        Version::new(self.to_string())
    }

    pub fn id(self) -> RevisionId {
        RevisionId::new(self.to_string())
    }
}

impl fmt::Display for RevisionNumber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Pages {
    pub pages: Vec<PageInfo>,
}

/// Which fields are filled depends on what was asked for.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct PageInfo {
    pub title: String,
    pub ns: i32,
    pub missing: bool,
    pub invalidreason: Option<String>,
    pub contentmodel: String,
    pub lastrevid: Option<RevisionNumber>,
    /// Newest first.
    pub revisions: Vec<RevisionInfo>,
    pub deletedrevisions: Vec<RevisionInfo>,
    pub linkshere: Vec<Titled>,
    pub transcludedin: Vec<Titled>,
    pub imageinfo: Vec<FileInfo>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct FileInfo {
    pub size: u64,
    pub url: String,
    /// When it was uploaded.
    pub timestamp: String,
}

/// An administrator can hide a revision's user, comment and text.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct RevisionInfo {
    pub revid: RevisionNumber,
    pub parentid: RevisionNumber,
    pub user: String,
    pub timestamp: jiff::Timestamp,
    pub comment: String,
    pub size: Option<u64>,
    pub slots: Slots,
}

#[derive(Default, Deserialize)]
pub(crate) struct Slots {
    pub main: Slot,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Slot {
    pub contentmodel: String,
    pub content: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct Titled {
    pub title: String,
    #[serde(default)]
    pub ns: i32,
}

/// A page's full title is its id too.
pub(crate) fn page_ref(title: String) -> Result<PageRef> {
    Ok(PageRef { id: PageId::new(&title)?, title })
}
