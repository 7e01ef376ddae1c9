//! Changing files under the wiki's lock. A text is safe in history before it leaves its page.

use std::io;

use jiff::Timestamp;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;
use wikismith_wiki::{
    Change, ChangeId, Commit, Detail, Error, ErrorKind, FileChange, FilePath, Outcome, PageId,
    PageOrFile, Result, RevisionId, Saved, SavedPage, Version, digest, sections_changed,
};

use crate::journal::{Fate, Journal};
use crate::lock::Lock;
use crate::logged_change::{Item, LoggedChange, Side};
use crate::migrate::migrate_history;
use crate::ownership::mode_of;
use crate::record::{Description, Recorder};
use crate::state::State;
use crate::tree::Tree;

const FEW_FILES: usize = 8;
/// Each holds a file or two open, and macOS allows a process 256.
const MOST_THREADS: usize = 64;

/// A change to one file, with its bytes.
pub(crate) struct Step<'a> {
    item: Item,
    old_title: &'a str,
    old: Option<&'a [u8]>,
    new: Description<'a>,
}

/// All that can be worked out, and refused, before the lock is taken.
pub(crate) fn prepare<'a>(tree: &Tree, commit: &Commit<'a>) -> Result<Vec<Step<'a>>> {
    let pages = commit.changes.pages().par_iter().with_min_len(FEW_FILES);
    let files = commit.changes.files().iter().map(|change| Ok(file_step(tree, change)));
    let pages: Vec<_> = pages.map(|change| page_step(tree, change)).collect();
    let steps = pages.into_iter().chain(files).collect::<Result<Vec<_>>>()?;
    for Step { item, .. } in &steps {
        for side in item.sides() {
            tree.check_writable(&side.path, &tree.path_to_change(item, side)?)?;
        }
    }
    Ok(steps)
}

/// The path of the one file that the steps give new bytes, if that is all that they do.
pub(crate) fn only_replaced_file<'s>(steps: &'s [Step<'_>]) -> Option<&'s str> {
    let [Step { item: Item { from: Some(from), to: Some(to) }, .. }] = steps else { return None };
    (from.path == to.path).then_some(&from.path)
}

fn page_step<'a>(tree: &Tree, change: &'a Change) -> Result<Step<'a>> {
    let side = |id: &PageId, path, version, mode| Side {
        path,
        page: Some(id.clone()),
        version: Some(version),
        mode,
    };
    let (old, restored) = (change.old(), tree.layout.file_to_restore(change));
    let from = old.map(|old| {
        let mode = old.file.as_ref().and_then(|file| file.mode);
        let path = tree.name_to_write(&old.id, None)?;
        Ok::<_, Error>(side(&old.id, path, old.version.to_string(), mode))
    });
    let to = change.new_text().map(|text| {
        let chosen = || tree.name_to_write(change.id(), old.map(|old| &old.id));
        let path = restored.map_or_else(chosen, |file| Ok(file.path.to_string()))?;
        Ok::<_, Error>(side(change.id(), path, digest(text), restored.and_then(|file| file.mode)))
    });
    let sections_changed = match change {
        Change::Update { page, text } => Some(sections_changed(page.syntax, &page.text, text)),
        _ => None,
    };
    Ok(Step {
        item: Item { from: from.transpose()?, to: to.transpose()? },
        old_title: old.map_or("", |old| &old.title),
        old: old.map(|old| old.text.as_bytes()),
        new: Description {
            title: change.title(),
            text: change.new_text().unwrap_or_default().as_bytes(),
            sections_changed,
        },
    })
}

fn file_step<'a>(tree: &Tree, change: &'a FileChange) -> Step<'a> {
    let side = |path: &FilePath, bytes: Option<&[u8]>, mode| Side {
        path: path.to_string(),
        page: None,
        version: bytes.map(digest),
        mode,
    };
    let (item, old, new) = match change {
        FileChange::Write { path, old, new, mode } => {
            let old_mode =
                tree.path.join(path.as_str()).metadata().ok().and_then(|file| mode_of(&file));
            let [from, to] = [(old, old_mode), (new, *mode)]
                .map(|(bytes, mode)| bytes.as_deref().map(|bytes| side(path, Some(bytes), mode)));
            (Item { from, to }, old.as_deref(), new.as_deref())
        }
        FileChange::Move { from, to } => {
            let [from, to] = [from, to].map(|path| Some(side(path, None, None)));
            (Item { from, to }, None, None)
        }
    };
    Step {
        item,
        old_title: "",
        old,
        new: Description { text: new.unwrap_or_default(), ..Description::default() },
    }
}

/// The holder of the lock among writers.
pub(crate) struct Holder<'a> {
    pub tree: &'a Tree,
    pub state: &'a State,
    pub lock: Lock,
}

