//! Giving one page a new text. Edits, restores and updates are all made of this.

use crate::change::Change;
use crate::error::Result;
use crate::names::{PageId, RevisionId};
use crate::page::Page;
use crate::wiki::Wiki;
use crate::write::{Mode, Notice};

#[derive(Debug, Clone)]
pub struct Rewritten {
    /// The page as it now is, or after a preview as it would be.
    pub page: Page,
    pub changed: bool,
    pub previous_revision: Option<RevisionId>,
    pub diff: String,
    pub notice: Notice,
}

impl Wiki {
    /// `compute` gets the page as it is, checks its version, and returns its new text. Text that
    /// comes back the same makes no revision.
    pub fn rewrite<T>(
        &self,
        id: &PageId,
        mode: Mode<'_>,
        mut compute: impl FnMut(&Page) -> Result<(String, T)>,
    ) -> Result<(Rewritten, T)> {
        let done = self.write(mode, Some(id), || {
            let page = self.read(id)?;
            let (text, computed) = compute(&page)?;
            let now = Page { text: text.clone(), ..page.without_text() };
            Ok((Change::Update { page, text }.into(), (now, computed)))
        })?;
        let saved = done.first_saved();
        let (page, computed) = done.planned;
        let rewritten = Rewritten {
            page: Page {
                text: saved.merged_text.unwrap_or(page.text),
                version: saved.version.unwrap_or(page.version),
                ..page
            },
            changed: !done.changes.is_empty(),
            previous_revision: saved.previous_revision,
            diff: done.changes.changes().iter().map(Change::diff).collect(),
            notice: done.notice,
        };
        Ok((rewritten, computed))
    }
}
