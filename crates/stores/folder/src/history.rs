//! A page's kept revisions: one append-only file, read from its end.
//!
//! A record is a line of JSON, the page's text, and a trailer with the length of those two. So a
//! write costs the same however long the past is, and a text can be rescued with any editor.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use wikismith_wiki::{PageId, PageRef, Revision, RevisionId, digest};

use crate::files::{if_found, open, sync_parent};
use crate::state::Lock;

const KEPT_VERSIONS: usize = 50;
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
const TRAILER_BYTES: u64 = 14;
const HEADER_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Header {
    pub number: u64,
    pub page: String,
    pub title: String,
    /// The digest of the text. For a deletion, which has none, of the text that was deleted.
    pub version: String,
    pub date: Timestamp,
    pub author: String,
    pub message: String,
    pub bytes: u64,
    pub sections_changed: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deleted: bool,
}

impl Header {
    /// The record of a text that is written now. It gets its number when it is appended.
    pub fn new(page: &PageRef, text: &str, author: &str, message: &str) -> Self {
        Self {
            number: 0,
            page: page.id.to_string(),
            title: page.title.clone(),
            version: digest(text),
            date: Timestamp::now(),
            author: author.to_owned(),
            message: message.to_owned(),
            bytes: text.len() as u64,
            sections_changed: None,
            deleted: false,
        }
    }

    pub fn revision_id(&self) -> RevisionId {
        RevisionId::new(format!("{}-{}", self.number, self.version))
    }

    /// `before` is the record that comes before this one.
    pub fn to_revision(&self, before: Option<&Self>) -> Revision {
        let moved_from = before.filter(|before| before.page != self.page);
        Revision {
            revision: self.revision_id(),
            author: self.author.clone(),
            date: self.date,
            message: self.message.clone(),
            bytes: Some(self.bytes),
            sections_changed: self.sections_changed.clone(),
            moved_from: moved_from.and_then(|before| PageId::new(&before.page).ok()),
        }
    }
}

pub(crate) struct Record {
    pub header: Header,
    /// All of it, with the trailer.
    span: Range<u64>,
}

pub(crate) struct HistoryFile {
    path: PathBuf,
    file: File,
    /// The end of the last whole record.
    end: u64,
}

pub(crate) fn path_of(folder: &Path, id: &PageId) -> PathBuf {
    folder.join(digest(id.as_str()))
}

fn trailer(length: u64) -> String {
    format!("\n{length:012}\n")
}

impl HistoryFile {
    pub fn read(path: PathBuf) -> io::Result<Option<Self>> {
        if_found(open(&path, OpenOptions::new().read(true)))?
            .map(|file| Self::new(path, file))
            .transpose()
    }

    /// A torn end, as a crash or a full disk leaves it, is moved to a `.damaged` file.
    pub fn write(path: PathBuf, _lock: &Lock) -> io::Result<Self> {
        let file = open(&path, OpenOptions::new().read(true).write(true).create(true))?;
        let mut history = Self::new(path, file)?;
        if history.end < history.file.metadata()?.len() {
            let mut damaged = open(
                &history.path.with_extension("damaged"),
                OpenOptions::new().append(true).create(true),
            )?;
            history.file.seek(SeekFrom::Start(history.end))?;
            io::copy(&mut history.file, &mut damaged)?;
            history.file.set_len(history.end)?;
        }
        Ok(history)
    }

    fn new(path: PathBuf, file: File) -> io::Result<Self> {
        let mut history = Self { end: file.metadata()?.len(), path, file };
        if history.before(history.end)?.is_none() {
            history.end = 0;
            while let Some(record) = history.at(history.end)? {
                history.end = record.span.end;
            }
        }
        Ok(history)
    }

    fn bytes(&self, span: Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        (&self.file).seek(SeekFrom::Start(span.start))?;
        (&self.file).take(span.end - span.start).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// The record that starts here, if a whole one does.
    fn at(&self, start: u64) -> io::Result<Option<Record>> {
        let mut line = Vec::new();
        (&self.file).seek(SeekFrom::Start(start))?;
        BufReader::with_capacity(512, (&self.file).take(HEADER_BYTES))
            .read_until(b'\n', &mut line)?;
        let header = serde_json::from_slice::<Header>(&line).ok();
        let Some(header) =
            header.filter(|header| header.bytes <= wikismith_wiki::limits::PAGE_BYTES)
        else {
            return Ok(None);
        };
        let length = line.len() as u64 + header.bytes;
        let end = start + length + TRAILER_BYTES;
        let is_whole = self.bytes(start + length..end)? == trailer(length).as_bytes();
        Ok(is_whole.then_some(Record { header, span: start..end }))
    }

    /// The record that ends here, if a whole one does.
    fn before(&self, end: u64) -> io::Result<Option<Record>> {
        let Some(text_end) = end.checked_sub(TRAILER_BYTES) else { return Ok(None) };
        let length = String::from_utf8_lossy(&self.bytes(text_end..end)?).trim().parse().ok();
        let Some(start) = length.and_then(|length| text_end.checked_sub(length)) else {
            return Ok(None);
        };
        Ok(self.at(start)?.filter(|record| record.span.end == end))
    }

    pub fn newest_first(&self) -> impl Iterator<Item = io::Result<Record>> {
        std::iter::successors(self.before(self.end).transpose(), |newer| {
            self.before(newer.as_ref().ok()?.span.start).transpose()
        })
    }

    pub fn last(&self) -> io::Result<Option<Record>> {
        self.before(self.end)
    }

    /// `None` for a deletion, and where the text on disk is no longer the one that was kept.
    pub fn text(&self, record: &Record) -> io::Result<Option<String>> {
        let end = record.span.end - TRAILER_BYTES;
        let text = String::from_utf8(self.bytes(end - record.header.bytes..end)?).ok();
        Ok(text.filter(|text| !record.header.deleted && digest(text) == record.header.version))
    }

    /// Adds a record, and gives it the next number.
    pub fn append(&mut self, mut header: Header, text: &str) -> io::Result<RevisionId> {
        header.number = self.last()?.map_or(1, |last| last.header.number + 1);
        let mut record = serde_json::to_string(&header)? + "\n" + text;
        record.push_str(&trailer(record.len() as u64));
        self.append_bytes(record.as_bytes()).map(|()| header.revision_id())
    }

    fn append_bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.write_all(bytes)?;
        self.end += bytes.len() as u64;
        Ok(())
    }

