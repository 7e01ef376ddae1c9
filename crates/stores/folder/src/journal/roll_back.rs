//! Taking back a change that was not finished, in a tree that people may have worked on since.
//!
//! Only a file that still holds exactly our bytes is touched. It can be killed anywhere, and run
//! again.

use std::collections::HashSet;
use std::{fs, io};

use wikismith_wiki::RevisionId;

use super::apply::order;
use super::{Journal, Progress, Unfinished};
use crate::crash;
use crate::files::{if_found, write_new};
use crate::item::{Item, Side};
use crate::ownership::{FileAccess, create_folders, create_link};
use crate::past::Past;

/// What is left of one item in the tree.
#[derive(Debug, Clone)]
pub(crate) enum Remains {
    Nothing,
    /// Just what we wrote, which the item describes.
    Ours(Item),
    /// What we wrote has to stay: someone has edited it since, or it holds text that would
    /// otherwise be in no page.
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

/// A line that moves to another page may get another heading level or link destination.
fn lines(text: &[u8]) -> HashSet<String> {
    let text = String::from_utf8_lossy(text);
    let letters = |line: &str| -> String {
        let before_link = line.split("](").next().unwrap_or_default();
        before_link.chars().filter(|c| c.is_alphanumeric()).collect()
    };
    text.lines().map(letters).filter(|line| !line.is_empty()).collect()
}

impl Journal<'_> {
    /// Looks at each item's files, and changes none.
    pub fn remains(&self, change: &Unfinished) -> io::Result<Vec<Remains>> {
        let items = change.entry.items.iter().zip(&change.progress).enumerate();
        let remains = items.map(|(at, (item, progress))| self.remains_of(at, item, *progress));
        let mut remains = remains.collect::<io::Result<Vec<_>>>()?;
        for (remains, new) in remains.iter_mut().zip(&change.texts) {
            if matches!(remains, Remains::Kept(item) if self.stems_from_old_text(item, new)) {
                *remains = Remains::Nothing;
            }
        }
        self.keep_moved_text(change, &mut remains)?;
        Ok(remains)
    }

    fn remains_of(&self, at: usize, item: &Item, progress: Progress) -> io::Result<Remains> {
        let tree = self.tree;
        let has_begun = if item.leaves() { progress.has_left } else { progress.is_written };
        if !has_begun || item.sides().any(|side| tree.path_to_change(item, side).is_err()) {
            return Ok(Remains::Nothing);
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

    fn old_text(&self, from: &Side) -> Option<Vec<u8>> {
        let past = Past { tree: self.tree, state: self.state };
        past.kept(&from.name()?, &RevisionId::new(from.version.as_ref()?)).ok().flatten()
    }

    /// Text may have been on its way from one page to another. If the first does not get it back,
    /// the second keeps it.
    fn keep_moved_text(&self, change: &Unfinished, remains: &mut [Remains]) -> io::Result<()> {
        let items = &change.entry.items;
        let old = |at: usize| items[at].from.as_ref().and_then(|from| self.old_text(from));
        let old_and_new = |at| (lines(&old(at).unwrap_or_default()), lines(&change.texts[at]));
        let is_ours = |remains: &Remains| matches!(remains, Remains::Ours(_));
        let mut staying: Vec<usize> =
            (0..items.len()).filter(|at| !is_ours(&remains[*at])).collect();
        while !staying.is_empty() {
            let mut lost = HashSet::new();
            for at in staying.drain(..) {
                let mut present = Vec::new();
                for side in items[at].sides().filter(|side| side.version.is_some()) {
                    present.extend(self.tree.read_file(&side.path).ok().flatten());
                }
                let ((old, new), present) = (old_and_new(at), lines(&present.join(&b'\n')));
                lost.extend(&(&old - &new) - &present);
            }
            for (at, remains) in remains.iter_mut().enumerate().filter(|_| !lost.is_empty()) {
                let Remains::Ours(item) = remains else { continue };
                let (old, new) = old_and_new(at);
                if new.difference(&old).any(|line| lost.contains(line)) {
                    *remains = Remains::Kept(item.clone());
                    staying.push(at);
                }
            }
        }
        Ok(())
    }

    /// Takes back all that is ours, in the opposite order, so that no text is ever in no page.
    pub fn roll_back(&self, change: &Unfinished, remains: &[Remains]) -> io::Result<()> {
        let folders = change.entry.folders.reversed(self.tree);
        if remains.iter().any(|remains| matches!(remains, Remains::Ours(_))) {
            self.create_staging()?;
            folders.create(self.tree)?;
        }
        for at in order(&change.entry.items).into_iter().rev() {
            if let Remains::Ours(item) = &remains[at] {
                self.take_back(at, item)?;
            }
        }
        self.sync(&change.entry.items)?;
        folders.remove_empty(self.tree);
        Ok(())
    }

    fn take_back(&self, at: usize, item: &Item) -> io::Result<()> {
        let whole = |side: &Side| self.tree.path.join(&side.path);
        crash::point();
        // An editor may have saved it since it was looked at.
        let is_taken = |from: &Side| item.leaves() && self.tree.has_exactly(&from.path);
        if item.from.as_ref().is_some_and(is_taken)
            || !item.to.as_ref().map_or(Ok(true), |to| self.tree.holds(to))?
        {
            return Ok(());
        }
        let Some(from) = &item.from else {
            return item.to.as_ref().map_or(Ok(()), |to| fs::remove_file(whole(to)));
        };
        whole(from).parent().map_or(Ok(()), create_folders)?;
        if item.to.is_none() || item.written().is_some() {
            let (path, staged) =
                (whole(item.to.as_ref().unwrap_or(from)), self.staging().join("old"));
            if_found(fs::remove_file(&staged))?;
            if let Some(target) = &from.link {
                create_link(&staged, target)?;
            } else if from.version.is_none() {
                fs::hard_link(self.spare(at), &staged)?;
            } else {
                let text = self.old_text(from).ok_or(io::ErrorKind::NotFound)?;
                let lacks_mode = item.to.as_ref().is_none_or(|to| to.mode.is_some());
                let access =
                    from.mode.filter(|_| lacks_mode).map_or(FileAccess::LikeFile(&path), |mode| {
                        FileAccess::Restored { path: &path, mode }
                    });
                write_new(&staged, &text, access)?;
            }
            fs::rename(staged, path)?;
            crash::point();
        }
        item.as_move().map_or(Ok(()), |(from, to)| fs::rename(whole(to), whole(from)))
    }
}
