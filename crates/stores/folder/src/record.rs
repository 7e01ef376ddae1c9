//! Writing history: old texts before a change, and the new ones and the change itself after it.

use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use wikismith_wiki::{ChangeId, PageId, PageOrFile, RevisionId, digest};

use crate::files::{if_found, open_or_create, sync_parent};
use crate::history::{Header, HistoryFile, may_need_pruning, path_of};
use crate::item::{Item, Side};
use crate::lock::Lock;
use crate::logged_change::LoggedChange;
use crate::ownership::FileAccess;
use crate::state::State;
use crate::tree::Tree;
use crate::{change_log, crash};

/// The extension of the file that lists the ids to which a page's history has moved.
pub(crate) const MOVED: &str = "moved";

pub(crate) struct Recorder<'a> {
    pub tree: &'a Tree,
    pub state: &'a State,
    pub lock: &'a Lock,
}

/// What history says of an item, beyond what the [`LoggedChange`] has.
#[derive(Default)]
pub(crate) struct Description<'a> {
    pub title: &'a str,
    pub text: &'a [u8],
    pub sections_changed: Option<Vec<String>>,
}

impl Recorder<'_> {
    fn history_path(&self, side: &Side) -> io::Result<PathBuf> {
        let name = side
            .name()
            .ok_or_else(|| io::Error::other(format!("{:?} is no plain path", side.path)))?;
        Ok(path_of(&self.state.history(), &name))
    }

    fn history(&self, side: &Side) -> io::Result<HistoryFile> {
        let file = self.tree.path.join(&side.path);
        let access = self.state.derived_from(&file);
        let path = self.history_path(side)?;
        if let Some(history) = HistoryFile::create(path.clone(), access, self.lock)? {
            return Ok(history);
        }
        let history = HistoryFile::write(path, access, self.lock)?;
        if file.exists() {
            history.take_after(access)?;
        }
        Ok(history)
    }

    /// Makes sure that a file's present bytes are in its history. They are durable once
    /// [`Recorder::finish_keeping`] has run, which serves all files of a change at once.
    pub fn keep(&self, side: &Side, title: &str, text: &[u8]) -> io::Result<RevisionId> {
        let mut history = self.history(side)?;
        let last =
            history.last()?.filter(|last| Some(&last.header.version) == side.version.as_ref());
        let revision = match last {
            Some(last) if history.text(&last)?.is_some() => last.header.revision_id(),
            _ => {
                let header = Header::outside(name(side), title, text);
                let date = self.tree.state_of(&side.path).map_or(header.date, |file| file.modified);
                history.append(Header { date, ..header }, text)?.revision_id()
            }
        };
        history.sync_records().map(|()| revision)
    }

    pub fn finish_keeping(&self) -> io::Result<()> {
        sync_parent(&self.state.history().join("any"))
    }

    /// The change has been made, so a failure here must not fail it. The next write makes up for a
    /// missing text, from the page itself. `message` is for the pages' own history.
    pub fn record(
        &self,
        mut entry: LoggedChange,
        message: &str,
        descriptions: Vec<Description<'_>>,
    ) -> Option<ChangeId> {
        let histories = entry.items.par_iter().zip(descriptions).map(|(item, description)| {
            let header = Header {
                date: entry.date,
                author: entry.author.clone(),
                message: message.to_owned(),
                sections_changed: description.sections_changed,
                ..Header::outside("", description.title, description.text)
            };
            crash::point();
            self.record_item(item, header, description.text)
        });
        // Pruning stages a file, and there is one place for that, so it is not done in parallel.
        let prune = |path| {
            HistoryFile::read(path)?.map_or(Ok(()), |file| file.prune(self.state, self.lock))
        };
        for history in histories.collect::<Vec<_>>() {
            if let Err(cause) = history.and_then(|path| path.map_or(Ok(()), prune)) {
                tracing::warn!(
                    "cannot add to the history in {}: {cause}",
                    self.state.path.display()
                );
            }
        }
        entry.folders.keep_facts(self.tree);
        crash::point();
        let items = entry.items.clone();
        let id = change_log::append(self.state, entry, self.lock);
        if let Err(cause) = self.follow_namesakes(&items) {
            tracing::warn!("a page's history stays under its old id: {cause}");
        }
        id.inspect_err(|cause| tracing::warn!("cannot add to the list of changes: {cause}")).ok()
    }

    /// Takes out of the pages' histories what a change that was rolled back has put there.
    pub fn forget(&self, entry: &LoggedChange) -> io::Result<()> {
        for item in &entry.items {
            let Some(side) = item.sides().next() else { continue };
            let path = self.history_path(side)?;
            let is_of_it = |last: &Header| last.date == entry.date && last.page == name(side);
            if last_in(&path)?.as_ref().is_some_and(is_of_it) {
                HistoryFile::write(path.clone(), FileAccess::LikeFile(&path), self.lock)?
                    .drop_last()?;
            }
            if let Some((from, to)) = item.from.as_ref().zip(item.to.as_ref())
                && from.page != to.page
                && last_in(&self.history_path(from)?)?.is_none_or(|last| last.deleted)
            {
                self.move_history(to, from)?;
            }
        }
        Ok(())
    }

    /// When `b.md` comes or goes, a `b.mdx` beside it loses or gets the id `b`. The histories follow.
    fn follow_namesakes(&self, items: &[Item]) -> io::Result<()> {
        let is_changed =
            |path: &String| items.iter().flat_map(Item::sides).any(|side| side.path == *path);
        for item in items.iter().filter(|item| item.from.is_none() || item.leaves()) {
            for side in item.sides().filter(|side| side.page.is_some()) {
                let Some(id) = self.tree.layout.page_of(&side.path) else { continue };
                let files = self.tree.layout.files_of(&id);
                let is_other = |path: &&String| **path != side.path && self.tree.has_exactly(path);
                let Some(other) = files.iter().find(is_other).filter(|other| !is_changed(other))
                else {
                    continue;
                };
                let is_first = files.iter().find(|path| [&side.path, other].contains(path))
                    == Some(&side.path);
                let (Ok(own), Ok(other), true) =
                    (PageId::new(&side.path), PageId::new(other), is_first)
                else {
                    continue;
                };
                let has_come = item.to.as_ref() == Some(side);
                let (loser, winner) = if has_come { (other, own) } else { (own, other) };
                self.rename_history(&id, &loser)?;
                self.rename_history(&winner, &id)?;
            }
        }
        Ok(())
    }

    /// Can be repeated after a crash. Returns the history file, if that may be due for pruning.
    fn record_item(&self, item: &Item, header: Header, text: &[u8]) -> io::Result<Option<PathBuf>> {
        let Some((side, version)) =
            item.sides().next().and_then(|side| Some((side, side.version.clone()?)))
        else {
            return Ok(None);
        };
        if let Some((from, to)) = item.from.as_ref().zip(item.to.as_ref()) {
            self.move_history(from, to)?;
        }
        let deleted = item.to.is_none();
        let header = Header {
            page: name(side).to_owned(),
            version,
            deleted,
            file: side.file().filter(|_| deleted),
            ..header
        };
        let mut history = self.history(side)?;
        let is_recorded =
            history.last()?.is_some_and(|last| last.header.identity() == header.identity());
        if is_recorded || !deleted && digest(text) != header.version {
            return Ok(None);
        }
        let last = history.append(header, text)?;
        may_need_pruning(&last).then(|| self.history_path(side)).transpose()
    }

    fn move_history(&self, from: &Side, to: &Side) -> io::Result<()> {
        let ids = from.page.as_ref().zip(to.page.as_ref());
        let Some((old_id, new_id)) = ids.filter(|(old, new)| old != new) else { return Ok(()) };
        if last_in(&self.history_path(from)?)?.is_none_or(|last| last.deleted) {
            return Ok(());
        }
        self.rename_history(old_id, new_id)
    }

    /// Old changes name their texts by the old id, so a note in the old place says where they are.
    fn rename_history(&self, old_id: &PageId, new_id: &PageId) -> io::Result<()> {
        let [path, new_path] = [old_id, new_id]
            .map(|id| path_of(&self.state.history(), &PageOrFile::Page(id.clone())));
        if !path.exists() {
            return Ok(());
        }
        let note = path.with_extension(MOVED);
        let line = format!("\n{}", serde_json::to_string(new_id)?);
        open_or_create(&note, OpenOptions::new().append(true), self.state.shared())?
            .write_all(line.as_bytes())?;
        let access = FileAccess::LikeFile(&path);
        HistoryFile::write(path.clone(), access, self.lock)?
            .move_to(old_id, new_path, access, self.lock)
    }
}

fn last_in(history: &Path) -> io::Result<Option<Header>> {
    let last = HistoryFile::read(history.to_owned())?.map(|file| file.last()).transpose()?;
    Ok(last.flatten().map(|last| last.header))
}

fn name(side: &Side) -> &str {
    side.page.as_ref().map_or(&side.path, PageId::as_str)
}

/// The ids that pages of this id were moved to.
pub(crate) fn moved_to(state: &State, id: &PageId) -> io::Result<Vec<PageId>> {
    let note = path_of(&state.history(), &PageOrFile::Page(id.clone())).with_extension(MOVED);
    let text = if_found(fs::read_to_string(note))?.unwrap_or_default();
    Ok(text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
}
