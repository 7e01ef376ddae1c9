//! Handing a change to the store: at once where that is atomic, and otherwise page by page.

use crate::change::{Change, ChangeSet, FileChange};
use crate::deadline::{Deadline, WRITE_TIMEOUT};
use crate::detail::Detail;
use crate::error::{Error, ErrorKind, Result, Written};
use crate::links::paths;
use crate::names::{ChangeId, PageId};
use crate::observer::SavedName;
use crate::store::{Commit, Outcome, Saved};
use crate::wiki::Wiki;

impl Wiki {
    pub(crate) fn commit(&self, commit: &Commit<'_>) -> Result<Outcome> {
        let changes = commit.changes;
        if self.capabilities().atomic_batch || changes.changes().len() + changes.files().len() < 2 {
            return self.commit_whole(commit);
        }
        let (mut all, mut ids, steps) = (Saved::default(), Vec::new(), steps(changes));
        for (at, (name, one)) in steps.iter().enumerate() {
            // Once a page is saved, stopping would be worse than being late.
            let later = Deadline::after(WRITE_TIMEOUT);
            let deadline = if at == 0 { commit.deadline } else { &later };
            let saved = match self.commit_whole(&Commit { changes: one, deadline, ..*commit }) {
                Ok(Outcome::Saved(saved)) => saved,
                stopped if at == 0 => return stopped,
                Ok(Outcome::Stale) => {
                    return Err(stopped_at(at, &steps, changed_meanwhile(name), &ids));
                }
                Err(error) => return Err(stopped_at(at, &steps, error, &ids)),
            };
            all.pages.extend(saved.pages);
            all.notice = all.notice.or(saved.notice);
            ids.extend(saved.change);
            self.caller.observer.progress(at + 1, steps.len());
        }
        Ok(Outcome::Saved(Saved { change: ChangeId::joined(&ids), ..all }))
    }

    fn commit_whole(&self, commit: &Commit<'_>) -> Result<Outcome> {
        let outcome = self.backend.store.commit(commit)?;
        if let Outcome::Saved(saved) = &outcome {
            let versions = saved.pages.iter().map(|page| page.version.clone());
            let pages = commit.changes.changes().iter().map(Change::id).zip(versions);
            let files = commit
                .changes
                .files()
                .iter()
                .filter_map(|file| Some((file.paths().pop()?.as_id(), None)));
            let name = |(id, version)| SavedName {
                id: Clone::clone(id),
                version,
                change: saved.change.clone(),
            };
            self.caller.observer.saved(pages.chain(files).map(name));
        }
        Ok(outcome)
    }
}

/// Each page and file by its name. A file is there before a page that shows it, unless it lies in
/// that page and so has to wait for it.
fn steps(changes: &ChangeSet) -> Vec<(PageId, ChangeSet)> {
    let comes_first = |file: &&FileChange| {
        let FileChange::Write { path, new: Some(_), .. } = file else { return true };
        !changes.ids().any(|page| paths::folder(path.as_str()) == page.as_str())
    };
    let (first, last): (Vec<_>, Vec<_>) = changes.files().iter().partition(comes_first);
    let of_file = |file: &FileChange| {
        let mut one = ChangeSet::default();
        one.push_file(file.clone());
        Some((file.paths().pop()?.as_id().clone(), one))
    };
    let pages = changes.changes().iter().map(|change| (change.id().clone(), change.clone().into()));
    first
        .into_iter()
        .filter_map(of_file)
        .chain(pages)
        .chain(last.into_iter().filter_map(of_file))
        .collect()
}

fn changed_meanwhile(name: &PageId) -> Error {
    let message = format!("{name} was changed by someone else in the middle of this change");
    Error::new(ErrorKind::VersionConflict, message, "")
}

fn stopped_at(at: usize, steps: &[(PageId, ChangeSet)], error: Error, saved: &[ChangeId]) -> Error {
    let ids = |steps: &[(PageId, ChangeSet)]| steps.iter().map(|(name, _)| name.clone()).collect();
    let (done, rest) = steps.split_at(at);
    let doubt = if error.written == Written::Nothing {
        ""
    } else {
        " The first of them may have been saved all the same."
    };
    let hint = format!(
        "This wiki saves page by page. Read the `unsaved_pages` and change them again, or undo the `change`.{doubt}"
    );
    let mut error = error.with_hint(hint).after_writing();
    error.details.extend(ChangeId::joined(saved).map(Detail::Change));
    error.with(Detail::SavedPages(ids(done))).with(Detail::UnsavedPages(ids(rest)))
}
