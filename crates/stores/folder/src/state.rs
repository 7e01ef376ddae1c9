//! Our own folder, `.wikismith/`: its format version, its locks, and files on their way in.

use std::fs::{self, File, OpenOptions, Permissions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use wikismith_wiki::{Deadline, Error, ErrorKind, Pause, Result};

use crate::files::{create_folders, if_found, open, refuse_link, sync_parent};

const FORMAT: u32 = 1;
const LOCK_PAUSE: Pause =
    Pause::Doubling { first: Duration::from_micros(100), longest: Duration::from_millis(4) };

#[derive(Debug)]
pub struct State {
    pub path: PathBuf,
}

/// An OS file lock, which ends when this is dropped or the process dies.
pub struct Lock {
    _file: File,
    /// Only the holder writes here, so what a crash leaves is simply replaced.
    staging: PathBuf,
}

impl State {
    pub(crate) fn in_wiki(wiki: &Path) -> Self {
        Self { path: wiki.join(".wikismith") }
    }

    /// Where the search index is kept. `None` if a link could lead that anywhere.
    pub fn index_folder(&self) -> Option<PathBuf> {
        (!self.path.is_symlink()).then(|| self.path.join("index"))
    }

    pub(crate) fn history(&self) -> PathBuf {
        self.path.join("history")
    }

    /// Whether the folder is there, and of a format that we know.
    pub fn check(&self) -> Result<bool> {
        let failed = |cause| Error::io(format_args!("read {}", self.path.display()), &cause);
        let file = self.path.join("format");
        [&self.path, &self.history(), &file]
            .into_iter()
            .try_for_each(|path| refuse_link(path))
            .map_err(failed)?;
        let format = if_found(fs::read_to_string(file)).map_err(failed)?;
        match format.and_then(|format| format.trim().parse::<u32>().ok()) {
            Some(format) if format > FORMAT => {
                let message = format!(
                    "{} has format {format}, and this Wikismith knows up to {FORMAT}",
                    self.path.display()
                );
                Err(Error::new(ErrorKind::Unsupported, message, "Upgrade Wikismith."))
            }
            format => Ok(format.is_some() && self.history().is_dir()),
        }
    }

    /// Makes the wiki folder and ours where they are missing.
    pub(crate) fn ensure(&self) -> Result<()> {
        let create = || {
            create_folders(&self.history())?;
            for (name, text) in
                [(".gitignore", "*\n".to_owned()), ("format", format!("{FORMAT}\n"))]
            {
                open(&self.path.join(name), OpenOptions::new().write(true).create(true))?
                    .write_all(text.as_bytes())?;
            }
            Ok(())
        };
        if self.check()? {
            Ok(())
        } else {
            create()
                .map_err(|cause| Error::io(format_args!("create {}", self.path.display()), &cause))
        }
    }

    pub fn lock(&self, name: &str, deadline: &Deadline) -> Result<Lock> {
        self.ensure()?;
        let path = self.path.join(format!("{name}.lock"));
        let failed = |cause| Error::io(format_args!("lock {}", path.display()), &cause);
        let file = open(&path, OpenOptions::new().write(true).create(true)).map_err(failed)?;
        let file = deadline.lock(file, path.display(), LOCK_PAUSE)?.ok_or_else(busy)?;
        Ok(Lock { _file: file, staging: path.with_extension("new") })
    }
}

pub(crate) fn busy() -> Error {
    let hint = "Retry in a moment. The lock ends with the process that holds it.";
    Error::new(
        ErrorKind::Locked,
        "Another process holds the wiki's lock, and nothing was written",
        hint,
    )
}

impl Lock {
    /// Writes `bytes` to disk beside their final place.
    pub fn stage(&self, bytes: &[u8], permissions: Option<Permissions>) -> io::Result<Staged<'_>> {
        if_found(fs::remove_file(&self.staging))?;
        let mut file = File::create_new(&self.staging)?;
        let staged = Staged(Some(&self.staging));
        permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
        file.write_all(bytes)?;
        file.sync_all()?;
        Ok(staged)
    }
}

/// A complete file that is not yet in place.
pub struct Staged<'a>(Option<&'a Path>);

impl Staged<'_> {
    pub fn rename_to(mut self, path: &Path) -> io::Result<()> {
        self.0.map_or(Ok(()), |staged| fs::rename(staged, path))?;
        self.0 = None;
        sync_parent(path)
    }
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        if let Some(Err(cause)) = self.0.map(fs::remove_file) {
            tracing::debug!("a staged file stays until the next write: {cause}");
        }
    }
}
