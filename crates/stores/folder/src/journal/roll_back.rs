//! Taking back a change that was not finished. Only a file that still holds exactly our bytes is
//! touched. It can be killed anywhere, and run again.

use std::{fs, io};

use super::apply::{order, second_name};
use super::remains::Remains;
use super::{Journal, Unfinished};
use crate::crash;
use crate::files::{if_found, naming, write_new};
use crate::item::{Item, Side};
use crate::ownership::{FileAccess, create_folders, create_link};

impl Journal<'_> {
    /// Takes back all that is ours, in the opposite order, so that no text is ever in no page.
    pub fn roll_back(&self, change: &Unfinished, remains: &[Remains]) -> io::Result<()> {
        let (items, folders) = (&change.entry.items, change.entry.folders.reversed(self.tree));
        let ours = order(items).into_iter().rev().filter_map(|at| match &remains[at] {
            Remains::Ours(item) => Some((at, item)),
            Remains::Nothing | Remains::Kept(_) => None,
        });
        let (ignore_files, others): (Vec<_>, Vec<_>) =
            ours.partition(|(at, _)| items[*at].moves_ignore_file());
        if !(ignore_files.is_empty() && others.is_empty()) {
            self.create_staging(items)?;
            folders.create(self.tree)?;
        }
        // As on the way there, patterns are in both places for as long as their files may be.
        let (whole, mut copies) = (|side: &Side| self.tree.path.join(&side.path), Vec::new());
        for (at, item) in ignore_files {
            match item.as_move() {
                Some((from, to)) if second_name(&whole(to), &whole(from))? => {
                    copies.push(whole(to))
                }
                None if item.from.is_none() => copies.extend(item.to.as_ref().map(whole)),
                _ => self.take_back(at, item)?,
            }
        }
        for (at, item) in others {
            self.take_back(at, item).map_err(|cause| naming(item.name(), &cause))?;
        }
        copies.into_iter().try_for_each(fs::remove_file)?;
        self.sync(items)?;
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
                        FileAccess::Restored { path: &path, mode, owner: from.owner }
                    });
                write_new(&staged, &text, access)?;
            }
            fs::rename(staged, path)?;
            crash::point();
        }
        item.as_move().map_or(Ok(()), |(from, to)| fs::rename(whole(to), whole(from)))
    }
}
