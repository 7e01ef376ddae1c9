//! The lock among writers, and the files that its holder puts in place.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use wikismith_wiki::{Deadline, Error, ErrorKind, Pause, Result};

use crate::files::{if_found, sync_parent, write_new};
use crate::ownership::FileAccess;

const PAUSE: Pause =
    Pause::Doubling { first: Duration::from_micros(100), longest: Duration::from_millis(4) };

/// How many threads can stage a file at once under one lock.
pub(crate) const SEATS: usize = 16;

/// An OS file lock, which ends when this and all its shares are dropped, or the process dies.
pub struct Lock {
    held: Arc<Held>,
    /// Only the holder writes here, so what a crash leaves is simply replaced.
    staging: PathBuf,
}

struct Held {
    _file: File,
    records: Mutex<()>,
}

pub(crate) fn busy() -> Error {
    let message = "Another process holds the wiki's lock, and nothing was written";
    let hint = "Retry in a moment. The lock ends with the process that holds it.";
    Error::new(ErrorKind::Locked, message, hint)
}

impl Lock {
    pub(crate) fn take(
        file: File,
        path: &Path,
        staging: PathBuf,
        deadline: &Deadline,
    ) -> Result<Self> {
        let file = deadline.lock(file, path.display(), PAUSE)?.ok_or_else(busy)?;
        Ok(Self { held: Arc::new(Held { _file: file, records: Mutex::default() }), staging })
    }

    /// A handle on this lock for another thread, with a place of its own for staging.
    pub(crate) fn share(&self, seat: usize) -> Self {
        Self { held: Arc::clone(&self.held), staging: self.staging_of(seat) }
    }

    fn staging_of(&self, seat: usize) -> PathBuf {
        let mut path = self.staging.clone().into_os_string();
        if seat > 0 {
            path.push(format!("-{seat}"));
        }
        path.into()
    }

    /// Is held while writing the files that all pages have in common, such as the change log.
    pub(crate) fn alone(&self) -> MutexGuard<'_, ()> {
        self.held.records.lock()
    }

    /// Writes `bytes` to disk beside their final place.
    pub fn stage(&self, bytes: &[u8], access: FileAccess<'_>) -> io::Result<Staged> {
        Staged::write(self.staging.clone(), bytes, access)
    }

    /// Removes what a writer that was killed has left.
    pub(crate) fn clear_staging(&self) -> io::Result<()> {
        (0..SEATS).try_for_each(|seat| if_found(fs::remove_file(self.staging_of(seat))).map(drop))
    }
}

/// A complete file that is not yet in place. It is removed if it never gets there.
pub struct Staged(PathBuf);

impl Staged {
    pub(crate) fn write(path: PathBuf, bytes: &[u8], access: FileAccess<'_>) -> io::Result<Self> {
        if_found(fs::remove_file(&path))?;
        let staged = Self(path);
        write_new(&staged.0, bytes, access).map(|()| staged)
    }

    pub(crate) fn path(&self) -> &Path {
        &self.0
    }

    pub fn rename_to(self, path: &Path) -> io::Result<()> {
        fs::rename(&self.0, path)?;
        sync_parent(path)
    }
}

impl Drop for Staged {
    fn drop(&mut self) {
        if let Err(cause) = if_found(fs::remove_file(&self.0)) {
            tracing::debug!("a staged file stays until the next write: {cause}");
        }
    }
}