    pub fn sync(&self) -> io::Result<()> {
        self.file.sync_data()?;
        sync_parent(&self.path)
    }

    /// Hands the records of `page` to another file, after any that it has. Those of a deleted page
    /// whose name `page` once took stay behind, so that it can still be restored.
    pub fn move_to(self, page: &PageId, path: PathBuf, lock: &Lock) -> io::Result<()> {
        let (mut start, mut came_from_elsewhere) = (0, false);
        for record in self.newest_first() {
            let Record { header, span } = record?;
            if came_from_elsewhere && header.deleted && header.page == page.as_str() {
                start = span.end;
                break;
            }
            came_from_elsewhere = header.page != page.as_str();
        }
        if start == 0 && !path.exists() {
            return fs::rename(&self.path, &path).and_then(|()| sync_parent(&path));
        }
        let mut other = Self::write(path, lock)?;
        other.append_bytes(&self.bytes(start..self.end)?)?;
        other.sync()?;
        if start == 0 { fs::remove_file(&self.path) } else { self.file.set_len(start) }
    }

    /// Drops the records that are both old and beyond the last 50. That rewrites the file, so it
    /// waits until there are twice as many, and the oldest is twice as old.
    pub fn prune(self, lock: &Lock) -> io::Result<()> {
        let (Some(first), Some(last)) = (self.at(0)?, self.last()?) else { return Ok(()) };
        let age = |record: &Record| Timestamp::now().duration_since(record.header.date);
        if last.header.number.saturating_sub(first.header.number) < 2 * KEPT_VERSIONS as u64
            || age(&first) < KEPT_FOR * 2
        {
            return Ok(());
        }
        let (mut start, mut versions, mut was_recent) = (self.end, 0, true);
        for record in self.newest_first() {
            let record = record?;
            // A text that was replaced lately is kept however old it is, so that edit can be undone.
            if versions >= KEPT_VERSIONS && !was_recent {
                break;
            }
            (start, was_recent) = (record.span.start, age(&record) < KEPT_FOR);
            versions += usize::from(!record.header.deleted);
        }
        lock.stage(&self.bytes(start..self.end)?, Some(self.file.metadata()?.permissions()))?
            .rename_to(&self.path)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use wikismith_wiki::Deadline;

    use super::*;
    use crate::state::State;

    fn header(text: &str, days_ago: i64) -> Header {
        let date = Timestamp::now() - SignedDuration::from_hours(24 * days_ago);
        let page = PageRef { id: PageId::new("page").unwrap(), title: String::new() };
        Header { date, ..Header::new(&page, text, "", "") }
    }

    fn texts(path: &Path) -> Vec<String> {
        let history = HistoryFile::read(path.to_owned()).unwrap().unwrap();
        history
            .newest_first()
            .map(|record| history.text(&record.unwrap()).unwrap().unwrap())
            .collect()
    }

    fn with_history(ages: impl Iterator<Item = i64>, check: impl FnOnce(PathBuf, &Lock)) {
        let folder = tempfile::tempdir().unwrap();
        let lock =
            State::in_wiki(folder.path()).lock("pages", &Deadline::after(Duration::ZERO)).unwrap();
        let path = folder.path().join("history");
        let mut history = HistoryFile::write(path.clone(), &lock).unwrap();
        for (at, age) in ages.enumerate() {
            history.append(header(&at.to_string(), age), &at.to_string()).unwrap();
        }
        history.prune(&lock).unwrap();
        check(path, &lock);
    }

    #[test]
    fn a_file_cut_anywhere_keeps_its_whole_records_and_takes_more() {
        with_history([0, 0].into_iter(), |path, lock| {
            let whole = fs::read(&path).unwrap();
            let first_end =
                HistoryFile::read(path.clone()).unwrap().unwrap().at(0).unwrap().unwrap().span.end;
            for length in 0..whole.len() {
                fs::write(&path, &whole[..length]).unwrap();
                HistoryFile::write(path.clone(), lock)
                    .unwrap()
                    .append(header("new", 0), "new")
                    .unwrap();
                assert_eq!(
                    texts(&path),
                    ["new", "0"][..if length as u64 >= first_end { 2 } else { 1 }]
                );
            }
        });
    }

    #[test]
    fn the_last_fifty_and_all_recent_versions_are_kept() {
        with_history((0..120).map(|_| 90), |path, _| assert_eq!(texts(&path).len(), 50));
        with_history((0..120).map(|at| if at < 40 { 90 } else { 1 }), |path, _| {
            assert_eq!(texts(&path).len(), 81)
        });
    }
}
