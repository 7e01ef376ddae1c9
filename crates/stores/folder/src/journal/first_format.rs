//! The journal of format 1, which lay in the wiki as `plan.json` beside its staged files.
//!
//! Git could commit it, so it may have come with a clone.

use std::path::PathBuf;
use std::{fs, io};

use jiff::SignedDuration;
use serde::Deserialize;

use super::apply::order;
use super::{Journal, Progress, Stage, Unfinished, exists};
use crate::change_log;
use crate::files::{if_found, refuse_link};
use crate::ignored::is_tracked;
use crate::item::{Item, Side};
use crate::logged_change::LoggedChange;
use crate::past::Past;
use crate::stamp::changed_at;

const PLAN: &str = "plan.json";
const CLOCK_TICK: SignedDuration = SignedDuration::from_secs(2);
const LONGEST_STAGING: SignedDuration = SignedDuration::from_mins(2);

#[derive(Deserialize)]
struct Plan {
    format: u32,
    entry: LoggedChange,
}

impl Journal<'_> {
    /// The change that such a journal holds, unless it has surely come from elsewhere.
    pub fn of_first_format(&self) -> Option<Unfinished> {
        let folder = self.state.staging();
        refuse_link(&folder).and_then(|()| refuse_link(&folder.join(PLAN))).ok()?;
        let Plan { format, entry } =
            serde_json::from_slice(&fs::read(folder.join(PLAN)).ok()?).ok()?;
        let may_be_ours = format == 1
            && entry.items.iter().all(|item| self.is_of_first_format(item))
            && self.state.check().unwrap_or(false);
        let may_touch_files = may_be_ours && self.was_begun_here(&entry);
        if !may_touch_files && (!may_be_ours || is_tracked(&folder.join(PLAN))) {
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
        Some(Unfinished { stage, entry, texts, progress, may_touch_files })
    }

    /// That format changed no symbolic link, and beside the wiki it only replaced files or, for an
    /// attachment, made one. A file that was not read was moved.
    fn is_of_first_format(&self, item: &Item) -> bool {
        let is_beside = item.sides().any(|side| side.path.starts_with("../"));
        item.sides().all(|side| self.tree.path_to_change(item, side).is_ok())
            && !item.is_link()
            && item.can_be_undone()
            && !(is_beside && item.leaves())
    }

    /// The plan's file is as old as its change, which no copy of it is. Or else this user's own
    /// history has every old text, and the change has made nothing beside the wiki.
    fn was_begun_here(&self, entry: &LoggedChange) -> bool {
        let written =
            self.state.staging().join(PLAN).metadata().ok().and_then(|plan| changed_at(&plan));
        let age = written.map(|written| written.duration_since(entry.date));
        if age.is_some_and(|age| (-CLOCK_TICK..LONGEST_STAGING).contains(&age)) {
            return true;
        }
        let past = Past { tree: self.tree, state: self.state };
        let is_kept = |from: &Side| {
            let old = from.name().zip(from.revision());
            old.is_some_and(|(name, revision)| matches!(past.kept(&name, &revision), Ok(Some(_))))
        };
        let read =
            entry.items.iter().flat_map(|item| &item.from).filter(|from| from.version.is_some());
        let makes_beside = |item: &Item| item.from.is_none() && item.name().starts_with("../");
        !self.state.is_inside()
            && read.clone().next().is_some()
            && read.into_iter().all(is_kept)
            && !entry.items.iter().any(makes_beside)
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
