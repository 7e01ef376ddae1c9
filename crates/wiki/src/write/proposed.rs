//! A change that is kept for someone to approve. It is stored, so its keys are a format.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::change::{Change, ChangeSet, FileChange};
use crate::links::warnings::LinkWarning;
use crate::names::{ChangeId, FilePath, PageId, PageOrFile};
use crate::page::PageFile;
use crate::record::Comparison;
use crate::text::Base64;

/// Each page and file, with all its bytes before and after.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Proposed {
    pub(super) pages: Vec<ProposedPage>,
    pub(super) files: Vec<ProposedFile>,
    /// The page and target of each link that the proposer was warned of.
    pub(super) warned_links: Vec<(PageId, String)>,
    /// The time that the write took for now.
    pub(super) clock: Timestamp,
    /// A digest for each thing that the write replaces or goes by.
    pub(super) basis: Vec<String>,
    /// The changes that it takes back. Whoever keeps it lists these with its message.
    #[serde(skip)]
    pub undoes: Vec<ChangeId>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct ProposedPage {
    pub before: Option<PageText>,
    pub after: Option<PageText>,
    pub title: String,
    /// The file that a page is to get back.
    pub file: Option<PageFile>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct PageText {
    pub id: PageId,
    pub text: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ProposedFile {
    Write { path: FilePath, old: Option<Base64>, new: Option<Base64>, mode: Option<u32> },
    Move { from: FilePath, to: FilePath },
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
            title: change.title().to_owned(),
            file: change.place().and_then(|place| place.file.clone()),
        };
        let file = |change: &FileChange| match change.clone() {
            FileChange::Write { path, old, new, mode } => {
                ProposedFile::Write { path, old: old.map(Base64), new: new.map(Base64), mode }
            }
            FileChange::Move { from, to } => ProposedFile::Move { from, to },
        };
        Self {
            pages: changes.changes().iter().map(page).collect(),
            files: changes.files().iter().map(file).collect(),
            warned_links: warnings.iter().map(LinkWarning::link).collect(),
            ..Self::default()
        }
    }

    /// Every page and file that it touches.
    pub fn names(&self) -> Vec<PageOrFile> {
        self.comparisons().flat_map(|one| std::iter::once(one.name).chain(one.moved_from)).collect()
    }

    pub fn comparisons(&self) -> impl Iterator<Item = Comparison> {
        let pages = self.pages.iter().filter_map(|ProposedPage { before, after, .. }| {
            let id = &after.as_ref().or(before.as_ref())?.id;
            let moved_from = before
                .as_ref()
                .filter(|old| old.id != *id)
                .map(|old| PageOrFile::Page(old.id.clone()));
            let [old, new] = [before, after]
                .map(|side| side.as_ref().map(|side| side.text.clone().into_bytes()));
            Some(Comparison { name: PageOrFile::Page(id.clone()), moved_from, old, new })
        });
        pages.chain(self.files.iter().cloned().map(|file| match file {
            ProposedFile::Write { path, old, new, .. } => {
                let [old, new] = [old, new].map(|side| side.map(|bytes| bytes.0));
                Comparison { name: PageOrFile::File(path), moved_from: None, old, new }
            }
            ProposedFile::Move { from, to } => {
                let (name, moved_from) = (PageOrFile::File(to), Some(PageOrFile::File(from)));
                Comparison { name, moved_from, old: None, new: None }
            }
        }))
    }
}
