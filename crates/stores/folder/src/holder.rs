//! The holder of the lock among writers, and what both a commit and a recovery need of it.

use std::collections::HashSet;
use std::io;

use wikismith_wiki::{ChangeId, Error, Result, digest};

use crate::git_marks::may_have_shelved;
use crate::item::Item;
use crate::journal::remains::Remains;
use crate::journal::{Journal, Unfinished};
use crate::lock::Lock;
use crate::logged_change::LoggedChange;
use crate::record::{Description, Recorder};
use crate::state::State;
use crate::tree::Tree;
use crate::{change_log, crash};

pub(crate) struct Holder<'a> {
    pub tree: &'a Tree,
    pub state: &'a State,
    pub lock: Lock,
    /// Tells the journals of this store from those of any other.
    pub writer: &'a str,
    pub is_read_only: bool,
}

/// A change that was rolled back, but not wholly.
pub(crate) struct Partial {
    pub entry: LoggedChange,
    pub change: Option<ChangeId>,
}

/// The items of `change` that `pick` finds something of, with their texts. All others are left out.
pub(crate) fn part<'a>(
    change: &'a Unfinished,
    remains: &[Remains],
    pick: impl Fn(&Remains) -> Option<&Item>,
) -> (LoggedChange, Vec<&'a [u8]>) {
    let mut entry = LoggedChange {
        items: Vec::new(),
        undoes: Vec::new(),
        is_partial: true,
        ..change.entry.clone()
    };
    let mut texts = Vec::new();
    for ((item, text), remains) in change.entry.items.iter().zip(&change.texts).zip(remains) {
        match pick(remains) {
            Some(left) => {
                entry.items.push(left.clone());
                texts.push(text.as_slice());
            }
            None => entry.left_out.push(item.name().to_owned()),
        }
    }
    (entry, texts)
}

impl Holder<'_> {
    pub fn recorder(&self) -> Recorder<'_> {
        Recorder { tree: self.tree, state: self.state, lock: &self.lock }
    }

    pub fn cannot_roll_back(&self, cause: &io::Error) -> Error {
        let action = format!("take back an interrupted change in {}", self.tree.path.display());
        let hint = format!(
            "Remove the cause, and the next call finishes that. To leave the pages as they are, delete the files in {} and {}.",
            self.state.journals().display(),
            self.state.staging().display()
        );
        Error::io(action, cause).with_hint(hint)
    }

    /// Takes back what is ours, and lists what has to stay, if anything does.
    pub fn roll_back(
        &self,
        journal: &Journal<'_>,
        change: &Unfinished,
        remains: &[Remains],
    ) -> Result<Option<Partial>> {
        let forgotten = |()| self.recorder().forget(&change.entry);
        let done =
            change.may_touch_files.then(|| journal.roll_back(change, remains).and_then(forgotten));
        done.transpose().map_err(|cause| self.cannot_roll_back(&cause))?;
        let (entry, texts) = part(change, remains, |remains| {
            remains.item().filter(|_| matches!(remains, Remains::Kept(_)))
        });
        if entry.items.is_empty() {
            return Ok(None);
        }
        crash::point();
        Ok(Some(Partial { change: self.list(entry.clone(), &texts)?, entry }))
    }

    /// Notes the files of a change that git has put away, if it may have. Returns whether it has.
    pub fn shelve(&self, change: &Unfinished, remains: &[Remains]) -> Result<bool> {
        let (mut entry, _) = part(change, remains, |_| None);
        let items = change.entry.items.iter().zip(&change.progress).zip(remains);
        let begun = items.filter(|((item, progress), _)| progress.has_begun(item));
        let is_gone = begun.clone().any(|(_, remains)| remains.item().is_none());
        if !is_gone || !may_have_shelved(&self.tree.path, entry.date) {
            return Ok(false);
        }
        let not_kept = begun.filter(|(_, remains)| !matches!(remains, Remains::Kept(_)));
        (entry.items, entry.is_shelved) =
            (not_kept.map(|((item, _), _)| item.clone()).collect(), true);
        let shelved: HashSet<&str> = entry.items.iter().map(Item::name).collect();
        entry.left_out.retain(|name| !shelved.contains(name.as_str()));
        self.state.upgrade(&self.lock)?;
        let listed = change_log::append(self.state, entry, &self.lock);
        listed.map(|_| true).map_err(|cause| self.cannot_roll_back(&cause))
    }

    /// Puts a change into history, with these new texts.
    pub fn list(&self, entry: LoggedChange, texts: &[&[u8]]) -> Result<Option<ChangeId>> {
        self.state.upgrade(&self.lock)?;
        let title = |(item, text): (&Item, &&[u8])| {
            let id = item.sides().next()?.page.as_ref()?;
            let is_its_text = item.to.as_ref()?.version == Some(digest(text));
            is_its_text.then(|| {
                self.tree.layout.title(
                    id,
                    item.to.as_ref().map_or("", |side| &side.path),
                    &String::from_utf8_lossy(text),
                )
            })
        };
        let titles: Vec<_> = entry.items.iter().zip(texts).map(title).collect();
        let descriptions = titles.iter().zip(texts).map(|(title, text)| Description {
            title: title.as_deref().unwrap_or_default(),
            text,
            sections_changed: None,
        });
        let message = entry.message.clone();
        Ok(self.recorder().record(entry, &message, descriptions.collect()))
    }
}
