//! Changing files under the wiki's lock. A text is safe in history before it leaves its page.

use std::io;
use std::ops::ControlFlow;

use jiff::Timestamp;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use wikismith_wiki::{
    ChangeId, Commit, Detail, Error, ErrorKind, Outcome, PageOrFile, Result, RevisionId, Saved,
    SavedPage, Version, digest,
};

use crate::change_log;
use crate::folders::FolderChanges;
use crate::holder::{Holder, Partial};
use crate::item::{Item, Side};
use crate::journal::{Journal, Stage, Unfinished};
use crate::logged_change::LoggedChange;
use crate::migrate::migrate_history;
use crate::prepare::{FEW_FILES, Step, single_item};

/// Each holds a file or two open, and macOS allows a process 256.
const MOST_THREADS: usize = 64;

impl Holder<'_> {
    pub fn commit(&self, commit: &Commit<'_>, steps: Vec<Step<'_>>) -> Result<Outcome> {
        // A disk serves many syncs that wait together almost as quickly as one, so a large change
        // gets more threads than there are cores. It also works without them.
        let threads = ThreadPoolBuilder::new().num_threads(steps.len().min(MOST_THREADS));
        match (steps.len() > FEW_FILES).then(|| threads.build()) {
            Some(Ok(threads)) => threads.install(|| self.make(commit, steps)),
            _ => self.make(commit, steps),
        }
    }

    fn make(&self, commit: &Commit<'_>, steps: Vec<Step<'_>>) -> Result<Outcome> {
        self.state.project.check_in_place()?;
        let checks: Vec<_> = steps.par_iter().map(|step| self.is_as_expected(step)).collect();
        for is_as_expected in checks {
            if !is_as_expected? {
                return Ok(Outcome::Stale);
            }
        }
        self.upgrade()?;
        let is_single = single_item(self.tree, &steps).is_some();
        let previous = steps.par_iter().map(|step| self.keep(step)).collect::<Result<Vec<_>>>()?;
        if previous.iter().any(Option::is_some) {
            self.recorder()
                .finish_keeping()
                .map_err(|cause| Error::io("keep the old texts", &cause))?;
        }
        let (items, descriptions): (Vec<_>, Vec<_>) =
            steps.into_iter().map(|step| (step.item, step.new)).unzip();
        let pages = items.iter().zip(previous).take(commit.changes.pages().len());
        let pages = pages.map(|(item, previous_revision)| SavedPage {
            version: item.to.as_ref().and_then(|to| to.version.clone()).map(Version::new),
            previous_revision,
            merged_text: None,
        });
        let pages = pages.collect();
        let mut entry = self.entry(commit, items)?;
        let texts: Vec<&[u8]> = descriptions.iter().map(|new| new.text).collect();
        commit.deadline.check_not_cancelled()?;
        let written = match &entry.items[..] {
            [item] if is_single => self.write_one(&entry, item, texts[0])?,
            _ => self.write_several(&entry, &texts)?,
        };
        let Some(mut journal) = written else { return Ok(Outcome::Stale) };

        entry.folders.remove_empty(self.tree);
        let alone = self.lock.alone();
        if is_single {
            // The change log is in the order of time, and another edit may have overtaken this one.
            entry.date = Timestamp::now();
        }
        let change = self.recorder().record(entry, commit.note.message(), descriptions);
        drop(alone);
        journal
            .close()
            .map_err(|cause| Error::io("finish the change", &cause).perhaps_written())?;
        if let Err(cause) = if change.is_some() { journal.end_listed() } else { journal.end() } {
            tracing::warn!("the journal of a finished change stays until the next call: {cause}");
        }
        let notice = "The change is saved, but could not be listed, so only a restore can undo it.";
        Ok(Outcome::Saved(Saved {
            pages,
            notice: change.is_none().then(|| notice.to_owned()),
            change,
        }))
    }

    fn upgrade(&self) -> Result<()> {
        let _alone = self.lock.alone();
        self.state.upgrade(&self.lock)?;
        migrate_history(self.tree, self.state, &self.lock)
            .map_err(|cause| Error::io("migrate the history to format 2", &cause))
    }

    fn is_as_expected(&self, step: &Step<'_>) -> Result<bool> {
        let Item { from, to, .. } = &step.item;
        let is_there = match (from, step.old) {
            (Some(from), Some(old)) => self.tree.read_file(&from.path)?.as_deref() == Some(old),
            (Some(from), None) => self
                .tree
                .holds(from)
                .map_err(|cause| Error::io(format_args!("read {}", from.path), &cause))?,
            (None, _) => true,
        };
        let old_path = from.as_ref().map(|from| from.path.as_str());
        match to
            .as_ref()
            .filter(|to| Some(&*to.path) != old_path && !self.tree.is_free(&to.path, old_path))
        {
            // A page that another writer has just made shows when the change is computed again.
            Some(to)
                if from.is_none()
                    && to.link.is_none()
                    && self.tree.has_exactly(&to.path)
                    && self.tree.state_of(&to.path).is_some() =>
            {
                Ok(false)
            }
            Some(to) if is_there => Err(self.tree.in_the_way(&to.path)),
            _ => Ok(is_there),
        }
    }

    fn keep(&self, step: &Step<'_>) -> Result<Option<RevisionId>> {
        let (Some(from), Some(old)) = (&step.item.from, step.old) else { return Ok(None) };
        let kept = self.recorder().keep(from, step.old_title, old).map(Some);
        kept.map_err(|cause| Error::io(format_args!("keep the old text of {}", from.path), &cause))
    }

    fn entry(&self, commit: &Commit<'_>, items: Vec<Item>) -> Result<LoggedChange> {
        let note = commit.note;
        let facts = items
            .iter()
            .flat_map(Item::sides)
            .flat_map(|side| [&*side.path, side.version.as_deref().unwrap_or_default()]);
        let is_shared = self.state.may_share(&items);
        Ok(LoggedChange {
            number: 0,
            token: digest(facts.collect::<String>())[..6].to_owned(),
            date: Timestamp::now(),
            author: commit.author.to_string(),
            message: if is_shared { note.message() } else { note.action() }.to_owned(),
            undoes: note.undoes().iter().map(ChangeId::to_string).collect(),
            folders: self.folders(commit, &items)?,
            older_links: note.older_links().to_vec(),
            items,
            left_out: Vec::new(),
            is_partial: false,
            is_shelved: false,
        })
    }

    fn folders(&self, commit: &Commit<'_>, items: &[Item]) -> Result<FolderChanges> {
        let mut folders = FolderChanges::default();
        for item in items.iter().filter(|item| item.from.is_none() || item.leaves()) {
            item.from.iter().for_each(|from| folders.leave(self.tree, &from.path));
            item.to.iter().for_each(|to| folders.arrive(self.tree, &to.path));
        }
        if let Some((from, to)) = commit.changes.moved_folder() {
            folders.move_folder(self.tree, from.as_str(), to.as_str())?;
        }
        let unreadable = |cause| Error::io("read the list of changes", &cause);
        let undone = change_log::find_all(self.state, commit.note.undoes()).map_err(unreadable)?;
        let undone = undone.iter().map(|entry| &entry.folders);
        folders.undo(self.tree, undone.clone());
        for (from, to) in items.iter().filter_map(Item::as_move) {
            folders.keep_closed(self.tree, &from.path, &to.path, undone.clone());
        }
        let comes_back =
            |item: &Item| item.from.is_none() && item.sides().any(|to| to.owner.is_some());
        if commit.note.undoes().is_empty() && items.iter().any(comes_back) {
            let recall = |earlier: LoggedChange| {
                if folders.recall(&earlier.folders) {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            };
            change_log::visit(self.state, recall).map_err(unreadable)?;
        }
        Ok(folders)
    }

    /// One rename is whole or absent by itself, so its journal need not wait for the disk.
    /// `None` if the file was not as expected after all.
    fn write_one(
        &self,
        entry: &LoggedChange,
        item: &Item,
        text: &[u8],
    ) -> Result<Option<Journal<'_>>> {
        let mut journal = Journal::new(self.tree, self.state, self.writer, Stage::Single);
        let stage = |_| self.lock.stage(text, item.access(&item.model(&self.tree.path)));
        // A new page replaces nothing, so a delete takes it back even if it never gets listed.
        // Any other record is written first, to reach the disk together with the staged file.
        let recorded = item.from.as_ref().map(|_| journal.write_record(entry, &[text])).transpose();
        let is_done = recorded.and_then(|_| {
            let staged = item.written().map(stage).transpose()?;
            entry.folders.create(self.tree)?;
            journal.apply(
                item,
                staged.as_ref().map_or(&self.tree.path, |staged| staged.path()),
                None,
            )
        });
        if !matches!(is_done, Ok(true)) {
            entry.folders.reversed(self.tree).remove_empty(self.tree);
            let ended = journal.end();
            return is_done.and(ended).map(|()| None).map_err(|cause| failed(entry, &cause));
        }
        journal.sync(&entry.items).map_err(|cause| failed(entry, &cause).perhaps_written())?;
        Ok(Some(journal))
    }

    /// `None` if a file was not as expected after all, and the others have been taken back.
    fn write_several(&self, entry: &LoggedChange, texts: &[&[u8]]) -> Result<Option<Journal<'_>>> {
        let mut journal = Journal::new(self.tree, self.state, self.writer, Stage::Staging);
        if let Err(cause) = journal.begin(entry, texts) {
            if let Err(cause) = journal.end() {
                tracing::warn!("the staged files stay until the next call: {cause}");
            }
            return Err(failed(entry, &cause));
        }
        let fault = match journal.carry_out(entry) {
            Ok(true) => return Ok(Some(journal)),
            Ok(false) => None,
            Err(cause) => Some(failed(entry, &cause)),
        };
        let change = Unfinished {
            stage: Stage::Open,
            entry: entry.clone(),
            texts: texts.iter().map(|text| text.to_vec()).collect(),
            progress: journal.progress(&entry.items),
            may_touch_files: true,
        };
        let remains =
            journal.remains(&change).map_err(|cause| stuck(self.cannot_roll_back(&cause)))?;
        let left = self.roll_back(&journal, &change, &remains).map_err(stuck)?;
        if let Err(cause) = journal.end() {
            tracing::warn!("the journal of a change that was taken back stays for now: {cause}");
        }
        match (left, fault) {
            (Some(left), fault) => Err(partial(entry, left, fault)),
            (None, Some(fault)) => Err(fault),
            (None, None) => Ok(None),
        }
    }
}

