//! Saving a change that was proposed earlier: just that diff, or nothing.

use wikismith_markup::{OnOverlap, Outline, merge};

use crate::change::{Change, ChangeSet, FileChange};
use crate::error::{Error, ErrorKind, Result};
use crate::links::warnings::LinkWarning;
use crate::names::{FilePath, PageId};
use crate::page::{Page, PageRef};
use crate::proposed::{PageText, Proposed, ProposedFile, ProposedPage};
use crate::wiki::Wiki;
use crate::write::{Done, Mode};

impl Wiki {
    /// Other people's edits to other sections are kept. Any other is a `version_conflict`. A text that
    /// is already as proposed is left alone, so that this can be repeated after a crash.
    pub fn save_proposed(&self, proposed: &Proposed, mode: Mode<'_>) -> Result<Done<()>> {
        self.backend.store.refresh()?;
        self.write(mode, None, || {
            let pages =
                proposed.pages.iter().filter_map(|page| self.page_as_proposed(page).transpose());
            let mut changes = pages.collect::<Result<ChangeSet>>()?;
            for file in &proposed.files {
                self.file_as_proposed(file)?
                    .into_iter()
                    .for_each(|change| changes.push_file(change));
            }
            self.check_moves_repair_all(proposed, &changes)?;
            Ok((changes, ()))
        })
    }

    /// A move repairs the links that it knew of. One that was made since would be left broken.
    fn check_moves_repair_all(&self, proposed: &Proposed, changes: &ChangeSet) -> Result<()> {
        let moves = changes.changes().iter().any(|change| matches!(change, Change::Rename { .. }))
            || changes.files().iter().any(|file| matches!(file, FileChange::Move { .. }));
        let warnings = if moves { self.link_warnings(changes)? } else { Vec::new() };
        match warnings.iter().find(|warning| !proposed.warned_links.contains(&warning.link())) {
            Some(LinkWarning { page, target, .. }) => {
                Err(stale(format!("the move would now break the link to {target:?} in {page}")))
            }
            None => Ok(()),
        }
    }

    fn page_as_proposed(
        &self,
        ProposedPage { before, after, title }: &ProposedPage,
    ) -> Result<Option<Change>> {
        let read = |side: &Option<PageText>| {
            Ok::<_, Error>(
                side.as_ref().map(|side| self.read_if_there(&side.id)).transpose()?.flatten(),
            )
        };
        let (old, there) = (read(before)?, read(after)?);
        let named = |after: &PageText| PageRef { id: after.id.clone(), title: title.clone() };
        Ok(Some(match (before, after, old, there) {
            (_, Some(after), None, Some(there)) if there.text == after.text => return Ok(None),
            // The page may have moved, and would then outlive a delete that reported success.
            (Some(before), None, None, _) => {
                return Err(stale(format!("{} has been moved or deleted", before.id)));
            }
            (None, Some(after), _, None) => {
                Change::Create { page: named(after), text: after.text.clone() }
            }
            (Some(before), None, Some(page), _) if page.text == before.text => {
                Change::Delete { page }
            }
            (Some(before), Some(after), Some(page), there)
                if before.id == after.id || there.is_none() =>
            {
                let text = self
                    .with_other_sections(before, after, &page)
                    .ok_or_else(|| outdated(&page.id))?;
                if before.id == after.id {
                    Change::Update { page, text }
                } else {
                    Change::Rename { page, to: named(after), text }
                }
            }
            (_, Some(side), ..) | (Some(side), ..) => return Err(outdated(&side.id)),
            (None, None, ..) => return Ok(None),
        }))
    }

    /// The proposed text, with what has been done since to the sections that it leaves alone.
    fn with_other_sections(
        &self,
        before: &PageText,
        after: &PageText,
        now: &Page,
    ) -> Option<String> {
        if now.text == before.text || now.text == after.text {
            return Some(after.text.clone());
        }
        let [then, proposed] = [before, after].map(|side| Outline::parse(&*side.text, now.syntax));
        let ours = proposed.changed_since(&then);
        if now.outline().changed_since(&then).iter().any(|section| ours.contains(section)) {
            return None;
        }
        merge(&before.text, &after.text, &now.text, OnOverlap::Fail).or_else(|| {
            let [before, after] = [before, after]
                .map(|side| self.backend.conventions.with_upkeep_of(&now.text, side.text.clone()));
            merge(&before, &after, &now.text, OnOverlap::Fail)
        })
    }

    fn file_as_proposed(&self, file: &ProposedFile) -> Result<Option<FileChange>> {
        let has = |path: &PageId| self.backend.store.has_file(path.as_str());
        match file {
            ProposedFile::Move { from, to } if has(from) != has(to) => {
                let change = FileChange::Move {
                    from: FilePath::new(from.as_str())?,
                    to: FilePath::new(to.as_str())?,
                };
                Ok(has(from).then_some(change))
            }
            ProposedFile::Move { from, .. } => Err(outdated(from)),
            ProposedFile::Write { path: name, old, new } => {
                let path = FilePath::new(name.as_str())?;
                let ([old, new], now) = (
                    [old, new].map(|bytes| bytes.clone().map(|bytes| bytes.0)),
                    self.read_file(&path)?,
                );
                if now != old && now != new {
                    return Err(outdated(name));
                }
                Ok(Some(FileChange::Write { path, old: now, new }))
            }
        }
    }
}

fn outdated(name: &PageId) -> Error {
    stale(format!("what the proposal changes in {name} has been changed since"))
}

fn stale(message: String) -> Error {
    Error::new(ErrorKind::VersionConflict, message, "Nothing was written. Ask for a new proposal.")
}
