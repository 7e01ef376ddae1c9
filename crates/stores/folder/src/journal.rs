//! Making a change to several files whole or not at all.
//!
//! The new files are staged in a hidden folder, and then the plan is put beside them. From that
//! moment the change counts as made: whoever finds the plan after a crash carries it out.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{Error, ErrorKind, Result, digest};

use crate::files::{if_found, refuse_link, sync_parent, write_new};
use crate::lock::Lock;
use crate::logged_change::{Item, LoggedChange, Side};
use crate::ownership::{FileAccess, create_folders};
use crate::state::State;
use crate::tree::Tree;

const FORMAT: u32 = 1;
const PLAN: &str = "plan.json";

#[derive(Serialize, Deserialize)]
struct Plan<E> {
    format: u32,
    entry: E,
}

/// What became of one item.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    Done,
    /// Another program saved the file first, and its save was kept.
    LeftOut,
    /// The file was moved, and then another program's save to it was kept in place of ours.
    OnlyMoved,
}

pub(crate) struct Journal<'a> {
    pub tree: &'a Tree,
    pub state: &'a State,
    pub lock: &'a Lock,
}

impl Journal<'_> {
    fn staged(&self, at: usize) -> PathBuf {
        self.state.journal().join(at.to_string())
    }

    /// A written file takes after the one that it replaces.
    pub fn model(&self, item: &Item) -> PathBuf {
        let side = item.from.iter().chain(&item.to).next();
        self.tree.path.join(side.map_or("", |side| &side.path))
    }

    /// `texts` has the new bytes of each item.
    pub fn begin(&self, entry: &LoggedChange, texts: &[&[u8]]) -> io::Result<()> {
        let folder = self.state.journal();
        create_folders(&folder)?;
        let items = entry.items.par_iter().zip(texts).enumerate();
        items.filter(|(_, (item, _))| item.written().is_some()).try_for_each(
            |(at, (item, text))| write_new(&self.staged(at), text, item.access(&self.model(item))),
        )?;
        let plan = serde_json::to_vec(&Plan { format: FORMAT, entry })?;
        let staged = self.lock.stage(&plan, FileAccess::Shared(&self.tree.path))?;
        // The staged files must be on the disk before the plan is.
        sync_parent(&folder.join(PLAN))?;
        staged.rename_to(&folder.join(PLAN))
    }

    /// The change that a writer left unfinished. One that never got its plan is absent.
    pub fn unfinished(&self) -> Result<Option<LoggedChange>> {
        let folder = self.state.journal();
        let path = folder.join(PLAN);
        let read = refuse_link(&folder)
            .and_then(|()| refuse_link(&path))
            .and_then(|()| if_found(fs::read(&path)));
        let Some(bytes) =
            read.map_err(|cause| Error::io(format_args!("read {}", path.display()), &cause))?
        else {
            return Ok(None);
        };
        let plan = serde_json::from_slice::<Plan<LoggedChange>>(&bytes).ok();
        // A cloned project could bring a plan of its own.
        let is_in_reach =
            |item: &Item| item.sides().all(|side| self.tree.path_to_change(item, side).is_ok());
        let is_ours = |plan: &Plan<LoggedChange>| {
            plan.format == FORMAT
                && plan.entry.items.iter().all(is_in_reach)
                && (0..plan.entry.items.len()).all(|at| !self.staged(at).is_symlink())
        };
        plan.filter(is_ours).map(|plan| Some(plan.entry)).ok_or_else(|| {
            let message =
                format!("{} holds a change that this Wikismith cannot finish", folder.display());
            let hint = "Upgrade Wikismith, or move that folder away.";
            Error::new(ErrorKind::Unsupported, message, hint)
        })
    }

    /// Carries out what is not yet done. With `may_give_up`, it returns `None` and has changed
    /// nothing if the very first file is not as expected.
    pub fn carry_out(&self, items: &[Item], may_give_up: bool) -> io::Result<Option<Vec<Fate>>> {
        // Text arrives in its new place before it leaves the old, for readers that are not ours.
        let mut order: Vec<usize> = (0..items.len()).collect();
        order.sort_by_key(|&at| (items[at].to.is_none(), items[at].from.is_some()));
        let mut fates = vec![Fate::Done; items.len()];
        for (step, at) in order.into_iter().enumerate() {
            // A page is not deleted if the text that it was to give to another has not arrived.
            let is_held = items[at].to.is_none() && fates.iter().any(|fate| *fate != Fate::Done);
            fates[at] =
                if is_held { Fate::LeftOut } else { self.apply(&items[at], &self.staged(at))? };
            if may_give_up && step == 0 && fates[at] == Fate::LeftOut {
                return Ok(None);
            }
        }
        self.sync(items).map(|()| Some(fates))
    }

    /// An editor takes no lock, so each file is compared just before it is replaced.
    pub fn apply(&self, item: &Item, staged: &Path) -> io::Result<Fate> {
        let old = item.from.as_ref().and_then(|from| from.version.as_deref());
        let missed = match item.as_move() {
            Some((from, to)) if !self.rename(from, to)? => return Ok(Fate::LeftOut),
            Some(_) => Fate::OnlyMoved,
            None => Fate::LeftOut,
        };
        let Some(side) = item.written().or(item.from.as_ref().filter(|_| item.to.is_none())) else {
            return Ok(Fate::Done);
        };
        let path = self.tree.path.join(&side.path);
        // A staged file that is gone has been put in place, whatever was saved there since.
        if item.to.is_some() && !staged.exists() {
            return Ok(Fate::Done);
        }
        let found = if_found(fs::read(&path))?.map(digest);
        if found.as_deref() != old {
            let new = item.to.as_ref().and_then(|to| to.version.as_deref());
            return Ok(if found.as_deref() == new { Fate::Done } else { missed });
        }
        if item.to.is_some() {
            path.parent().map_or(Ok(()), create_folders)?;
            fs::rename(staged, &path)?;
        } else {
            fs::remove_file(&path)?;
        }
        Ok(Fate::Done)
    }

    /// Returns whether the file is in its new place.
    fn rename(&self, from: &Side, to: &Side) -> io::Result<bool> {
        let target = self.tree.path.join(&to.path);
        if !self.tree.has_exactly(&from.path) {
            return Ok(self.tree.has_exactly(&to.path));
        } else if !self.tree.is_free(&to.path, Some(&from.path)) {
            return Ok(false);
        }
        target.parent().map_or(Ok(()), create_folders)?;
        fs::rename(self.tree.path.join(&from.path), target).map(|()| true)
    }

    /// Makes the renames durable, and removes the folders that they have emptied.
    pub fn sync(&self, items: &[Item]) -> io::Result<()> {
        let paths = items.iter().flat_map(Item::sides).map(|side| self.tree.path.join(&side.path));
        let folders: BTreeSet<PathBuf> = paths.map(|path| path.with_file_name("any")).collect();
        folders.par_iter().try_for_each(|path| if_found(sync_parent(path)).map(drop))?;
        let left = items.iter().filter(|item| item.to.is_none() || item.as_move().is_some());
        for from in
            left.filter_map(|item| item.from.as_ref()).filter(|from| !from.path.starts_with("../"))
        {
            let folders = Path::new(&from.path).ancestors().skip(1);
            // This ends at the first folder that still holds something.
            let _first_kept = folders
                .filter(|folder| !folder.as_os_str().is_empty())
                .find(|folder| fs::remove_dir(self.tree.path.join(folder)).is_err());
        }
        Ok(())
    }

    /// The plan goes first, since a plan without its staged files would count as carried out.
    pub fn end(&self) -> io::Result<()> {
        let folder = self.state.journal();
        if if_found(fs::remove_file(folder.join(PLAN)))?.is_some() {
            sync_parent(&folder.join(PLAN))?;
        }
        if_found(fs::remove_dir_all(folder)).map(drop)
    }
}
