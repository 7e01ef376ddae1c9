//! What is left of a change that was not finished, in a tree that people may have worked on since.

use std::collections::HashSet;
use std::io;

use wikismith_wiki::RevisionId;

use super::moved_text::holding_moved_text;
use super::{Journal, Progress, Stage, Unfinished};
use crate::git_marks::has_switched;
use crate::item::{Item, Side};
use crate::past::{Bookmarks, Past};

/// What is left of one item in the tree.
#[derive(Debug, Clone)]
pub(crate) enum Remains {
    Nothing,
    /// Just what we wrote, which the item describes.
    Ours(Item),
    /// What we wrote has to stay: someone has edited it since, its old place is blocked, or it
    /// holds text that would otherwise be in no page.
    Kept(Item),
}

impl Remains {
    pub fn item(&self) -> Option<&Item> {
        match self {
            Self::Nothing => None,
            Self::Ours(item) | Self::Kept(item) => Some(item),
        }
    }
}

impl Journal<'_> {
    /// Looks at each item's files, and changes none.
    pub fn remains(&self, change: &Unfinished) -> io::Result<Vec<Remains>> {
        // Another branch need not have a file that is missing there.
        let is_elsewhere = has_switched(&self.tree.path, change.entry.date);
        let mut all = Vec::new();
        for (at, item) in change.entry.items.iter().enumerate() {
            all.push(match self.remains_of(at, item, change.progress[at])? {
                Remains::Ours(item)
                    if is_elsewhere && item.to.is_none() && change.stage == Stage::Open =>
                {
                    Remains::Nothing
                }
                Remains::Ours(item) if !change.may_touch_files => Remains::Kept(item),
                Remains::Kept(item) if self.stems_from_old_text(&item, &change.texts[at]) => {
                    Remains::Nothing
                }
                remains => remains,
            });
        }
        let present = |item: &Item| {
            let read = item.sides().filter(|side| side.version.is_some());
            Vec::from_iter(read.filter_map(|side| self.tree.read_file(&side.path).ok().flatten()))
                .join(&b'\n')
        };
        let old = |item: &Item| {
            item.from.as_ref().and_then(|from| self.old_text(from)).unwrap_or_default()
        };
        for at in holding_moved_text(change, |at| matches!(all[at], Remains::Ours(_)), old, present)
        {
            all[at] = all[at].item().cloned().map_or(Remains::Nothing, Remains::Kept);
        }
        Ok(all)
    }

    pub fn remains_of(&self, at: usize, item: &Item, progress: Progress) -> io::Result<Remains> {
        let tree = self.tree;
        let is_in_reach = |side: &Side| tree.path_to_change(item, side).is_ok();
        if !progress.has_begun(item) || !item.sides().next().is_some_and(is_in_reach) {
            return Ok(Remains::Nothing);
        } else if item
            .from
            .as_ref()
            .is_some_and(|from| !is_in_reach(from) || tree.is_blocked(&from.path))
        {
            let is_there = item.to.as_ref().is_some_and(|to| tree.has_exactly(&to.path));
            return Ok(if is_there { Remains::Kept(item.clone()) } else { Remains::Nothing });
        }
        let is_there = |side: &Side| tree.has_exactly(&side.path);
        let remains = match (&item.from, &item.to) {
            (Some(from), Some(to)) if from.path != to.path => {
                self.remains_of_move(from, to, progress, self.spare(at).exists())?
            }
            (Some(from), _) if tree.holds(from)? => Remains::Nothing,
            (Some(from), None) if !is_there(from) => Remains::Ours(item.clone()),
            (_, Some(to)) if tree.holds(to)? => Remains::Ours(item.clone()),
            (_, Some(to)) if is_there(to) => Remains::Kept(item.clone()),
            _ => Remains::Nothing,
        };
        let lacks_old = |from: &Side| from.version.is_some() && self.old_text(from).is_none();
        Ok(match remains {
            Remains::Ours(item) if item.from.as_ref().is_some_and(lacks_old) => Remains::Kept(item),
            remains => remains,
        })
    }

    fn remains_of_move(
        &self,
        from: &Side,
        to: &Side,
        progress: Progress,
        has_spare: bool,
    ) -> io::Result<Remains> {
        let tree = self.tree;
        let unwritten = Side { version: from.version.clone(), ..to.clone() };
        let to = if !progress.is_written || tree.holds(&unwritten)? { &unwritten } else { to };
        let moved = Item::new(Some(from.clone()), Some(to.clone()));
        let copied = Item { from: None, ..moved.clone() };
        let is_read = from.version.is_some();
        Ok(match (tree.has_exactly(&from.path), tree.has_exactly(&to.path)) {
            (false, true) if tree.holds(to)? => Remains::Ours(moved),
            (false, true) => Remains::Kept(moved),
            // `git clean` has taken the new file for litter.
            (false, false) if is_read || has_spare => Remains::Ours(Item { to: None, ..moved }),
            // Git has brought the old file back.
            (true, true) if !is_read && tree.are_alike(&from.path, &to.path) => {
                Remains::Ours(copied)
            }
            (true, true) if is_read && tree.holds(from)? && tree.holds(to)? => {
                Remains::Ours(copied)
            }
            (true, true) if is_read => Remains::Kept(copied),
            _ => Remains::Nothing,
        })
    }

    /// Whether a file that we have written has none of our lines now, and all that we removed, as
    /// it does on another branch.
    fn stems_from_old_text(&self, item: &Item, new: &[u8]) -> bool {
        let Some(from) = item.from.as_ref().filter(|_| !item.leaves()) else { return false };
        let now = self.tree.read_file(&from.path).ok().flatten();
        let Some((old, now)) = self.old_text(from).zip(now) else { return false };
        let [old, new, now] = [&old[..], new, &now[..]].map(|text| {
            text.split(|byte| *byte == b'\n').map(<[u8]>::trim_ascii_end).collect::<HashSet<_>>()
        });
        old != new && (&new - &old).is_disjoint(&now) && (&old - &new).is_subset(&now)
    }

    pub(super) fn old_text(&self, from: &Side) -> Option<Vec<u8>> {
        let (past, revision) =
            (Past { tree: self.tree, state: self.state }, RevisionId::new(from.version.as_ref()?));
        past.recorded(&from.name()?, &revision, &Bookmarks::default()).ok()
    }
}
