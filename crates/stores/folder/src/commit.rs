//! Changing files under the wiki's lock. A text is safe in history before it leaves its page.

use std::fs;
use std::io;
use std::path::Path;

use wikismith_wiki::{
    Change, Commit, Error, ErrorKind, Outcome, Page, PageId, PageRef, Result, RevisionId, Saved,
    SavedPage, Version, digest, sections_changed,
};

use crate::files::{create_folders, sync_parent};
use crate::history::{Header, HistoryFile, path_of};
use crate::move_mark::MoveMark;
use crate::past::outside_edit;
use crate::state::{Lock, State};
use crate::tree::Tree;

/// The mode bits count even for root, and even though a rename would pass them by.
pub(crate) fn check_writable(tree: &Tree, id: &PageId) -> Result<()> {
    let file = tree.file(&tree.real_id(id)?)?;
    let folder = file.ancestors().skip(1).find(|folder| folder.exists()).filter(|_| cfg!(unix));
    let is_read_only =
        |path: &&Path| path.metadata().is_ok_and(|found| found.permissions().readonly());
    let Some(path) = [Some(&*file), folder].into_iter().flatten().find(is_read_only) else {
        return Ok(());
    };
    let message = format!("{} is read-only", path.display());
    Err(Error::new(ErrorKind::Forbidden, message, "Make it writable, then retry."))
}

pub(crate) struct LockedCommit<'a> {
    pub tree: &'a Tree,
    pub state: &'a State,
    pub lock: Lock,
    pub commit: &'a Commit<'a>,
}

