//! A change to a wiki as a value. An operation computes one, a preview shows it, a store saves it.

use wikismith_markup::lines::one_line;
use wikismith_markup::unified_diff;

use crate::names::{ChangeId, FilePath, PageId};
use crate::page::{Page, PageRef};

const MESSAGE_CHARS: usize = 300;

/// What happens to one page. Each [`Page`] is as it was read, and so names the version expected.
#[derive(Debug, Clone)]
pub enum Change {
    /// Expects that there is no such page.
    Create {
        page: PageRef,
        text: String,
    },
    Update {
        page: Page,
        text: String,
    },
    Delete {
        page: Page,
    },
    /// Expects that `to`, which is another id, is free. History follows the page.
    Rename {
        page: Page,
        to: PageRef,
        text: String,
    },
}

impl Change {
    /// The page as it is before the change.
    pub fn old(&self) -> Option<&Page> {
        match self {
            Self::Create { .. } => None,
            Self::Update { page, .. } | Self::Delete { page } | Self::Rename { page, .. } => {
                Some(page)
            }
        }
    }

    /// The page's text after the change.
    pub fn new_text(&self) -> Option<&str> {
        match self {
            Self::Create { text, .. } | Self::Update { text, .. } | Self::Rename { text, .. } => {
                Some(text)
            }
            Self::Delete { .. } => None,
        }
    }

    pub(crate) fn new_text_mut(&mut self) -> Option<&mut String> {
        match self {
            Self::Create { text, .. } | Self::Update { text, .. } | Self::Rename { text, .. } => {
                Some(text)
            }
            _ => None,
        }
    }

    /// The page's id after the change, or its last one if it is deleted.
    pub fn id(&self) -> &PageId {
        match self {
            Self::Create { page, .. } | Self::Rename { to: page, .. } => &page.id,
            Self::Update { page, .. } | Self::Delete { page } => &page.id,
        }
    }

    pub fn diff(&self) -> String {
        let old = self.old().map_or("", |page| &page.text);
        let diff = unified_diff(self.id().as_str(), old, self.new_text().unwrap_or_default());
        match self {
            Self::Rename { page, to, .. } => rename_diff(&page.id, &to.id) + &diff,
            _ => diff,
        }
    }
}

/// What happens to a file that is no page. See [`Capabilities::files`](crate::Capabilities::files).
#[derive(Debug, Clone)]
pub enum FileChange {
    /// Expects the bytes `old`. On either side, `None` stands for no file.
    Write { path: FilePath, old: Option<Vec<u8>>, new: Option<Vec<u8>> },
    /// Expects that `from` is there and `to` is free.
    Move { from: FilePath, to: FilePath },
}

impl FileChange {
    pub fn paths(&self) -> Vec<&FilePath> {
        match self {
            Self::Write { path, .. } => vec![path],
            Self::Move { from, to } => vec![from, to],
        }
    }

    /// Whether the file is moved or deleted.
    pub(crate) fn leaves_its_place(&self) -> bool {
        matches!(self, Self::Move { .. } | Self::Write { new: None, .. })
    }

    pub fn diff(&self) -> String {
        match self {
            Self::Write { path, old, new } => {
                file_diff(path.as_str(), old.as_deref(), new.as_deref())
            }
            Self::Move { from, to } => rename_diff(from, to),
        }
    }
}

pub(crate) fn rename_diff(from: &impl std::fmt::Display, to: &impl std::fmt::Display) -> String {
    format!("rename from {from}\nrename to {to}\n")
}

pub(crate) fn file_diff(path: &str, old: Option<&[u8]>, new: Option<&[u8]>) -> String {
    match [old, new].map(|bytes| std::str::from_utf8(bytes.unwrap_or_default())) {
        [Ok(old), Ok(new)] => unified_diff(path, old, new),
        _ => format!("Binary file {path} has {} bytes now\n", new.map_or(0, <[u8]>::len)),
    }
}

/// Changes that are saved together. The first is the one that the caller named, and no two have
/// a page or a file in common.
#[derive(Debug, Clone, Default)]
pub struct ChangeSet {
    changes: Vec<Change>,
    files: Vec<FileChange>,
}

impl ChangeSet {
    /// An update that leaves the text as it is makes no revision, so it is left out.
    pub fn push(&mut self, change: Change) {
        if !matches!(&change, Change::Update { page, text } if page.text == *text) {
            self.changes.push(change);
        }
    }

    pub fn push_file(&mut self, change: FileChange) {
        if !matches!(&change, FileChange::Write { old, new, .. } if old == new) {
            self.files.push(change);
        }
    }

    pub fn files(&self) -> &[FileChange] {
        &self.files
    }

    /// The unified diff of all pages and files.
    pub fn diff(&self) -> String {
        self.changes
            .iter()
            .map(Change::diff)
            .chain(self.files.iter().map(FileChange::diff))
            .collect()
    }

    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Takes the changes to pages out, and leaves those to files.
    pub fn take_changes(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.changes)
    }

    /// Where `new_text` gives a text for a change, that takes the place of its own.
    pub(crate) fn replace_texts<E>(
        &mut self,
        mut new_text: impl FnMut(&Change) -> Result<Option<String>, E>,
    ) -> Result<(), E> {
        for mut change in std::mem::take(&mut self.changes) {
            if let Some((new, text)) = new_text(&change)?.zip(change.new_text_mut()) {
                *text = new;
            }
            self.push(change);
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty() && self.files.is_empty()
    }

    /// Every id that is touched: for a rename, the old one and then the new one.
    pub fn ids(&self) -> impl Iterator<Item = &PageId> {
        self.changes.iter().flat_map(|change| {
            let left = change.old().map(|page| &page.id).filter(|old| *old != change.id());
            left.into_iter().chain([change.id()])
        })
    }
}

impl From<Change> for ChangeSet {
    fn from(change: Change) -> Self {
        std::iter::once(change).collect()
    }
}

impl FromIterator<Change> for ChangeSet {
    fn from_iter<I: IntoIterator<Item = Change>>(changes: I) -> Self {
        let mut set = Self::default();
        changes.into_iter().for_each(|change| set.push(change));
        set
    }
}

/// What a write leaves in the wiki's history.
#[derive(Debug, Clone)]
pub struct Note {
    action: &'static str,
    message: String,
    undoes: Vec<ChangeId>,
}

impl Note {
    /// A caller's message becomes one line, so that it cannot forge an entry in any log.
    pub fn new(
        action: &'static str,
        given: Option<&str>,
        default: impl FnOnce() -> String,
    ) -> Self {
        let given = given
            .map(|message| one_line(message, MESSAGE_CHARS))
            .filter(|message| !message.is_empty());
        let message = given.unwrap_or_else(|| one_line(&default(), MESSAGE_CHARS));
        Self { action, message, undoes: Vec::new() }
    }

    #[must_use]
    pub fn undoing(self, undoes: Vec<ChangeId>) -> Self {
        Self { undoes, ..self }
    }

    /// The changes that this write takes back.
    pub fn undoes(&self) -> &[ChangeId] {
        &self.undoes
    }

    /// One word for a log, such as `edit` or `move`.
    pub fn action(&self) -> &'static str {
        self.action
    }

    /// One line, which is never empty.
    pub fn message(&self) -> &str {
        &self.message
    }
}
