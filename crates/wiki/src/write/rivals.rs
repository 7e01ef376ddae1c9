//! Whether saving one proposal would make another stale.

use std::collections::HashSet;

use super::approval::finish_as_proposed;
use super::draft::{Draft, Mode};
use crate::{
    ChangeSet, Deadline, ErrorKind, FileChange, Landing, PageId, Proposed, Result, WRITE_TIMEOUT,
    Wiki,
};

/// What a proposal would do if it were saved now.
pub struct Prospect {
    changes: ChangeSet,
    /// The page and the anchor of each link that it adds.
    new_links: Vec<(PageId, Option<String>)>,
}

impl Prospect {
    pub fn new(wiki: &Wiki, changes: ChangeSet) -> Result<Self> {
        let mut new_links = Vec::new();
        for change in changes.pages() {
            let (syntax, text) =
                (wiki.syntax_for(change.id())?, change.new_text().unwrap_or_default());
            let old = syntax.survey(change.old().map_or("", |page| &page.text)).links;
            let known: HashSet<String> = old.into_iter().map(|link| link.target).collect();
            let mut links = syntax.survey(text).links;
            links.retain(|link| !known.contains(&link.target));
            for one in if links.is_empty() {
                Vec::new()
            } else {
                wiki.landings(change.id(), text, &links)?
            } {
                if let Landing::Page { page, anchor } = one.landing {
                    new_links.push((page.id, anchor.map(|anchor| anchor.id)));
                }
            }
        }
        Ok(Self { changes, new_links })
    }

    /// Whether it changes or newly links to one of these pages or files.
    pub fn concerns(&self, names: &[String]) -> bool {
        let files =
            self.changes.files().iter().flat_map(FileChange::paths).map(|path| path.as_str());
        let pages = self.changes.ids().chain(self.new_links.iter().map(|(id, _)| id));
        pages.map(PageId::as_str).chain(files).any(|own| names.iter().any(|name| name == own))
    }

    /// Runs the `steps` of the other proposal on the pages as this one leaves them.
    pub fn outdates(
        &self,
        wiki: &Wiki,
        other: &Proposed,
        steps: Option<impl FnOnce(&mut Draft<'_>) -> Result<()>>,
    ) -> Result<bool> {
        let mut draft =
            Draft::new(wiki, Mode::Preview, Some(other.clock), Deadline::after(WRITE_TIMEOUT));
        draft.assume(&self.changes)?;
        match finish_as_proposed(draft, other, steps) {
            Ok((done, _)) => {
                Ok(self.needs_repair_after(wiki, &done.changes)
                    || self.adds_same_file(&done.changes))
            }
            Err(error)
                if matches!(error.kind, ErrorKind::VersionConflict | ErrorKind::AlreadyExists) =>
            {
                Ok(true)
            }
            Err(error) => Err(error),
        }
    }

    /// The catalog does not know this proposal's links yet, so that run has not repaired them.
    fn needs_repair_after(&self, wiki: &Wiki, other: &ChangeSet) -> bool {
        self.new_links.iter().any(|(id, anchor)| {
            let loses_anchor = |text: &str| {
                let anchors = wiki.syntax_for(id).map(|syntax| syntax.survey(text).anchors);
                anchor
                    .as_ref()
                    .is_some_and(|id| anchors.is_ok_and(|all| all.iter().all(|one| one.id != *id)))
            };
            other.pages().iter().any(|change| {
                change.moved_from() == Some(id)
                    || change.id() == id && change.new_text().is_some_and(loses_anchor)
            })
        })
    }

    fn adds_same_file(&self, other: &ChangeSet) -> bool {
        let is_added = |change: &&FileChange| matches!(change, FileChange::Write { old: None, .. });
        let mut added = self.changes.files().iter().filter(is_added);
        added.any(|own| other.files().iter().any(|theirs| theirs.path() == own.path()))
    }
}
