//! A page's kept revisions: one append-only file, read from its end.
//!
//! A record is a line of JSON, the page's text, and a trailer with the length of those two. So a
//! write costs the same however long the past is. In format 1 the text is plain. In format 2 it is
//! compressed: now and then by itself, as a key, and otherwise against the key before it.

mod header;
mod pack;

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use wikismith_wiki::{PageId, PageOrFile, digest};

pub(crate) use self::header::Header;
use self::header::Packed;
use crate::files::{if_found, open, open_or_create, sync_parent};
use crate::lock::Lock;
use crate::ownership::{self, FileAccess, adjust};
use crate::state::State;

const KEPT_VERSIONS: usize = 50;
const KEPT_FOR: SignedDuration = SignedDuration::from_hours(30 * 24);
const TRAILER_BYTES: u64 = 14;
const HEADER_BYTES: u64 = 1 << 20;
/// No page and no other file that we keep is larger.
pub(crate) const TEXT_BYTES: u64 = 64 << 20;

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

/// No id has a NUL, so a file's history is never taken for a page's.
pub(crate) fn path_of(folder: &Path, name: &PageOrFile) -> PathBuf {
    folder.join(match name {
        PageOrFile::Page(id) => digest(id.as_str()),
        PageOrFile::File(path) => digest(format!("\0{path}")),
    })
}

