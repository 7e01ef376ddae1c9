//! What becomes of the changes that a writer left unfinished when it was killed.

use std::collections::HashSet;

use wikismith_wiki::{ErrorKind, Notice, Result, digest};

use crate::change_log;
use crate::holder::{Holder, Partial, part};
use crate::journal::remains::Remains;
use crate::journal::{Journal, Stage, Unfinished};
use crate::logged_change::LoggedChange;

/// What was found in the wiki, for the caller to be told.
#[derive(Debug, Default)]
pub(crate) struct Findings {
    pub notice: Notice,
    /// For a process that may not write: what is there of the changes that are not listed yet.
    pub unlisted: Vec<LoggedChange>,
}

fn count(files: usize) -> String {
    if files == 1 { "1 file".to_owned() } else { format!("{files} files") }
}

impl Holder<'_> {
    /// The changes whose journals this user can read, with those journals.
    fn unfinished(&self) -> Result<Vec<(Journal<'_>, Unfinished)>> {
        let mut found = Vec::new();
        for record in self.state.records() {
            let mut journal = Journal::at(self.tree, self.state, record.clone());
            match journal.read() {
                Ok(Some(change)) => found.push((journal, change)),
                // Nothing of it is in the wiki, but in a clone its removal would be a change.
                Ok(None) if self.is_read_only || self.state.came_with_clone(&record) => {}
                Ok(None) => journal.end().map_err(|cause| self.cannot_roll_back(&cause))?,
                // It is about another user's private pages.
                Err(error) if error.kind == ErrorKind::Forbidden => {}
                Err(error) => return Err(error),
            }
        }
        Ok(found)
    }

    /// Rolls back what was not made, and lists what was. A process that may not write only looks.
    pub fn settle(&self) -> Result<Findings> {
        let mut findings = Findings::default();
        let mut is_explained = false;
        for (mut journal, change) in self.unfinished()? {
            is_explained |= change.stage != Stage::Single;
            self.settle_one(&journal, change, &mut findings)?;
            if !self.is_read_only {
                let ended = journal.end().and_then(|()| self.lock.clear_staging());
                ended.map_err(|cause| self.cannot_roll_back(&cause))?;
            }
        }
        let staging = self.state.staging();
        if staging.symlink_metadata().is_err() || is_explained && self.is_read_only {
            return Ok(findings);
        }
        let journal = Journal::new(self.tree, self.state, self.writer, Stage::Staging);
        if let Some(change) = journal.of_first_format() {
            self.settle_one(&journal, change, &mut findings)?;
        } else if !journal.has_litter_of_first_format() {
            findings.notice.add(format!(
                "{} is left from a change that was interrupted in another copy of this folder, or under another user, so some pages may hold half of that change. Nothing was done about it. Remove that folder once the pages are checked.",
                staging.display()
            ));
            return Ok(findings);
        }
        if !self.is_read_only {
            journal.end_first_format().map_err(|cause| self.cannot_roll_back(&cause))?;
        }
        Ok(findings)
    }

    fn settle_one(
        &self,
        journal: &Journal<'_>,
        change: Unfinished,
        findings: &mut Findings,
    ) -> Result<()> {
        let failed = |cause| self.cannot_roll_back(&cause);
        if change.stage == Stage::Staging
            || change_log::has(self.state, &change.entry).map_err(failed)?
        {
            return Ok(());
        }
        let remains = journal.remains(&change).map_err(failed)?;
        let found = remains.iter().filter_map(Remains::item).count();
        if change.stage == Stage::Single && found == 0 {
            if !self.is_read_only {
                change.entry.folders.reversed(self.tree).remove_empty(self.tree);
            }
            return Ok(());
        } else if change.stage == Stage::Single {
            if self.is_read_only {
                findings.unlisted.push(change.entry);
            } else {
                change.entry.folders.remove_empty(self.tree);
                self.list(change.entry, &Vec::from_iter(change.texts.iter().map(Vec::as_slice)))?;
            }
            return Ok(());
        }
        let interrupted =
            format!("A change of {} was interrupted", count(change.entry.items.len()));
        if self.is_read_only {
            if found > 0 {
                findings.unlisted.push(part(&change, &remains, Remains::item).0);
                findings.notice.add(format!(
                    "{interrupted}, and is half done: it is in {}. This process is read-only, and leaves that as it is. The next one that may write rolls it back.",
                    count(found)
                ));
            }
            return Ok(());
        }
        let left = self.roll_back(journal, &change, &remains)?;
        findings.notice.add(match &left {
            None => format!("{interrupted}, and has been rolled back."),
            Some(Partial { entry, .. }) => format!(
                "{interrupted}, and has been rolled back except in {}, which could not be without a loss.",
                count(entry.items.len())
            ),
        });
        findings.notice.extend(left.and_then(|left| way_back(&change, left)));
        if change.may_touch_files && self.shelve(&change, &remains)? {
            findings.notice.add("A git stash or another branch may still hold a part of it. If that comes back, it is listed as a partial change.");
        }
        Ok(())
    }
}

/// A journal of format 1 has no copy of a text that has been edited since, which an undo needs.
fn way_back(change: &Unfinished, Partial { entry, change: id }: Partial) -> Option<String> {
    let known: HashSet<String> = change.texts.iter().map(digest).collect();
    let mut written = entry.items.iter().filter_map(|item| item.written()?.version.as_ref());
    let way = if change.may_touch_files && written.all(|version| known.contains(version)) {
        "which can be undone"
    } else {
        "which cannot be undone as a whole; compare its pages with their history"
    };
    Some(format!("What is left is listed as the partial change {}, {way}.", id?))
}
