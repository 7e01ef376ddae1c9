//! Reading the wiki folder. No path or link is followed out of it.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rayon::prelude::*;
use wikismith_wiki::{Error, ErrorKind, Loaded, PageId, Result, Stamp, decode, limits};

use crate::names::{file_name, id_of_file, is_markdown, is_reserved, join, parse_id};

/// A file's times move in ticks: of a few milliseconds, or on some disks of two seconds.
const FINE_TICK: Duration = Duration::from_millis(50);
const COARSE_TICK: Duration = Duration::from_millis(2_100);

#[derive(Debug)]
pub(crate) struct Folder {
    pub path: PathBuf,
}

/// `None` where there is no such file.
pub(crate) fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    match result {
        Err(cause) if matches!(cause.kind(), NotFound | NotADirectory | InvalidFilename) => {
            Ok(None)
        }
        result => result.map(Some),
    }
}

/// The id of the page that a file is, if it is one.
pub(crate) fn page_of(folder: &str, name: &str) -> Option<String> {
    let id = id_of_file(&join(folder, name)).to_owned();
    (is_markdown(name) && !name.starts_with('.') && !is_reserved(&id)).then_some(id)
}

impl Folder {
    pub fn file(&self, id: &PageId) -> PathBuf {
        self.path.join(file_name(id.as_str()))
    }

    /// The page that `id` comes to once links are followed, whether or not it exists.
    pub fn real_id(&self, id: &PageId) -> Result<PageId> {
        let file = self.file(id);
        let Some(link) =
            file.ancestors().take_while(|path| *path != self.path).find(|path| path.is_symlink())
        else {
            return Ok(id.clone());
        };
        let inside = || {
            let target = link.canonicalize().ok()?;
            let real = target
                .strip_prefix(self.path.canonicalize().ok()?)
                .ok()?
                .iter()
                .chain(file.strip_prefix(link).ok()?);
            let real = real.map(|part| part.to_str()).collect::<Option<Vec<_>>>()?.join("/");
            parse_id(&real).ok().filter(|_| is_markdown(&real))
        };
        inside().ok_or_else(|| {
            let message = format!(
                "{} goes through a link that leads to no page inside the wiki folder",
                file_name(id.as_str())
            );
            Error::new(ErrorKind::Forbidden, message, "Replace the link with the file itself.")
        })
    }

    pub fn exists(&self, id: &PageId) -> bool {
        self.file(id).is_file()
    }

    /// A page's bytes, with the file's state from just before they were read.
    pub fn read_bytes(&self, id: &PageId) -> Result<Option<(Vec<u8>, Metadata)>> {
        let (path, name) = (self.file(&self.real_id(id)?), file_name(id.as_str()));
        let failed = |cause| Error::io(format_args!("read {name}"), &cause);
        // Opening a pipe would block.
        let Some(state) = if_found(fs::metadata(&path)).map_err(failed)?.filter(Metadata::is_file)
        else {
            return Ok(None);
        };
        limits::check_page(&name, state.len())?;
        let Some(file) = if_found(File::open(&path)).map_err(failed)? else { return Ok(None) };
        let mut bytes = Vec::with_capacity(state.len() as usize + 1);
        file.take(limits::PAGE_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
        Ok(Some((bytes, state)))
    }

    pub fn read(&self, id: &PageId) -> Result<Option<String>> {
        self.read_bytes(id)?.map(|(bytes, _)| decode(&file_name(id.as_str()), bytes)).transpose()
    }

    pub fn modified(&self, id: &PageId) -> jiff::Timestamp {
        let modified = fs::metadata(self.file(id)).and_then(|state| state.modified());
        modified.ok().and_then(|time| time.try_into().ok()).unwrap_or_else(jiff::Timestamp::now)
    }

    /// `None` if there is no such page.
    pub fn stamp(&self, id: &PageId) -> Option<Stamp> {
        fs::metadata(self.file(id)).ok().filter(Metadata::is_file).map(|state| stamp(&state))
    }

    /// A page for the catalog. A link to another page is not a page of its own.
    pub fn load(&self, id: &str) -> Loaded {
        let (id, started) = (PageId::new(id), SystemTime::now());
        if self.real_id(&id).is_ok_and(|real| real != id) {
            return None;
        }
        match self.read_bytes(&id) {
            Ok(found) => found.map(|(bytes, state)| {
                // A second change within the same tick would leave the stamp as it is.
                let changed = changed(&state);
                let tick = if changed.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
                let is_settled =
                    started.duration_since(UNIX_EPOCH).is_ok_and(|now| now > changed + tick);
                (
                    if is_settled { stamp(&state) } else { Stamp::UNKNOWN },
                    decode(&file_name(id.as_str()), bytes),
                )
            }),
            Err(error) => Some((Stamp::UNKNOWN, Err(error))),
        }
    }

    /// Every page with its stamp. `entering` is told of each folder before it is read.
    pub fn scan(&self, entering: impl FnMut(&Path, &str)) -> Result<Vec<(String, Stamp)>> {
        self.walk(entering, |id, file| {
            (id, file.metadata().map_or(Stamp::UNKNOWN, |state| stamp(&state)))
        })
    }

    /// What `describe` makes of each page's id and file.
    pub fn walk<T: Send>(
        &self,
        mut entering: impl FnMut(&Path, &str),
        describe: impl Fn(String, &fs::DirEntry) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut pages = Vec::new();
        let mut folders = vec![String::new()];
        while let Some(folder) = folders.pop() {
            let path = self.path.join(&folder);
            entering(&path, &folder);
            let entries = match if_found(
                fs::read_dir(&path).and_then(Iterator::collect::<io::Result<Vec<_>>>),
            ) {
                Ok(entries) => entries.unwrap_or_default(),
                Err(cause) if folder.is_empty() => {
                    return Err(Error::io(format_args!("list {}", path.display()), &cause));
                }
                Err(cause) => {
                    tracing::warn!("cannot list {}: {cause}", path.display());
                    continue;
                }
            };
            let (subfolders, files): (Vec<_>, Vec<_>) = entries
                .into_iter()
                .partition(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
            let names = subfolders.iter().filter_map(|entry| entry.file_name().into_string().ok());
            folders.extend(
                names.filter(|name| !name.starts_with('.')).map(|name| join(&folder, &name)),
            );
            pages.par_extend(files.par_iter().with_min_len(512).filter_map(|entry| {
                let id = page_of(&folder, entry.file_name().to_str()?)?;
                Some(describe(id, entry))
            }));
        }
        Ok(pages)
    }
}

fn since_1970(time: io::Result<SystemTime>) -> Duration {
    time.ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default()
}

/// On Unix this is the inode's time, which no program can set back.
#[cfg(unix)]
fn changed(state: &Metadata) -> Duration {
    use std::os::unix::fs::MetadataExt;
    Duration::new(state.ctime().unsigned_abs(), state.ctime_nsec() as u32)
}

#[cfg(not(unix))]
fn changed(state: &Metadata) -> Duration {
    since_1970(state.modified())
}

fn stamp(state: &Metadata) -> Stamp {
    let parts =
        [changed(state).as_nanos(), since_1970(state.modified()).as_nanos(), state.len().into()];
    Stamp(xxhash_rust::xxh3::xxh3_64(parts.map(u128::to_le_bytes).as_flattened()))
}
