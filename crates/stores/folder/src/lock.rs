//! The lock among writers, and the files that its holder puts in place.

pub(crate) mod folders;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use wikismith_wiki::{Deadline, Error, ErrorKind, Pause, Result};

use crate::files::{if_found, sync_parent, write_new};
use crate::ownership::FileAccess;
use crate::staging;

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
    _files: Vec<File>,
    records: Mutex<()>,
    /// The folder to stage in, if it lies among the user's files, and whether it has been made.
    /// It is there only while the lock is held.
    passing_folder: Option<(PathBuf, Mutex<bool>)>,
}

impl Drop for Held {
    fn drop(&mut self) {
        if let Some((folder, is_made)) = &mut self.passing_folder
            && *is_made.get_mut()
            && let Err(cause) = staging::remove(folder)
        {
            tracing::debug!("{} stays until the next write: {cause}", folder.display());
        }
    }
}

pub(crate) fn busy() -> Error {
    let message = "Another process holds the wiki's lock, and nothing was written";
    let hint = "Retry in a moment. The lock ends with the process that holds it.";
    Error::new(ErrorKind::Locked, message, hint)
}

/// Waits for the lock on one file.
pub(crate) fn lock_file(file: File, path: &Path, deadline: &Deadline) -> Result<File> {
    deadline.lock(file, path.display(), PAUSE)?.ok_or_else(busy)
}

impl Lock {
    /// `files` are locked. A file is staged under the name `staging`.
    pub(crate) fn new(files: Vec<File>, staging: PathBuf) -> Self {
        let held = Held { _files: files, records: Mutex::default(), passing_folder: None };
        Self { held: Arc::new(held), staging }
    }

    /// The same, but files are staged in `folder`, which is made for that and removed again.
    pub(crate) fn staging_in(files: Vec<File>, folder: PathBuf) -> Self {
        let staging = folder.join("file");
        let passing_folder = Some((folder, Mutex::new(false)));
        let held = Held { _files: files, records: Mutex::default(), passing_folder };
        Self { held: Arc::new(held), staging }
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
        if let Some((folder, is_made)) = &self.held.passing_folder {
            let mut is_made = is_made.lock();
            if !*is_made {
                staging::remove(folder)?;
                *is_made = true;
                staging::create(folder)?;
            }
        }
        Staged::write(self.staging.clone(), bytes, access)
    }

    /// Removes what a writer that was killed has left.
    pub(crate) fn clear_staging(&self) -> io::Result<()> {
        if let Some((folder, _)) = &self.held.passing_folder {
            return staging::remove(folder);
        }
        (0..SEATS).try_for_each(|seat| if_found(fs::remove_file(self.staging_of(seat))).map(drop))
    }
}

/// A complete file that is not yet in place. It is removed if it never gets there.
pub struct Staged(PathBuf);

impl Staged {
    pub(crate) fn write(path: PathBuf, bytes: &[u8], access: FileAccess<'_>) -> io::Result<Self> {
        let staged = Self(path);
        match write_new(&staged.0, bytes, access) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => {
                fs::remove_file(&staged.0).and_then(|()| write_new(&staged.0, bytes, access))?
            }
            written => written?,
        }
        Ok(staged)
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
