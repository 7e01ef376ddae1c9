//! The facts that an error carries for a program, beside its message.

use serde::Serialize;
use wikismith_markup::OutlineEntry;

use crate::{ChangeId, PageId, PageOrFile, PageRef, Revision, RevisionId, Version};

/// Each becomes one more key of the error's reply. The names are public contract.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    /// The wiki that the call named, which need not exist.
    Wiki(String),
    /// The page or file that is in the way.
    PageId(PageOrFile),
    /// The page that is in the way, in the words of the `forgejo` toolset.
    PageName(PageId),
    /// The version that a failed write left.
    Version(Version),
    CurrentVersion(Version),
    CurrentCommitSha(String),
    SectionVersion(String),
    CurrentText(String),
    Sections(Vec<Section>),
    Anchors(Vec<String>),
    Candidates(Vec<String>),
    /// The lines of the page on which an ambiguous `old_text` starts.
    Lines(Vec<usize>),
    /// The text that is most like an `old_text` which was not found, and its place.
    NearestText(String),
    NearestLine(usize),
    NearestSection(String),
    SimilarPages(Vec<PageRef>),
    Revisions(Vec<Revision>),
    /// Other people's revisions whose changes our write took off the page.
    DisplacedRevisions(Vec<RevisionId>),
    /// The change that a failed write has made all the same.
    Change(ChangeId),
    /// The pages that a failed write has saved, and those that it has not.
    SavedPages(Vec<PageOrFile>),
    UnsavedPages(Vec<PageOrFile>),
    /// The pages whose save was sent, and never answered.
    PerhapsSavedPages(Vec<PageOrFile>),
    /// The later change that keeps an earlier one from being undone.
    ConflictsWith(ChangeId),
    /// Which of several edits was refused, counted from 1.
    Edit(usize),
    /// What the call has found in the wiki before it failed, such as a change that it rolled back.
    Notice(String),
    RetryAfterSeconds(u64),
    /// The name that a repository has now.
    MovedTo(String),
}

/// A line of a page's outline.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Section {
    pub anchor: String,
    pub heading: String,
    pub level: u8,
    pub line: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub duplicate: bool,
}

impl From<OutlineEntry<'_>> for Section {
    fn from(entry: OutlineEntry<'_>) -> Self {
        Self {
            anchor: entry.anchor.to_owned(),
            heading: entry.heading.to_owned(),
            level: entry.level,
            line: entry.line,
            duplicate: entry.duplicate,
        }
    }
}
