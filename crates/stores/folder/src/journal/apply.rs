//! Putting the files of a change in place. An editor takes no lock, so each file is compared just
//! before it is replaced.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;

use super::Journal;
use crate::crash;
use crate::files::{if_found, naming, sync_parent};
use crate::item::{Item, Side};
use crate::logged_change::LoggedChange;

/// The places of the items in the order in which they are carried out. Text arrives in its new
/// place before it leaves the old, for readers that are not ours.
pub(super) fn order(items: &[Item]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..items.len()).collect();
    order.sort_by_key(|&at| (items[at].to.is_none(), items[at].from.is_some()));
    order
}

/// Makes the file at `from` be at `to` as well. Returns false if something is there already, as the
/// file itself is on a disk that ignores letter case.
pub(super) fn second_name(from: &Path, to: &Path) -> io::Result<bool> {
    crash::point();
    if to.symlink_metadata().is_ok() {
        return Ok(false);
    }
    fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop)).map(|()| true)
}

impl Journal<'_> {
    /// Stops, and returns false, at a file that another program has saved meanwhile.
    pub fn carry_out(&self, entry: &LoggedChange) -> io::Result<bool> {
        entry.folders.create(self.tree)?;
        // A `.gitignore` arrives before the files that it hides, and leaves after them.
        let (whole, mut doubled) = (|side: &Side| self.tree.path.join(&side.path), BTreeMap::new());
        for (at, item) in
            entry.items.iter().enumerate().filter(|(_, item)| item.moves_ignore_file())
        {
            fs::remove_file(self.marker(at))?;
            if let Some((from, to)) = item.as_move()
                && second_name(&whole(from), &whole(to))?
            {
                doubled.insert(at, whole(from));
            }
        }
        for at in order(&entry.items).into_iter().filter(|at| !doubled.contains_key(at)) {
            let (item, marker) = (&entry.items[at], self.marker(at));
            let is_done = self.apply(item, &self.staged(at), Some(&marker));
            if !is_done.map_err(|cause| naming(item.name(), &cause))? {
                return Ok(false);
            }
        }
        crash::point();
        doubled.into_values().try_for_each(fs::remove_file)?;
        self.sync(&entry.items).map(|()| true)
    }

    /// Returns false if the file is not as expected.
    pub fn apply(&self, item: &Item, staged: &Path, marker: Option<&Path>) -> io::Result<bool> {
        let whole = |side: &Side| self.tree.path.join(&side.path);
        let old_path = item.from.as_ref().map(|from| from.path.as_str());
        let is_free =
            |to: &Side| old_path == Some(&to.path) || self.tree.is_free(&to.path, old_path);
        crash::point();
        if let Some(from) = &item.from
            && !self.tree.holds(from)?
        {
            // Two pages may be links to one file, which the first has then written already.
            let in_place = item.to.as_ref().filter(|to| to.path == from.path);
            return in_place.map_or(Ok(false), |to| self.tree.holds(to));
        } else if !item.to.as_ref().is_none_or(is_free) {
            return Ok(false);
        }
        if let Some(from) = item.from.as_ref().filter(|_| item.leaves()) {
            if_found(marker.map_or(Ok(()), fs::remove_file))?;
            crash::point();
            match &item.to {
                Some(to) => fs::rename(whole(from), whole(to))?,
                None => fs::remove_file(whole(from))?,
            }
            crash::point();
        }
        item.written().map_or(Ok(()), |to| fs::rename(staged, whole(to))).map(|()| true)
    }

    /// Makes the renames durable.
    pub fn sync(&self, items: &[Item]) -> io::Result<()> {
        crash::point();
        let paths = items.iter().flat_map(Item::sides).map(|side| self.tree.path.join(&side.path));
        let folders: BTreeSet<PathBuf> = paths.map(|path| path.with_file_name("any")).collect();
        folders.par_iter().try_for_each(|path| if_found(sync_parent(path)).map(drop))
    }
}
