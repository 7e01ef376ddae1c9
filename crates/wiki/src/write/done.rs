//! What a write has done, or would do.

use crate::{
    ChangeId, ChangeSet, Error, LinkWarning, Mentions, Note, Notice, Page, PageId, PageOrFile,
    Proposed, RevisionId, SavedPage, Version,
};

#[derive(Debug)]
pub struct Done {
    pub changes: ChangeSet,
    pub note: Note,
    /// The page that the write is about, unless it is about several.
    pub page: Option<PageId>,
    /// `None` unless something was saved, and the store has recorded it.
    pub change: Option<ChangeId>,
    /// What to keep for approval. Only a proposal that changes something has it.
    pub proposed: Option<Proposed>,
    pub notice: Notice,
    /// The pages that are changed only so that their links keep working.
    pub links_repaired: Vec<PageId>,
    /// The links that the changes break, or send elsewhere.
    pub link_warnings: Vec<LinkWarning>,
    /// The lines of the project that still name what has moved. `None` where none were looked for.
    pub unrepaired: Option<Mentions>,
    /// What was left out of a draft whose pages are [independent](crate::Draft::allow_failures).
    pub refused: Vec<(PageOrFile, Error)>,
    /// Each page and file that was saved, in that order.
    pub saved: Vec<SavedName>,
    /// The page that the write is about, if it stays as it is.
    pub(crate) unchanged: Option<Page>,
}

#[derive(Debug, Clone)]
pub struct SavedName {
    pub name: PageOrFile,
    /// It is empty for a file.
    pub page: SavedPage,
    /// The part of the change that holds it.
    pub change: Option<ChangeId>,
}

impl Done {
    pub fn saved_page(&self, id: &PageId) -> Option<&SavedPage> {
        self.saved
            .iter()
            .find(|saved| matches!(&saved.name, PageOrFile::Page(own) if own == id))
            .map(|saved| &saved.page)
    }

    /// The version that the page which the write is about has in the wiki now.
    pub fn version(&self) -> Option<&Version> {
        let id = self.page.as_ref()?;
        match self.saved_page(id) {
            Some(saved) => saved.version.as_ref(),
            None => Some(&self.unchanged.as_ref().or_else(|| self.changes.of(id)?.old())?.version),
        }
    }

    /// The revision that brings back what the write has replaced in that page.
    pub fn previous_revision(&self) -> Option<&RevisionId> {
        self.saved_page(self.page.as_ref()?)?.previous_revision.as_ref()
    }

    /// The text that the write gives a page, without anything that the store has merged into it.
    pub(crate) fn text_of(&self, id: &PageId) -> Option<&str> {
        let unchanged = self.unchanged.as_ref().filter(|page| page.id == *id);
        unchanged.map(|page| &*page.text).or_else(|| self.changes.of(id)?.new_text())
    }
}