/// Whether a history whose last record this is can be long enough for [`HistoryFile::prune`].
pub(crate) fn may_need_pruning(last: &Header) -> bool {
    last.number >= 2 * KEPT_VERSIONS as u64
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
    pub fn write(path: PathBuf, access: FileAccess<'_>, _lock: &Lock) -> io::Result<Self> {
        let file = open_or_create(&path, OpenOptions::new().read(true).write(true), access)?;
        let mut history = Self::new(path, file)?;
        if history.end < history.file.metadata()?.len() {
            let damaged = history.path.with_extension("damaged");
            let mut damaged = open_or_create(&damaged, OpenOptions::new().append(true), access)?;
            history.file.seek(SeekFrom::Start(history.end))?;
            io::copy(&mut history.file, &mut damaged)?;
            history.file.set_len(history.end)?;
        }
        Ok(history)
    }

    /// `None` if there is such a file already.
    pub fn create(path: PathBuf, access: FileAccess<'_>, _lock: &Lock) -> io::Result<Option<Self>> {
        match ownership::create(&path, access) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => Ok(None),
            file => Ok(Some(Self { path, file: file?, end: 0 })),
        }
    }

    /// Follows a change of the page's owner or mode.
    pub fn take_after(&self, access: FileAccess<'_>) -> io::Result<()> {
        adjust(&self.file, access)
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
        let mut bytes = Vec::with_capacity((span.end - span.start).min(self.end) as usize);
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
        let is_sane = |header: &Header| header.bytes.max(header.stored_bytes()) <= 2 * TEXT_BYTES;
        let Some(header) = header.filter(is_sane) else { return Ok(None) };
        let length = line.len() as u64 + header.stored_bytes();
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
        self.older_from(self.end)
    }

    /// The record that ends at `end`, if one does, and those before it.
    pub fn older_from(&self, end: u64) -> impl Iterator<Item = io::Result<Record>> {
        std::iter::successors(self.before(end.min(self.end)).transpose(), |newer| {
            self.before(newer.as_ref().ok()?.span.start).transpose()
        })
    }

    /// The end of the record after this one, or its own if it is the last.
    pub fn end_of_next(&self, record: &Record) -> io::Result<u64> {
        Ok(self.at(record.span.end)?.as_ref().unwrap_or(record).span.end)
    }

    pub fn last(&self) -> io::Result<Option<Record>> {
        self.before(self.end)
    }

    pub fn drop_last(self) -> io::Result<()> {
        self.file.set_len(self.last()?.map_or(0, |last| last.span.start))
    }

    /// Whether `records`, oldest first, are all that the file holds.
    pub fn is_all(&self, records: &[Record]) -> io::Result<bool> {
        let start = records.first().map_or(self.end, |first| first.span.start);
        Ok(start == 0 && self.end == self.file.metadata()?.len())
    }

    /// The key that `record` was compressed against, or itself if it is one.
    fn key_of(&self, record: &Record) -> io::Result<Option<Record>> {
        let back = record.header.packed.map_or(0, |packed| packed.key);
        let key = record.span.start.checked_sub(back).map(|start| self.at(start)).transpose()?;
        Ok(key.flatten().filter(|key| key.header.is_key()))
    }

    /// `None` for a deletion, and where the text on disk is no longer the one that was kept.
    pub fn text(&self, record: &Record) -> io::Result<Option<Vec<u8>>> {
        let Record { header, span } = record;
        let end = span.end - TRAILER_BYTES;
        let stored = self.bytes(end - header.stored_bytes()..end)?;
        let text = match header.packed {
            None => Some(stored),
            Some(_) if header.is_key() => pack::unpack(&stored, &[], header.bytes),
            Some(_) => {
                let key = self.key_of(record)?.map(|key| self.text(&key)).transpose()?;
                key.flatten().and_then(|key| pack::unpack(&stored, &key, header.bytes))
            }
        };
        Ok(text.filter(|text| !header.deleted && digest(text) == header.version))
    }

    /// The key to compress the next text against. There is a new one after a deletion, and once
    /// the differences from the old one have taken more room than a key does.
    fn next_key(&self, last: Option<&Record>) -> io::Result<Option<(u64, Vec<u8>)>> {
        let Some(last) = last.filter(|last| !last.header.deleted) else { return Ok(None) };
        let is_cheap = |key: &Record| self.end - key.span.end <= key.span.end - key.span.start;
        let Some(key) = self.key_of(last)?.filter(is_cheap) else { return Ok(None) };
        Ok(self.text(&key)?.map(|text| (self.end - key.span.start, text)))
    }

    /// Adds a record, and returns its header. It gets the next number, unless it brings a higher one.
    pub fn append(&mut self, mut header: Header, text: &[u8]) -> io::Result<Header> {
        let last = self.last()?;
        header.number = header.number.max(last.as_ref().map_or(1, |last| last.header.number + 1));
        let mut stored = Vec::new();
        header.packed = None;
        if !header.deleted {
            let (key, key_text) = self.next_key(last.as_ref())?.unwrap_or_default();
            stored = pack::pack(text, &key_text)?;
            header.packed = Some(Packed { bytes: stored.len() as u64, key });
        }
        let mut record = serde_json::to_vec(&header)?;
        record.push(b'\n');
        record.extend(stored);
        record.extend(trailer(record.len() as u64).bytes());
        self.append_bytes(&record).map(|()| header)
    }

    fn append_bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.file.seek(SeekFrom::Start(self.end))?;
        self.file.write_all(bytes)?;
        self.end += bytes.len() as u64;
        Ok(())
    }

    /// The file's name may still be lost, until its folder is synced too.
    pub fn sync_records(&self) -> io::Result<()> {
        self.file.sync_data()
    }

    pub fn sync(&self) -> io::Result<()> {
        self.sync_records()?;
        sync_parent(&self.path)
    }

    /// Hands the records of `page` to another file, after any that it has. Those of a deleted page
    /// whose name `page` once took stay behind, so that it can still be restored.
    pub fn move_to(
        self,
        page: &PageId,
        path: PathBuf,
        access: FileAccess<'_>,
        lock: &Lock,
    ) -> io::Result<()> {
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
        let mut other = Self::write(path, access, lock)?;
        other.append_bytes(&self.bytes(start..self.end)?)?;
        other.sync()?;
        if start == 0 { fs::remove_file(&self.path) } else { self.file.set_len(start) }
    }

    /// Drops the records that are both old and beyond the last 50. That rewrites the file, so it
    /// waits until there are twice as many, and the oldest is twice as old.
    pub fn prune(self, state: &State, lock: &Lock) -> io::Result<()> {
        let (Some(first), Some(last)) = (self.at(0)?, self.last()?) else { return Ok(()) };
        let age = |record: &Record| Timestamp::now().duration_since(record.header.date);
        if last.header.number.saturating_sub(first.header.number) < 2 * KEPT_VERSIONS as u64
            || age(&first) < KEPT_FOR * 2
        {
            return Ok(());
        }
        let (mut start, mut versions, mut was_recent, mut has_key) = (self.end, 0, true, false);
        for record in self.newest_first() {
            let record = record?;
            // A text that was replaced lately is kept however old it is, so that edit can be undone.
            if versions >= KEPT_VERSIONS && !was_recent && has_key {
                break;
            }
            (start, was_recent) = (record.span.start, age(&record) < KEPT_FOR);
            has_key = record.header.is_key();
            versions += usize::from(!record.header.deleted);
        }
        if start == 0 {
            return Ok(());
        }
        state
            .stage(&self.bytes(start..self.end)?, FileAccess::LikeFile(&self.path), lock)?
            .rename_to(&self.path)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use wikismith_wiki::Deadline;

    use super::*;
    use crate::state::Reach;

    fn header(text: &str, days_ago: i64) -> Header {
        let date = Timestamp::now() - SignedDuration::from_hours(24 * days_ago);
        Header { date, ..Header::outside("page", "", text.as_bytes()) }
    }

    fn texts(path: &Path) -> Vec<String> {
        let history = HistoryFile::read(path.to_owned()).unwrap().unwrap();
        let texts = history.newest_first().map(|record| history.text(&record.unwrap()).unwrap());
        texts.map(|text| String::from_utf8(text.unwrap()).unwrap()).collect()
    }

    fn with_history(ages: impl Iterator<Item = i64>, check: impl FnOnce(PathBuf, &State, &Lock)) {
        let folder = tempfile::tempdir().unwrap();
        let state = State::of_folder(folder.path());
        let lock = state.lock_pages(Reach::Wiki, &Deadline::after(Duration::ZERO)).unwrap();
        let path = folder.path().join("history");
        let mut history = HistoryFile::write(path.clone(), state.shared(), &lock).unwrap();
        for (at, age) in ages.enumerate() {
            history.append(header(&at.to_string(), age), at.to_string().as_bytes()).unwrap();
        }
        history.prune(&state, &lock).unwrap();
        check(path, &state, &lock);
    }

    #[test]
    fn a_file_cut_anywhere_keeps_its_whole_records_and_takes_more() {
        with_history([0, 0].into_iter(), |path, state, lock| {
            let whole = fs::read(&path).unwrap();
            let first = HistoryFile::read(path.clone()).unwrap().unwrap().at(0).unwrap().unwrap();
            for length in 0..whole.len() {
                fs::write(&path, &whole[..length]).unwrap();
                let mut history = HistoryFile::write(path.clone(), state.shared(), lock).unwrap();
                history.append(header("new", 0), b"new").unwrap();
                let kept = if length as u64 >= first.span.end { 2 } else { 1 };
                assert_eq!(texts(&path), ["new", "0"][..kept]);
            }
        });
    }

    /// A few more stay, back to the key that the oldest needs.
    #[test]
    fn the_last_fifty_and_all_recent_versions_are_kept() {
        with_history((0..120).map(|_| 90), |path, _, _| {
            assert!((50..54).contains(&texts(&path).len()))
        });
        with_history((0..120).map(|at| if at < 40 { 90 } else { 1 }), |path, _, _| {
            assert!((81..85).contains(&texts(&path).len()));
        });
    }
}