impl Holder<'_> {
    fn journal(&self) -> Journal<'_> {
        Journal { tree: self.tree, state: self.state, lock: &self.lock }
    }

    fn recorder(&self) -> Recorder<'_> {
        Recorder { tree: self.tree, state: self.state, lock: &self.lock }
    }

    /// Finishes the change of a writer that was killed, or clears it away if it had not begun.
    pub fn settle(&self) -> Result<()> {
        if self.state.journal().symlink_metadata().is_err() {
            return Ok(());
        }
        let failed = |cause| {
            Error::io(
                format_args!("finish the change in {}", self.state.journal().display()),
                &cause,
            )
        };
        if let Some(entry) = self.journal().unfinished()? {
            let fates = self.journal().carry_out(&entry.items, false).map_err(failed)?;
            match self.state.upgrade(&self.lock) {
                Ok(()) => self.recorder().record_from_files(entry, &fates.unwrap_or_default()),
                Err(error) => {
                    tracing::warn!("an interrupted change is finished, but not in history: {error}")
                }
            }
        }
        self.lock.clear_staging().and_then(|()| self.journal().end()).map_err(failed)
    }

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
        let checks: Vec<_> = steps.par_iter().map(|step| self.is_as_expected(step)).collect();
        for is_as_expected in checks {
            if !is_as_expected? {
                return Ok(Outcome::Stale);
            }
        }
        self.upgrade()?;
        let shares_lock = only_replaced_file(&steps).is_some();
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
        let mut entry = self.entry(commit, items);
        let texts: Vec<&[u8]> = descriptions.iter().map(|new| new.text).collect();
        let Some(fates) = self.write(commit, &entry, &texts)? else { return Ok(Outcome::Stale) };
        let names: Vec<_> =
            entry.items.iter().map(|item| item.sides().next().and_then(Side::name)).collect();
        let alone = self.lock.alone();
        if shares_lock {
            // The change log is in the order of time, and another edit may have overtaken this one.
            entry.date = Timestamp::now();
        }
        let change = self.recorder().record(entry, commit.note.message(), &fates, descriptions);
        drop(alone);
        if let Err(cause) = self.journal().end() {
            tracing::warn!("the journal of a finished change stays until the next call: {cause}");
        }
        if fates.iter().any(|fate| *fate != Fate::Done) {
            return Err(partial(names, &fates, change));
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
        let Item { from, to } = &step.item;
        let is_there = match (from, step.old) {
            (Some(from), Some(old)) => self.tree.read_file(&from.path)?.as_deref() == Some(old),
            (Some(from), None) => self.tree.has_exactly(&from.path),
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

    fn entry(&self, commit: &Commit<'_>, items: Vec<Item>) -> LoggedChange {
        let note = commit.note;
        let facts = items
            .iter()
            .flat_map(Item::sides)
            .flat_map(|side| [&*side.path, side.version.as_deref().unwrap_or_default()]);
        let is_shared = self.recorder().may_share_message(&items);
        LoggedChange {
            number: 0,
            token: digest(facts.collect::<String>())[..6].to_owned(),
            date: Timestamp::now(),
            author: commit.author.to_string(),
            message: if is_shared { note.message() } else { note.action() }.to_owned(),
            undoes: note.undoes().iter().map(ChangeId::to_string).collect(),
            items,
            left_out: Vec::new(),
        }
    }

    /// `None` if a file was not as expected after all, and nothing was written.
    fn write(
        &self,
        commit: &Commit<'_>,
        entry: &LoggedChange,
        texts: &[&[u8]],
    ) -> Result<Option<Vec<Fate>>> {
        let journal = self.journal();
        let first = entry.items.iter().flat_map(Item::sides).next().map_or("", |side| &side.path);
        let failed = |cause: io::Error| Error::io(format_args!("write {first}"), &cause);
        commit.deadline.check_not_cancelled()?;
        // One rename is whole or absent by itself.
        if let ([item], [text]) = (&entry.items[..], texts)
            && item.as_move().is_none()
        {
            let stage = |_| self.lock.stage(text, item.access(&journal.model(item)));
            let staged = item.written().map(stage).transpose().map_err(failed)?;
            let staged_path = staged.as_ref().map_or(&*self.tree.path, |staged| staged.path());
            if journal.apply(item, staged_path).map_err(failed)? != Fate::Done {
                return Ok(None);
            }
            journal.sync(&entry.items).map_err(|cause| failed(cause).perhaps_written())?;
            return Ok(Some(vec![Fate::Done]));
        }
        if let Err(cause) = journal.begin(entry, texts) {
            return Err(if journal.end().is_ok() { failed(cause) } else { interrupted(&cause) });
        }
        let fates = journal.carry_out(&entry.items, true).map_err(|cause| interrupted(&cause))?;
        if fates.is_none() {
            journal.end().map_err(|cause| interrupted(&cause))?;
        }
        Ok(fates)
    }
}

fn interrupted(cause: &io::Error) -> Error {
    let hint =
        "No text is lost. Remove the cause, and the next call finishes the change by itself.";
    Error::io("finish the change", cause).with_hint(hint).after_writing()
}

fn partial(names: Vec<Option<PageOrFile>>, fates: &[Fate], change: Option<ChangeId>) -> Error {
    let with = |is_done: bool| -> Vec<PageOrFile> {
        let named = names.iter().zip(fates).filter(|(_, fate)| (**fate == Fate::Done) == is_done);
        named.filter_map(|(name, _)| name.clone()).collect()
    };
    let message = "The change is partial: another program saved a page in the middle of it, and that save was kept";
    let hint = "Read the `unsaved_pages` and change them again, or undo the `change`.";
    let mut error = Error::new(ErrorKind::VersionConflict, message, hint).after_writing();
    error.details.extend(change.map(Detail::Change));
    error.with(Detail::SavedPages(with(true))).with(Detail::UnsavedPages(with(false)))
}
