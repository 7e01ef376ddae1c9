//! The journal of format 1, which lay in the wiki as `plan.json` beside its staged files.
//!
//! Git could commit it, so it may have come with a clone.

use std::path::PathBuf;
use std::{fs, io};

use serde::Deserialize;

use super::apply::order;
use super::{Journal, Progress, Stage, Unfinished, exists};
use crate::change_log;
use crate::files::{if_found, refuse_link};
use crate::ignored::is_tracked;
use crate::item::Item;
use crate::logged_change::LoggedChange;
use crate::past::Past;

const PLAN: &str = "plan.json";

#[derive(Deserialize)]
struct Plan {
    format: u32,
    entry: LoggedChange,
}

impl Journal<'_> {
    /// The change that such a journal holds, if it was begun in this work tree.
    pub fn of_first_format(&self) -> Option<Unfinished> {
        let folder = self.state.staging();
        refuse_link(&folder).and_then(|()| refuse_link(&folder.join(PLAN))).ok()?;
        let Plan { format, entry } =
            serde_json::from_slice(&fs::read(folder.join(PLAN)).ok()?).ok()?;
        let is_in_reach =
            |item: &Item| item.sides().all(|side| self.tree.path_to_change(item, side).is_ok());
        if format != 1 || !entry.items.iter().all(is_in_reach) || !self.was_begun_here(&entry) {
            return None;
        }
        let mut progress = vec![Progress { has_left: false, is_written: false }; entry.items.len()];
        for at in order(&entry.items) {
            let is_written = !exists(&folder.join(at.to_string()));
            progress[at] = Progress { has_left: true, is_written };
            if !is_written {
                break;
            }
        }
        // It has no copy of the texts that it has put in place.
        let text = |item: &Item| self.tree.read_file(&item.to.as_ref()?.path).ok().flatten();
        let texts = entry.items.iter().map(|item| text(item).unwrap_or_default()).collect();
        let is_listed = change_log::has(self.state, &entry).ok()?;
        let stage = if is_listed { Stage::Staging } else { Stage::Open };
        Some(Unfinished { stage, entry, texts, progress })
    }

    /// A clone has no history outside itself, and git tracks all that it has inside.
    fn was_begun_here(&self, entry: &LoggedChange) -> bool {
        let past = Past { tree: self.tree, state: self.state };
        let is_kept = |item: &Item| {
            let old = item.from.as_ref().and_then(|from| from.name().zip(from.revision()));
            old.is_some_and(|(name, revision)| matches!(past.kept(&name, &revision), Ok(Some(_))))
        };
        self.state.check().unwrap_or(false)
            && (!self.state.is_inside() && entry.items.iter().any(is_kept)
                || !is_tracked(&self.state.staging().join(PLAN)))
    }

    /// Whether there are staged files of that format without a plan, which was written last.
    pub fn has_litter_of_first_format(&self) -> bool {
        let first = self.files_of_first_format().ok().and_then(|files| files.into_iter().next());
        !exists(&self.state.staging().join(PLAN))
            && self.state.check().unwrap_or(false)
            && first.is_some_and(|file| !is_tracked(&file))
    }

    fn files_of_first_format(&self) -> io::Result<Vec<PathBuf>> {
        refuse_link(&self.state.staging())?;
        let entries = fs::read_dir(self.state.staging())?.collect::<io::Result<Vec<_>>>()?;
        let is_staged = |name: &str| name.parse::<usize>().is_ok();
        let staged =
            entries.iter().filter(|entry| entry.file_name().to_str().is_some_and(is_staged));
        Ok(staged.map(fs::DirEntry::path).collect())
    }

    /// The plan goes first, since without its staged files it would count as carried out.
    pub fn end_first_format(&self) -> io::Result<()> {
        if_found(fs::remove_file(self.state.staging().join(PLAN)))?;
        self.files_of_first_format()?.into_iter().try_for_each(fs::remove_file)?;
        self.remove_staging()
    }
}
