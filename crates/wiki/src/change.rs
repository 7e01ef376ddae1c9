//! A change to a wiki as a value. An operation computes one, a preview shows it, a store saves it.

use wikismith_markup::lines::one_line;
use wikismith_markup::unified_diff;

use crate::names::PageId;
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
            Self::Rename { page, to, .. } => {
                format!("rename from {}\nrename to {}\n{diff}", page.id, to.id)
            }
            _ => diff,
        }
    }
}

/// Changes that are saved together. The first is the one that the caller named.
#[derive(Debug, Clone, Default)]
pub struct ChangeSet {
    changes: Vec<Change>,
}

impl ChangeSet {
    /// An update that leaves the text as it is makes no revision, so it is left out.
    pub fn push(&mut self, change: Change) {
        if !matches!(&change, Change::Update { page, text } if page.text == *text) {
            self.changes.push(change);
        }
    }

    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    pub fn into_changes(self) -> Vec<Change> {
        self.changes
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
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
        Self { action, message: given.unwrap_or_else(|| one_line(&default(), MESSAGE_CHARS)) }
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
