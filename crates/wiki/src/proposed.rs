//! A change that is kept for someone to approve. It is stored, so its keys are a format.

use std::path::PathBuf;

use base64::prelude::*;
use serde::{Deserialize, Serialize};

use crate::change::{Change, ChangeSet, FileChange, Note};
use crate::links::warnings::LinkWarning;
use crate::names::{PageId, WikiName};
use crate::record::Comparison;

/// A write that was checked, and then not made.
#[derive(Debug, Clone)]
pub struct Held {
    pub wiki: WikiName,
    /// The wiki's top, if it is a folder on this machine.
    pub folder: Option<PathBuf>,
    pub note: Note,
    pub proposed: Proposed,
    pub link_warnings: Vec<LinkWarning>,
}

/// Each page and file, with all its bytes before and after.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Proposed {
    pub(crate) pages: Vec<ProposedPage>,
    pub(crate) files: Vec<ProposedFile>,
    /// The page and target of each link that the proposer was warned of.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) warned_links: Vec<(PageId, String)>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct ProposedPage {
    pub before: Option<PageText>,
    pub after: Option<PageText>,
    pub title: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct PageText {
    pub id: PageId,
    pub text: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ProposedFile {
    Write { path: PageId, old: Option<Bytes>, new: Option<Bytes> },
    Move { from: PageId, to: PageId },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Bytes(pub Vec<u8>);

impl From<Bytes> for String {
    fn from(bytes: Bytes) -> Self {
        BASE64_STANDARD.encode(bytes.0)
    }
}

impl TryFrom<String> for Bytes {
    type Error = base64::DecodeError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        BASE64_STANDARD.decode(text).map(Self)
    }
}

impl Proposed {
    pub fn of(changes: &ChangeSet, warnings: &[LinkWarning]) -> Self {
        let page = |change: &Change| ProposedPage {
            before: change
                .old()
                .map(|page| PageText { id: page.id.clone(), text: page.text.clone() }),
            after: change
                .new_text()
                .map(|text| PageText { id: change.id().clone(), text: text.to_owned() }),
            title: match change {
                Change::Create { page, .. } | Change::Rename { to: page, .. } => page.title.clone(),
                Change::Update { page, .. } | Change::Delete { page } => page.title.clone(),
            },
        };
        let file = |change: &FileChange| match change.clone() {
            FileChange::Write { path, old, new } => ProposedFile::Write {
                path: path.as_id().clone(),
                old: old.map(Bytes),
                new: new.map(Bytes),
            },
            FileChange::Move { from, to } => {
                ProposedFile::Move { from: from.as_id().clone(), to: to.as_id().clone() }
            }
        };
        Self {
            pages: changes.changes().iter().map(page).collect(),
            files: changes.files().iter().map(file).collect(),
            warned_links: warnings.iter().map(LinkWarning::link).collect(),
        }
    }

    /// Adds a later write of the same call, but for what it has in common with this one.
    pub fn extend(&mut self, mut later: Self) {
        let names = self.names();
        later.pages.retain(|page| {
            page.before.iter().chain(&page.after).all(|side| !names.contains(&side.id))
        });
        later.files.retain(
            |file| !matches!(file, ProposedFile::Write { path, .. } if names.contains(path)),
        );
        self.pages.append(&mut later.pages);
        self.files.append(&mut later.files);
        self.warned_links.append(&mut later.warned_links);
    }

    /// Every id and path that it touches.
    pub fn names(&self) -> Vec<PageId> {
        self.comparisons().flat_map(|one| std::iter::once(one.name).chain(one.moved_from)).collect()
    }

    pub fn comparisons(&self) -> impl Iterator<Item = Comparison> {
        let pages = self.pages.iter().filter_map(|ProposedPage { before, after, .. }| {
            let name = after.as_ref().or(before.as_ref())?.id.clone();
            let moved_from =
                before.as_ref().map(|before| before.id.clone()).filter(|old| *old != name);
            let [old, new] = [before, after]
                .map(|side| side.as_ref().map(|side| side.text.clone().into_bytes()));
            Some(Comparison { name, moved_from, old, new })
        });
        pages.chain(self.files.iter().cloned().map(|file| match file {
            ProposedFile::Write { path, old, new } => Comparison {
                name: path,
                moved_from: None,
                old: old.map(|old| old.0),
                new: new.map(|new| new.0),
            },
            ProposedFile::Move { from, to } => {
                Comparison { name: to, moved_from: Some(from), old: None, new: None }
            }
        }))
    }
}
