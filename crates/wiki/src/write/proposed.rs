//! A change that is kept for someone to approve. It is stored, so its keys are a format.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{
    Change, ChangeId, ChangeSet, Comparison, FileChange, FilePath, LinkWarning, PageFile, PageId,
    PageOrFile,
};

/// Each page and file, with all its bytes before and after.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Proposed {
    pub(super) pages: Vec<ProposedPage>,
    pub(super) files: Vec<FileChange>,
    pub(super) moved_folder: Option<(FilePath, FilePath)>,
    /// The page and target of each link that the proposer was warned of.
    pub(super) warned_links: Vec<(PageId, String)>,
    /// The time that the write took for now.
    pub(super) clock: Timestamp,
    /// A digest for each thing that the write replaces or goes by.
    pub(super) relied_on: Vec<String>,
    /// The changes that it takes back. Whoever keeps it lists these with its message.
    #[serde(skip)]
    pub undoes: Vec<ChangeId>,
    /// Whether an approval has begun and never ended. Its steps must then not be taken again.
    #[serde(skip)]
    pub may_be_saved: bool,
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

impl Proposed {
    pub(super) fn of(changes: &ChangeSet, warnings: &[LinkWarning]) -> Self {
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
        Self {
            pages: changes.pages().iter().map(page).collect(),
            files: changes.files().to_vec(),
            moved_folder: changes.moved_folder().cloned(),
            warned_links: warnings.iter().map(LinkWarning::link).collect(),
            ..Self::default()
        }
    }

    /// Every page and file that it touches.
    pub fn names(&self) -> Vec<PageOrFile> {
        self.comparisons().flat_map(|one| std::iter::once(one.name).chain(one.moved_from)).collect()
    }

    pub fn comparisons(&self) -> impl Iterator<Item = Comparison<'_>> {
        let pages = self.pages.iter().filter_map(|ProposedPage { before, after, .. }| {
            let id = &after.as_ref().or(before.as_ref())?.id;
            let before = before.as_ref().map(|page| (&page.id, &*page.text));
            Some(Comparison::of_page(id, before, after.as_ref().map(|page| &*page.text)))
        });
        pages.chain(self.files.iter().map(FileChange::comparison))
    }
}
