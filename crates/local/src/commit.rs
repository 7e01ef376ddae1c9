//! Changing files under the wiki's lock. A text is safe in history before it leaves its page.

use std::fs;
use std::io;
use std::time::Instant;

use jiff::Timestamp;
use wikismith_wiki::{
    Change, Commit, Error, ErrorKind, Outcome, Page, PageId, PageRef, Repair, Result, RevisionId,
    Saved, Version, digest, sections_changed,
};

use crate::history::{Header, History, path_of};
use crate::move_mark::MoveMark;
use crate::names::normalise;
use crate::state::{Lock, busy, create_folders, sync_parent};
use crate::{LocalStore, file_name};

/// A commit that holds the lock.
struct Writer<'a> {
    store: &'a LocalStore,
    lock: Lock,
    message: &'a str,
}

impl LocalStore {
    pub(crate) fn write(&self, commit: &Commit<'_>) -> Result<Outcome> {
        let pages = commit.change.pages();
        pages.iter().try_for_each(|id| self.check_writable(id))?;
        let until = commit.deadline.min(Instant::now() + self.options.lock_wait);
        // Threads queue here in order; only other processes have to be polled for.
        let _turn = self.turn.try_lock_until(until).ok_or_else(busy)?;
        let writer =
            Writer { store: self, lock: self.state.lock("pages", until)?, message: commit.message };
        let saved = match commit.change {
            Change::Create { page, text } => writer.create(page, text),
            Change::Update { page, text } => writer.update(page, text),
            Change::Delete { page } => writer.delete(page),
            Change::Move { page, to, text, repairs } => {
                let title = crate::store::page(&to.id, text.to_owned()).title;
                let notice = (normalise(&title) != normalise(&to.title)).then(|| {
                    format!("The page has no front matter, so its title is {title:?}, from its first heading or its file's name.")
                });
                writer
                    .relocate(page, to, text, repairs)
                    .map(|saved| saved.map(|saved| Saved { notice, ..saved }))
            }
        }?;
        let Some(saved) = saved else { return Ok(Outcome::Stale) };
        self.log(commit.action, &pages, commit.message);
        self.index_page_is_stale();
        Ok(Outcome::Saved(saved))
    }

    pub(crate) fn check_writable(&self, id: &PageId) -> Result<()> {
        let file = self.folder.file(&self.folder.real_id(id)?);
        // The mode bits count even for root, and even though a rename would pass them by.
        let folder = file.ancestors().skip(1).find(|folder| folder.exists());
        let is_read_only = |path: &&std::path::Path| {
            path.metadata().is_ok_and(|found| found.permissions().readonly())
        };
        let Some(path) =
            [Some(&*file), folder.filter(|_| cfg!(unix))].into_iter().flatten().find(is_read_only)
        else {
            return Ok(());
        };
        Err(Error::new(
            ErrorKind::Forbidden,
            format!("{} is read-only", path.display()),
            "Make it writable, then retry.",
        ))
    }

    /// The record of a text that we did not write ourselves.
    pub(crate) fn outside_edit(&self, page: &Page) -> Header {
        let date = self.folder.modified(&page.id);
        let (author, message) = ("unknown".to_owned(), "Written outside Wikismith".to_owned());
        Header { date, author, ..header(&page.id, &page.title, &page.text, &message) }
    }
}

/// Who started this process.
pub fn user() -> Option<String> {
    ["USER", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok())
}

fn header(id: &PageId, title: &str, text: &str, message: &str) -> Header {
    Header {
        number: 0,
        page: id.to_string(),
        title: title.to_owned(),
        version: digest(text),
        date: Timestamp::now(),
        author: user().unwrap_or_else(|| "wikismith".to_owned()),
        message: message.to_owned(),
        bytes: text.len() as u64,
        sections_changed: None,
        deleted: false,
    }
}

fn failed(id: &PageId) -> impl Fn(io::Error) -> Error {
    move |cause| Error::io(format_args!("write {}", file_name(id.as_str())), &cause)
}

fn saved(text: Option<&str>, previous_revision: Option<RevisionId>) -> Option<Saved> {
    Some(Saved {
        version: text.map(|text| Version::new(digest(text))),
        previous_revision,
        ..Saved::default()
    })
}

