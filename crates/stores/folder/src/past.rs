//! Questions about the past, answered from the pages' history files.

use std::collections::{HashMap, HashSet};
use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;

use parking_lot::Mutex;
use wikismith_wiki::{
    Error, ErrorKind, Page, PageId, PageOrFile, PageRef, Result, Revision, RevisionId, Space,
    decode, digest,
};

use crate::files::if_found;
use crate::history::{Header, HistoryFile, Record, path_of};
use crate::paths;
use crate::record::moved_to;
use crate::state::State;
use crate::tree::Tree;

const MOST_BOOKMARKS: usize = 4_096;

/// For each history file, the place at which a text was last found. A stale one only costs time.
#[derive(Default)]
pub(crate) struct Bookmarks(Mutex<HashMap<PathBuf, u64>>);

pub(crate) struct Past<'a> {
    pub tree: &'a Tree,
    pub state: &'a State,
}

impl Past<'_> {
    /// Gives `visit` the records, newest first. A migration that was killed may have left some in
    /// both formats.
    fn visit<T>(
        &self,
        name: &PageOrFile,
        mut visit: impl FnMut(&HistoryFile, Record) -> io::Result<ControlFlow<T>>,
    ) -> Result<Option<T>> {
        self.state.check()?;
        let mut read = || {
            let mut seen = HashSet::new();
            for (folder, is_old) in
                [(self.state.old_history(), true), (self.state.history(), false)]
            {
                let Some(history) = HistoryFile::read(path_of(&folder, name))? else { continue };
                for record in history.newest_first() {
                    let record = record?;
                    if is_old {
                        seen.insert(record.header.identity());
                    } else if !seen.is_empty() && seen.contains(&record.header.identity()) {
                        continue;
                    }
                    if let ControlFlow::Break(answer) = visit(&history, record)? {
                        return Ok(Some(answer));
                    }
                }
            }
            Ok(None)
        };
        read().map_err(|cause| unreadable(name, &cause))
    }

    fn newest(&self, id: &PageId, most: usize) -> Result<Vec<Header>> {
        let mut headers = Vec::new();
        self.visit(&PageOrFile::Page(id.clone()), |_, record| {
            headers.push(record.header);
            Ok(if headers.len() < most {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            })
        })?;
        Ok(headers)
    }

    /// The page's present text as a record, if history does not end with it.
    fn unkept(&self, id: &PageId, last: Option<&Header>) -> Option<(Header, Page)> {
        // A file that cannot be read now still has a past.
        let page = self.tree.read(id).ok().flatten()?;
        if last.is_some_and(|last| !last.deleted && last.version == page.version.as_str()) {
            return None;
        }
        let header = Header::outside(id.as_str(), &page.title, page.text.as_bytes());
        let date = self.tree.file_state(id).map_or(header.date, |file| file.modified);
        Some((Header { number: last.map_or(1, |last| last.number + 1), date, ..header }, page))
    }

    pub fn revisions(&self, id: &PageId, skip: usize, limit: usize) -> Result<Vec<Revision>> {
        // One more than is asked for, since a move shows in the record before it.
        let mut headers = self.newest(id, skip.saturating_add(limit).saturating_add(1))?;
        if let Some((header, _)) = self.unkept(id, headers.first()) {
            headers.insert(0, header);
        }
        let revisions = headers.iter().enumerate().skip(skip).take(limit);
        Ok(revisions.map(|(at, header)| header.to_revision(headers.get(at + 1))).collect())
    }

    /// The name that it had then, and its bytes.
    fn find(&self, name: &PageOrFile, revision: &RevisionId) -> Result<Option<(String, Vec<u8>)>> {
        self.visit(name, |history, record| {
            let text = if names(revision, &record.header) { history.text(&record)? } else { None };
            Ok(text.map_or(ControlFlow::Continue(()), |text| {
                ControlFlow::Break((record.header.page, text))
            }))
        })
    }

    pub fn read(&self, id: &PageId, revision: &RevisionId) -> Result<Page> {
        if let Some((id_then, text)) = self.find(&PageOrFile::Page(id.clone()), revision)? {
            let page = self.tree.page(id, decode(id.as_str(), text)?);
            let file = self.newest(id, 1)?.pop().and_then(|last| last.file);
            return Ok(Page { id: PageId::new(id_then)?, file, ..page });
        }
        let present = self.unkept(id, self.newest(id, 1)?.first());
        let present = present.filter(|(header, _)| names(revision, header));
        present
            .map(|(_, page)| page)
            .ok_or_else(|| not_kept(&PageOrFile::Page(id.clone()), revision))
    }

    /// The text with this digest in the history of `name`.
    pub fn kept(&self, name: &PageOrFile, revision: &RevisionId) -> Result<Option<Vec<u8>>> {
        Ok(self.find(name, revision)?.map(|(_, text)| text))
    }

    /// The same. An undo asks for one text after another, each a little older than the last, so
    /// the search starts where the last one in that history has ended.
    fn kept_near(
        &self,
        name: &PageOrFile,
        revision: &RevisionId,
        bookmarks: &Bookmarks,
    ) -> Result<Option<Vec<u8>>> {
        self.state.check()?;
        let (path, mut bookmarks) = (path_of(&self.state.history(), name), bookmarks.0.lock());
        let mut search = || {
            let Some(history) = HistoryFile::read(path.clone())? else { return Ok(None) };
            let marked = bookmarks.get(&path).map(|end| history.older_from(*end));
            for record in marked.into_iter().flatten().chain(history.newest_first()) {
                let record = record?;
                if names(revision, &record.header)
                    && let Some(text) = history.text(&record)?
                {
                    if bookmarks.len() == MOST_BOOKMARKS {
                        bookmarks.clear();
                    }
                    // The text after it is asked for next as often as the one before it.
                    bookmarks.insert(path.clone(), history.end_of_next(&record)?);
                    return Ok(Some(text));
                }
            }
            Ok(None)
        };
        let found = search().map_err(|cause| unreadable(name, &cause))?;
        match found {
            None if self.state.old_history().exists() => self.kept(name, revision),
            found => Ok(found),
        }
    }

    /// A text that a change names, wherever its page has moved since.
    pub fn recorded(
        &self,
        name: &PageOrFile,
        revision: &RevisionId,
        bookmarks: &Bookmarks,
    ) -> Result<Vec<u8>> {
        let kept = |name: &PageOrFile| self.kept_near(name, revision, bookmarks);
        let PageOrFile::Page(first) = name else {
            let is_it = |bytes: &Vec<u8>| digest(bytes) == revision.as_str();
            let present = || {
                self.tree
                    .path_to_write(name.as_ref())
                    .and_then(|_| self.tree.read_file(name.as_ref()))
                    .ok()
                    .flatten()
                    .filter(is_it)
            };
            return kept(name)?.or_else(present).ok_or_else(|| not_kept(name, revision));
        };
        let (mut ids, mut seen) = (vec![first.clone()], HashSet::new());
        while let Some(id) = ids.pop() {
            if !seen.insert(id.clone()) {
                continue;
            } else if let Some(text) = kept(&PageOrFile::Page(id.clone()))? {
                return Ok(text);
            }
            ids.extend(
                moved_to(self.state, &id).map_err(|cause| Error::io("read the history", &cause))?,
            );
        }
        self.read(first, revision).map(|page| page.text.into_bytes())
    }

    pub fn deleted_title(&self, id: &PageId) -> Result<Option<String>> {
        // Each new page asks this, and nearly none has a past.
        let has_none = |folder: PathBuf| !path_of(&folder, &PageOrFile::Page(id.clone())).exists();
        if has_none(self.state.history()) && has_none(self.state.old_history()) {
            return Ok(None);
        }
        Ok(self.newest(id, 1)?.pop().filter(|last| last.deleted).map(|last| last.title))
    }

    /// The pages that have a history and no file.
    pub fn deleted(&self, space: &Space) -> Result<Vec<PageRef>> {
        self.state.check()?;
        let list = || {
            let (mut pages, mut seen) = (Vec::new(), HashSet::new());
            for folder in [self.state.old_history(), self.state.history()] {
                for file in if_found(std::fs::read_dir(&folder))?.into_iter().flatten() {
                    let path = file?.path();
                    let history = match HistoryFile::read(path.clone()) {
                        // The history of another user's private page is not for this one to see.
                        Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => continue,
                        history => history?,
                    };
                    let Some(last) = history.map(|history| history.last()).transpose()?.flatten()
                    else {
                        continue;
                    };
                    // A page that has left its id to a namesake is kept under its file's path.
                    let by_file =
                        last.header.file.and_then(|file| PageId::new(file.path.as_str()).ok());
                    let by_file = by_file
                        .filter(|id| path == path_of(&folder, &PageOrFile::Page(id.clone())));
                    let Some(id) = by_file.or(PageId::new(last.header.page).ok()) else { continue };
                    let is_its_own = path == path_of(&folder, &PageOrFile::Page(id.clone()))
                        && paths::inside(id.as_str()).is_ok();
                    if is_its_own
                        && space.contains(&id)
                        && self.tree.file_state(&id).is_none()
                        && seen.insert(id.clone())
                    {
                        pages.push(PageRef { id, title: last.header.title });
                    }
                }
            }
            Ok(pages)
        };
        list().map_err(|cause| Error::io("list the deleted pages", &cause))
    }
}

/// The digest alone names a text, so a page's `version` serves as a revision. So does the number.
fn names(revision: &RevisionId, header: &Header) -> bool {
    let last_part = revision.as_str().rsplit('-').next().unwrap_or_default();
    last_part == header.version || revision.as_str().parse() == Ok(header.number)
}

fn unreadable(name: &PageOrFile, cause: &io::Error) -> Error {
    Error::io(format_args!("read the history of {name}"), cause)
}

fn not_kept(name: &PageOrFile, revision: &RevisionId) -> Error {
    let message = format!("{name} has no kept revision {:?}", revision.as_str());
    let hint = "Take a `revision` from the page's history, or a write's `previous_revision`.";
    Error::new(ErrorKind::NotFound, message, hint)
}
