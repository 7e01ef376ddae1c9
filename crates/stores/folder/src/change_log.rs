//! The list of a wiki's changes: a line of JSON for each, appended to and read from the end.

use std::collections::HashSet;
use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::ControlFlow;

use serde::Deserialize;
use wikismith_wiki::ChangeId;

use crate::files::{if_found, open, open_or_create};
use crate::lock::Lock;
use crate::logged_change::LoggedChange;
use crate::state::State;

const CHUNK_BYTES: u64 = 1 << 10;

/// Gives `visit` each line that is a whole entry, newest first.
pub(crate) fn visit(
    state: &State,
    visit: impl FnMut(LoggedChange) -> ControlFlow<()>,
) -> io::Result<()> {
    visit_where(state, |_| true, visit)
}

/// The number alone is enough to name a change.
pub(crate) fn find(state: &State, id: &ChangeId) -> io::Result<Option<LoggedChange>> {
    let (number, token) = id.as_str().split_once('-').unwrap_or((id.as_str(), ""));
    let start = format!("{{\"number\":{number},");
    let is_it = |entry: &LoggedChange| token.is_empty() || entry.token == token;
    let mut found =
        number.parse().map_or(Ok(None), |number| by_halving(state, number))?.filter(is_it);
    if found.is_some() {
        return Ok(found);
    }
    // A log that has adopted another is not in order.
    let has_number = |line: &[u8]| line.starts_with(start.as_bytes());
    visit_where(state, has_number, |entry| {
        found = Some(entry).filter(is_it);
        if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    Ok(found)
}

/// Those of these changes that are listed, newest first.
pub(crate) fn find_all(state: &State, ids: &[ChangeId]) -> io::Result<Vec<LoggedChange>> {
    let (mut missing, mut found) = (HashSet::<&ChangeId>::from_iter(ids), Vec::new());
    if !missing.is_empty() {
        visit(state, |entry| {
            found.extend(missing.remove(&entry.id()).then_some(entry));
            if missing.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
    }
    Ok(found)
}

fn by_halving(state: &State, number: u64) -> io::Result<Option<LoggedChange>> {
    let Some(file) = if_found(open(&state.change_log(), OpenOptions::new().read(true)))? else {
        return Ok(None);
    };
    let (mut low, mut high, mut reader) = (0, file.metadata()?.len(), BufReader::new(file));
    while low < high {
        let (middle, mut line) = (low.midpoint(high), Vec::new());
        reader.seek(SeekFrom::Start(middle))?;
        reader.skip_until(b'\n')?;
        reader.read_until(b'\n', &mut line)?;
        match serde_json::from_slice::<LoggedChange>(&line) {
            Ok(entry) if entry.number == number => return Ok(Some(entry)),
            Ok(entry) if entry.number < number => low = middle + 1,
            _ => high = middle,
        }
    }
    Ok(None)
}

fn visit_where(
    state: &State,
    is_wanted: impl Fn(&[u8]) -> bool,
    mut visit: impl FnMut(LoggedChange) -> ControlFlow<()>,
) -> io::Result<()> {
    let Some(file) = if_found(open(&state.change_log(), OpenOptions::new().read(true)))? else {
        return Ok(());
    };
    lines_backwards(&file, |line| {
        let entry = is_wanted(line).then(|| serde_json::from_slice(line).ok()).flatten();
        entry.map_or(ControlFlow::Continue(()), &mut visit)
    })
}

fn lines_backwards(
    mut file: &File,
    mut visit: impl FnMut(&[u8]) -> ControlFlow<()>,
) -> io::Result<()> {
    let (mut start, mut rest) = (file.metadata()?.len(), Vec::new());
    while start > 0 {
        // A long line is read in growing steps, so that it is not copied over and over.
        let length = start.min(CHUNK_BYTES.max(rest.len() as u64));
        start -= length;
        let mut chunk = Vec::with_capacity(length as usize + rest.len());
        file.seek(SeekFrom::Start(start))?;
        file.take(length).read_to_end(&mut chunk)?;
        chunk.append(&mut rest);
        rest = chunk;
        while let Some(end) = memchr::memrchr(b'\n', &rest) {
            if visit(&rest[end + 1..]).is_break() {
                return Ok(());
            }
            rest.truncate(end);
        }
    }
    Ok(())
}

/// Whether this change is listed, as it may be after a crash.
pub(crate) fn has(state: &State, entry: &LoggedChange) -> io::Result<bool> {
    let mut found = false;
    visit(state, |listed| {
        found = listed.date >= entry.date && listed.token == entry.token;
        if found || listed.date < entry.date {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    })?;
    Ok(found)
}

/// The number that the next change gets.
pub(crate) fn next_number(state: &State) -> io::Result<u64> {
    let file = if_found(open(&state.change_log(), OpenOptions::new().read(true)))?;
    file.map_or(Ok(1), |file| next_number_in(&file))
}

fn next_number_in(file: &File) -> io::Result<u64> {
    #[derive(Deserialize)]
    struct Numbered {
        number: u64,
    }

    let mut last = 0;
    lines_backwards(file, |line| match serde_json::from_slice(line) {
        Ok(Numbered { number }) => {
            last = number;
            ControlFlow::Break(())
        }
        Err(_) => ControlFlow::Continue(()),
    })?;
    Ok(last + 1)
}

/// Gives the entry its number.
pub(crate) fn append(state: &State, mut entry: LoggedChange, _lock: &Lock) -> io::Result<ChangeId> {
    let options = OpenOptions::new().read(true).append(true).clone();
    let mut file = open_or_create(&state.change_log(), &options, state.shared())?;
    entry.number = next_number_in(&file)?;
    // The line end comes first, so that a line which a crash has torn spoils no other.
    let line = [b"\n".as_slice(), &serde_json::to_vec(&entry)?].concat();
    file.write_all(&line).map(|()| entry.id())
}
