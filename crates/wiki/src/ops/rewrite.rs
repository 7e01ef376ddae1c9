//! Giving one page a new text. Edits, restores and updates are all made of this.

use crate::change::Change;
use crate::change::ChangeSet;
use crate::error::Result;
use crate::links::relocations::{MovedAnchor, Relocations};
use crate::links::warnings::LinkWarning;
use crate::names::{ChangeId, PageId, RevisionId};
use crate::page::Page;
use crate::text::digest;
use crate::wiki::Wiki;
use crate::write::{Mode, Notice};

#[derive(Debug, Clone)]
pub struct Rewritten {
    /// The page as it now is, or after a preview as it would be.
    pub page: Page,
    pub changed: bool,
    /// Whether the store changed our own text as it saved, and merged no other into it.
    pub(crate) is_prepared: bool,
    pub previous_revision: Option<RevisionId>,
    pub change: Option<ChangeId>,
    pub diff: String,
    pub notice: Notice,
    pub link_warnings: Vec<LinkWarning>,
    /// The other pages whose links were changed.
    pub links_repaired: Vec<PageId>,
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
        self.rewrite_with_links(id, mode, |page| {
            let (text, computed) = compute(page)?;
            Ok((text, Vec::new(), computed))
        })
    }

    /// The same, where `compute` also returns the anchors whose links are to follow them.
    pub(crate) fn rewrite_with_links<T>(
        &self,
        id: &PageId,
        mode: Mode<'_>,
        mut compute: impl FnMut(&Page) -> Result<(String, Vec<MovedAnchor>, T)>,
    ) -> Result<(Rewritten, T)> {
        let mut done = self.write(mode, Some(id), || {
            let page = self.read(id)?;
            let (text, anchors, computed) = compute(&page)?;
            // A page may be large, so a new text is held only once, by its change.
            let unchanged = if text == page.text { text.clone() } else { String::new() };
            let now = Page { text: unchanged, ..page.without_text() };
            let mut changes = ChangeSet::from(Change::Update { page, text });
            if !anchors.is_empty() {
                changes =
                    self.repair_links(changes, &Relocations { anchors, ..Relocations::default() })?;
            }
            let own_change = changes.changes().first().filter(|change| change.id() == id);
            let planned_digest = own_change.and_then(Change::new_text).map(digest);
            Ok((changes, (now, planned_digest, computed)))
        })?;
        let (saved, diff, changed) =
            (done.first_saved(), done.changes.diff(), !done.changes.is_empty());
        let links_repaired = done.changes.ids().filter(|other| *other != id).cloned().collect();
        let (page, planned_digest, computed) = done.planned;
        let text = match done.changes.take_changes().into_iter().next() {
            Some(Change::Update { page, text }) if page.id == *id => text,
            // The store has found that it would save the old text again.
            _ if planned_digest.is_some() => self.read(id)?.text,
            _ => page.text,
        };
        let rewritten = Rewritten {
            is_prepared: saved.merged_text.is_none()
                && planned_digest.is_some_and(|planned| planned != digest(&text)),
            page: Page {
                text: saved.merged_text.unwrap_or(text),
                version: saved.version.unwrap_or(page.version),
                ..page
            },
            changed,
            previous_revision: saved.previous_revision,
            diff,
            change: done.change,
            link_warnings: done.link_warnings,
            links_repaired,
            notice: done.notice,
        };
        Ok((rewritten, computed))
    }
}