fn failed(entry: &LoggedChange, cause: &io::Error) -> Error {
    match &entry.items[..] {
        [item] => Error::io(
            format_args!("write {}", item.sides().next().map_or("", |side| &side.path)),
            cause,
        ),
        items => Error::io(format_args!("change {} files", items.len()), cause),
    }
}

fn stuck(error: Error) -> Error {
    let hint = "No text is lost. Remove the cause, and the next call takes the change back.";
    error.with_hint(hint).after_writing()
}

fn partial(whole: &LoggedChange, left: Partial, fault: Option<Error>) -> Error {
    let names = |items: &[Item]| -> Vec<PageOrFile> {
        items.iter().filter_map(|item| item.sides().next().and_then(Side::name)).collect()
    };
    let (saved, mut unsaved) = (names(&left.entry.items), names(&whole.items));
    unsaved.retain(|name| !saved.contains(name));
    let message = "The change is partial: another program saved pages in the middle of it, and those saves were kept";
    let hint = "Undo the `change`, and then make it again.";
    let conflict = || Error::new(ErrorKind::VersionConflict, message, hint);
    let mut error = fault.unwrap_or_else(conflict).with_hint(hint).after_writing();
    error.details.extend(left.change.map(Detail::Change));
    error.with(Detail::SavedPages(saved)).with(Detail::UnsavedPages(unsaved))
}