/// Each operation returns `None` where a page is not as expected.
impl Writer<'_> {
    fn create(&self, page: &PageRef, text: &str) -> Result<Option<Saved>> {
        if !self.save(&page.id, None, text, &page.id)? {
            return Ok(None);
        }
        self.record(&page.id, header(&page.id, &page.title, text, self.message), text);
        Ok(saved(Some(text), None))
    }

    fn update(&self, page: &Page, text: &str) -> Result<Option<Saved>> {
        let Some(previous) = self.keep(page)? else { return Ok(None) };
        if !self.save(&page.id, Some(&page.text), text, &page.id)? {
            return Ok(None);
        }
        self.record(
            &page.id,
            Header {
                sections_changed: Some(sections_changed(&page.text, text)),
                ..header(&page.id, &page.title, text, self.message)
            },
            text,
        );
        Ok(saved(Some(text), Some(previous)))
    }

    fn delete(&self, page: &Page) -> Result<Option<Saved>> {
        let Some(previous) = self.keep(page)? else { return Ok(None) };
        if !self.remove(page)? {
            return Ok(None);
        }
        let deletion = Header {
            version: page.version.to_string(),
            deleted: true,
            ..header(&page.id, &page.title, "", self.message)
        };
        self.record(&page.id, deletion, "");
        Ok(saved(None, Some(previous)))
    }

    /// Copy, repair, then remove: after any step the text is there, and the same move can go on.
    fn relocate(
        &self,
        page: &Page,
        to: &PageRef,
        text: &str,
        repairs: &[Repair],
    ) -> Result<Option<Saved>> {
        for repair in repairs {
            if !self.is(&repair.page.id, Some(&repair.page.text))? {
                return Ok(None);
            }
        }
        let Some(previous) = self.keep(page)? else { return Ok(None) };
        let mark = MoveMark::of(&self.store.state, &page.id, &to.id);
        if to.id != page.id && !(mark.is_set() && self.is(&to.id, Some(text))?) {
            mark.set(&self.lock).map_err(failed(&to.id))?;
            if !self.save(&to.id, None, text, &page.id)? {
                mark.clear();
                return Ok(None);
            }
        }
        let is_done = self.finish_move(page, to, text, repairs).map_err(|error| {
            let hint = format!(
                "{} The move is half done and no text is lost: the same call finishes it.",
                error.hint
            );
            Error { hint, ..error }
        })?;
        if !is_done {
            return Ok(None);
        }
        mark.clear();
        Ok(saved(Some(text), Some(previous)))
    }

    fn finish_move(
        &self,
        page: &Page,
        to: &PageRef,
        text: &str,
        repairs: &[Repair],
    ) -> Result<bool> {
        for repair in repairs {
            if self.update(&repair.page, &repair.text)?.is_none() {
                return Ok(false);
            }
        }
        if to.id == page.id {
            return Ok(self.update(page, text)?.is_some());
        }
        let path = path_of(&self.store.state.history(), &to.id);
        self.history(&page.id)
            .and_then(|history| history.move_to(&page.id, path, &self.lock))
            .map_err(failed(&to.id))?;
        self.record(&to.id, header(&to.id, &to.title, text, self.message), text);
        self.remove(page)
    }

    fn is(&self, id: &PageId, expected: Option<&str>) -> Result<bool> {
        Ok(self.store.folder.read_bytes(id)?.as_ref().map(|(bytes, _)| &bytes[..])
            == expected.map(str::as_bytes))
    }

    fn history(&self, id: &PageId) -> io::Result<History> {
        History::write(path_of(&self.store.state.history(), id), &self.lock)
    }

    /// Makes sure that the page's present text is durably in its history.
    fn keep(&self, page: &Page) -> Result<Option<RevisionId>> {
        if !self.is(&page.id, Some(&page.text))? {
            return Ok(None);
        }
        let keep = || {
            let mut history = self.history(&page.id)?;
            let revision = match history.last()? {
                Some(last)
                    if last.header.version == page.version.as_str()
                        && history.text(&last)?.is_some() =>
                {
                    last.header.revision_id()
                }
                _ => history.append(self.store.outside_edit(page), &page.text)?,
            };
            history.sync().map(|()| Some(revision))
        };
        keep().map_err(|cause| {
            Error::io(format_args!("keep the old text of {}", file_name(page.id.as_str())), &cause)
        })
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
        let folder = &self.store.folder;
        let path = folder.file(id);
        path.parent().map_or(Ok(()), create_folders).map_err(failed(id))?;
        let permissions = fs::metadata(folder.file(like)).ok().map(|found| found.permissions());
        let staged = self.lock.stage(text.as_bytes(), permissions).map_err(failed(id))?;
        let is_as_expected = self.is(id, expected)?;
        if is_as_expected {
            staged.rename_to(&path).map_err(failed(id))?;
        }
        Ok(is_as_expected)
    }

    fn remove(&self, page: &Page) -> Result<bool> {
        let (path, is_as_expected) =
            (self.store.folder.file(&page.id), self.is(&page.id, Some(&page.text))?);
        if is_as_expected {
            fs::remove_file(&path).and_then(|()| sync_parent(&path)).map_err(failed(&page.id))?;
        }
        Ok(is_as_expected)
    }
}
