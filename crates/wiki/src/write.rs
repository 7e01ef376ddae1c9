//! The one write loop: compute the changes from the pages as they are, save them if the pages
//! are still so, and otherwise compute them again.

use std::time::Duration;

use crate::change::{Change, ChangeSet, FileChange, Note};
use crate::deadline::{Deadline, Pause, WRITE_TIMEOUT};
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::links::warnings::{LinkWarning, link_warnings};
use crate::names::{ChangeId, PageId};
use crate::proposed::{Held, Proposed};
use crate::store::{Commit, Outcome, Provider, Saved, SavedPage};
use crate::wiki::Wiki;

/// Whether a write is made or only shown. Both take the same path up to the commit.
#[derive(Debug, Clone, Copy)]
pub enum Mode<'a> {
    Preview,
    Save(&'a Note),
}

impl<'a> Mode<'a> {
    pub fn of(is_dry_run: bool, note: &'a Note) -> Self {
        if is_dry_run { Self::Preview } else { Self::Save(note) }
    }

    pub fn saves(self) -> bool {
        matches!(self, Self::Save(_))
    }
}

/// What a write did, or in a preview would do.
#[derive(Debug)]
pub struct Done<T> {
    pub changes: ChangeSet,
    /// One for each change. There is none in a preview.
    pub saved: Vec<SavedPage>,
    /// `None` in a preview, and where nothing had to change.
    pub change: Option<ChangeId>,
    pub notice: Notice,
    /// The links that the changes break, or send elsewhere.
    pub link_warnings: Vec<LinkWarning>,
    /// What the operation computed beside its changes.
    pub planned: T,
}

impl<T> Done<T> {
    /// What became of the page that the caller named.
    pub fn first_saved(&self) -> SavedPage {
        self.saved.first().cloned().unwrap_or_default()
    }
}

/// What a caller should know about a call that succeeded, in whole sentences.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Notice(Vec<String>);

impl Notice {
    pub fn add(&mut self, sentence: impl Into<String>) {
        let sentence = sentence.into();
        if !self.0.contains(&sentence) {
            self.0.push(sentence);
        }
    }

    pub fn text(&self) -> Option<String> {
        (!self.0.is_empty()).then(|| self.0.join(" "))
    }
}

impl Extend<String> for Notice {
    fn extend<I: IntoIterator<Item = String>>(&mut self, sentences: I) {
        sentences.into_iter().for_each(|sentence| self.add(sentence));
    }
}

impl Wiki {
    /// Saves what `plan` computes. It reads the pages and checks their versions itself, and runs
    /// again whenever another writer came first. Writers that name the same `main_page` take turns.
    pub fn write<T>(
        &self,
        mode: Mode<'_>,
        main_page: Option<&PageId>,
        mut plan: impl FnMut() -> Result<(ChangeSet, T)>,
    ) -> Result<Done<T>> {
        if mode.saves() {
            self.permissions.check_writable()?;
        }
        let deadline = Deadline::after(WRITE_TIMEOUT).or_cancelled(&self.caller.cancel);
        let mut attempt = || {
            let (changes, planned) = plan()?;
            self.try_once(mode, changes, planned, &deadline)
        };
        let done = deadline.retry(Pause::Random { shortest: Duration::ZERO }, || {
            let done = match main_page.filter(|_| mode.saves()) {
                Some(id) => {
                    self.backend.turns.take(id, &deadline, &mut attempt).unwrap_or(Ok(None))
                }
                None => attempt(),
            };
            Ok(done?.into())
        })?;
        done.ok_or_else(|| {
            let message = "Other writers kept changing the page, and nothing was written";
            Error::new(ErrorKind::Locked, message, "Retry the same call in a moment.")
        })
    }

    /// `None` if another writer came first.
    fn try_once<T>(
        &self,
        mode: Mode<'_>,
        mut changes: ChangeSet,
        planned: T,
        deadline: &Deadline,
    ) -> Result<Option<Done<T>>> {
        let mut notice = self.check(&changes)?;
        self.prepare(&mut changes, &mut notice)?;
        let link_warnings = self.link_warnings(&changes)?;
        let (Mode::Save(note), false) = (mode, changes.is_empty()) else {
            let (saved, change) = (Vec::new(), None);
            return Ok(Some(Done { changes, saved, change, notice, link_warnings, planned }));
        };
        deadline.check_not_cancelled()?;
        self.caller.observer.let_pass(|| Held {
            wiki: self.name().clone(),
            folder: self.folder(),
            note: note.clone(),
            proposed: Proposed::of(&changes, &link_warnings),
            link_warnings: link_warnings.clone(),
        })?;
        let commit = Commit { changes: &changes, note, author: &self.caller.author, deadline };
        let Outcome::Saved(saved) = self.commit(&commit)? else { return Ok(None) };
        notice.extend(saved.notice);
        notice.extend(self.backend.conventions.after_commit(&commit));
        let Saved { pages: saved, change, .. } = saved;
        Ok(Some(Done { changes, saved, change, notice, link_warnings, planned }))
    }

    pub(crate) fn link_warnings(&self, changes: &ChangeSet) -> Result<Vec<LinkWarning>> {
        if self.capabilities().backlinks != Provider::Catalog {
            return Ok(Vec::new());
        }
        link_warnings(self.backend.catalog()?, &*self.backend.store, changes, &|name| {
            self.sees_name(name)
        })
    }

    /// Gives each page the text that the store would save.
    fn prepare(&self, changes: &mut ChangeSet, notice: &mut Notice) -> Result<()> {
        changes.replace_texts(|change| {
            let (Change::Create { text, .. } | Change::Update { text, .. }) = change else {
                return Ok(None);
            };
            let prepared = self.backend.store.prepare(change.id(), change.old(), text)?;
            Ok(prepared.map(|prepared| {
                notice.extend(prepared.notice);
                prepared.text
            }))
        })
    }

    /// Refuses the whole set if any page in it is out of scope, too large or unsafe.
    fn check(&self, changes: &ChangeSet) -> Result<Notice> {
        let mut notice = Notice::default();
        let files = changes.files().iter().flat_map(FileChange::paths);
        for id in changes.ids().chain(files.map(|path| path.as_id())) {
            self.permissions.to_read(id)?;
        }
        if !changes.files().is_empty() && !self.capabilities().files {
            return Err(Error::unsupported("change other files than pages"));
        }
        for change in changes.changes() {
            let Some(text) = change.new_text() else { continue };
            limits::check_page(change.id().as_str(), text.len() as u64)?;
            notice.extend(self.backend.store.check_text(change.old(), text)?);
        }
        self.backend.conventions.check_changes(changes)?;
        Ok(notice)
    }
}