/// Each step returns `None` or `false` where a page is not as expected.
impl LockedCommit<'_> {
    /// A rename is copied first and its old file is removed last. So after any step every text is
    /// there, and the same commit can go on from it.
    pub fn run(&self) -> Result<Outcome> {
        let changes = self.commit.changes.changes();
        for page in changes.iter().filter_map(Change::old) {
            if !self.has(&page.id, Some(&page.text))? {
                return Ok(Outcome::Stale);
            }
        }
        let mut marks = Vec::new();
        for change in changes {
            if let Change::Rename { page, to, text } = change {
                marks.push(self.copy(page, to, text)?);
            }
        }
        let pages = self.finish(changes).map_err(|error| {
            if marks.is_empty() {
                return error;
            }
            let next = "The move is half done and no text is lost: the same call finishes it.";
            let hint = format!("{} {next}", error.hint);
            error.with_hint(hint)
        })?;
        let Some(pages) = pages else { return Ok(Outcome::Stale) };
        marks.iter().for_each(MoveMark::clear);
        Ok(Outcome::Saved(Saved { pages, notice: None }))
    }

    fn copy(&self, page: &Page, to: &PageRef, text: &str) -> Result<MoveMark> {
        let mark = MoveMark::of(self.state, &page.id, &to.id);
        if mark.is_set() && self.has(&to.id, Some(text))? {
            return Ok(mark);
        }
        mark.set(&self.lock).map_err(self.failed(&to.id))?;
        if self.save(&to.id, None, text, &page.id)? {
            return Ok(mark);
        }
        mark.clear();
        Err(Error::already_exists(&to.id))
    }

    fn finish(&self, changes: &[Change]) -> Result<Option<Vec<SavedPage>>> {
        let mut pages = vec![SavedPage::default(); changes.len()];
        let (renames, others): (Vec<_>, Vec<_>) = changes
            .iter()
            .enumerate()
            .partition(|(_, change)| matches!(change, Change::Rename { .. }));
        for (at, change) in others.into_iter().chain(renames) {
            pages[at].previous_revision = change.old().map(|page| self.keep(page)).transpose()?;
            pages[at].version = change.new_text().map(|text| Version::new(digest(text)));
            let is_done = match change {
                Change::Create { page, text } => self.create(page, text)?,
                Change::Update { page, text } => self.update(page, text)?,
                Change::Delete { page } => self.delete(page)?,
                Change::Rename { page, to, text } => self.leave(page, to, text)?,
            };
            if !is_done {
                return Ok(None);
            }
        }
        Ok(Some(pages))
    }

    fn create(&self, page: &PageRef, text: &str) -> Result<bool> {
        let is_saved = self.save(&page.id, None, text, &page.id)?;
        if is_saved {
            self.record(&page.id, self.header(page, text), text);
        }
        Ok(is_saved)
    }

    fn update(&self, page: &Page, text: &str) -> Result<bool> {
        let is_saved = self.save(&page.id, Some(&page.text), text, &page.id)?;
        if is_saved {
            let sections_changed = Some(sections_changed(page.syntax, &page.text, text));
            self.record(
                &page.id,
                Header { sections_changed, ..self.header(&page.to_ref(), text) },
                text,
            );
        }
        Ok(is_saved)
    }

    fn delete(&self, page: &Page) -> Result<bool> {
        let is_removed = self.remove(page)?;
        if is_removed {
            let version = page.version.to_string();
            let header = Header { version, deleted: true, ..self.header(&page.to_ref(), "") };
            self.record(&page.id, header, "");
        }
        Ok(is_removed)
    }

    /// The last step of a rename: history follows the copy, and the old file goes.
    fn leave(&self, page: &Page, to: &PageRef, text: &str) -> Result<bool> {
        let path = path_of(&self.state.history(), &to.id);
        let moved = self.history(&page.id).and_then(|old| old.move_to(&page.id, path, &self.lock));
        moved.map_err(self.failed(&to.id))?;
        self.record(&to.id, self.header(to, text), text);
        self.remove(page)
    }

    fn header(&self, page: &PageRef, text: &str) -> Header {
        Header::new(page, text, self.commit.author.as_str(), self.commit.note.message())
    }

    fn failed(&self, id: &PageId) -> impl Fn(io::Error) -> Error {
        let name = self.tree.file_name(id).unwrap_or_default();
        move |cause| Error::io(format_args!("write {name}"), &cause)
    }

    fn has(&self, id: &PageId, expected: Option<&str>) -> Result<bool> {
        let found = self.tree.read_bytes(id)?;
        Ok(found.as_ref().map(|(_, bytes, _)| &bytes[..]) == expected.map(str::as_bytes))
    }

    fn history(&self, id: &PageId) -> io::Result<HistoryFile> {
        HistoryFile::write(path_of(&self.state.history(), id), &self.lock)
    }

    /// Makes sure that the page's present text is durably in its history.
    fn keep(&self, page: &Page) -> Result<RevisionId> {
        let keep = || {
            let mut history = self.history(&page.id)?;
            let last = history.last()?.filter(|last| last.header.version == page.version.as_str());
            let revision = match last {
                Some(last) if history.text(&last)?.is_some() => last.header.revision_id(),
                _ => history.append(outside_edit(self.tree, page), &page.text)?,
            };
            history.sync().map(|()| revision)
        };
        let name = self.tree.file_name(&page.id).unwrap_or_default();
        keep().map_err(|cause| Error::io(format_args!("keep the old text of {name}"), &cause))
    }

    /// The change has been made, so a failure here must not fail it. The next write makes up for
    /// a missing record, from the page itself.
    fn record(&self, id: &PageId, header: Header, text: &str) {
        let recorded = self.history(id).and_then(|mut history| {
            history.append(header, text)?;
            history.prune(&self.lock)
        });
        if let Err(cause) = recorded {
            tracing::warn!("cannot add to the history of {id}: {cause}");
        }
    }

    /// Write, fsync, rename, with the permissions of the page `like`. An editor takes no lock, so
    /// the file is compared once more just before the rename.
    fn save(&self, id: &PageId, expected: Option<&str>, text: &str, like: &PageId) -> Result<bool> {
        let path = self.tree.file(id)?;
        path.parent().map_or(Ok(()), create_folders).map_err(self.failed(id))?;
        let permissions = fs::metadata(self.tree.file(like)?).ok().map(|found| found.permissions());
        let staged = self.lock.stage(text.as_bytes(), permissions).map_err(self.failed(id))?;
        let is_as_expected = self.has(id, expected)?;
        if is_as_expected {
            staged.rename_to(&path).map_err(self.failed(id))?;
        }
        Ok(is_as_expected)
    }

    fn remove(&self, page: &Page) -> Result<bool> {
        let path = self.tree.file(&page.id)?;
        let is_as_expected = self.has(&page.id, Some(&page.text))?;
        if is_as_expected {
            fs::remove_file(&path)
                .and_then(|()| sync_parent(&path))
                .map_err(self.failed(&page.id))?;
        }
        Ok(is_as_expected)
    }
}
