//! Where a wiki's history, locks and journal are kept, and in which format.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use wikismith_wiki::{Deadline, Error, ErrorKind, Result, digest};

use crate::files::{if_found, open, open_or_create, refuse_link};
use crate::lock::{Lock, Staged};
use crate::ownership::{FileAccess, create_folders, create_private_folders};

const FORMAT: u32 = 2;
/// The file that says which folder an outside state belongs to.
pub(crate) const FOLDER_FILE: &str = "folder";

#[derive(Debug)]
pub struct State {
    pub path: PathBuf,
    pub(crate) wiki: PathBuf,
    /// Whether it is `.wikismith/` in the wiki, which all its users share. Otherwise it is private
    /// to this user, and nothing of ours stays in the wiki.
    is_inside: bool,
}

/// A name for the canonical path `wiki`, which a person can recognise.
pub(crate) fn key_of(wiki: &Path) -> String {
    let name = wiki.file_name().unwrap_or_default().to_string_lossy();
    let name: String = name.chars().filter(char::is_ascii_alphanumeric).take(40).collect();
    format!("{name}-{}", digest(wiki.as_os_str().as_encoded_bytes()))
}

impl State {
    pub(crate) fn inside(wiki: &Path) -> Self {
        Self { path: wiki.join(".wikismith"), wiki: wiki.to_owned(), is_inside: true }
    }

    /// `states` holds the state of each of this user's folders.
    pub(crate) fn outside(wiki: &Path, states: &Path) -> Self {
        Self { path: states.join(key_of(wiki)), wiki: wiki.to_owned(), is_inside: false }
    }

    pub(crate) fn is_inside(&self) -> bool {
        self.is_inside
    }

    /// Where the search index is kept. `None` if a link could lead that anywhere.
    pub fn index_folder(&self) -> Option<PathBuf> {
        (!self.path.is_symlink()).then(|| self.path.join("index"))
    }

    pub(crate) fn history(&self) -> PathBuf {
        self.path.join("history-2")
    }

    /// The history of format 1, until a write has migrated it.
    pub(crate) fn old_history(&self) -> PathBuf {
        self.path.join("history")
    }

    pub(crate) fn change_log(&self) -> PathBuf {
        self.path.join("changes")
    }

    /// It lies in the wiki, so that any user's writer finds it, and can rename files out of it.
    pub(crate) fn journal(&self) -> PathBuf {
        if self.is_inside {
            self.path.join("journal/change")
        } else {
            self.wiki.join(".wikismith-change")
        }
    }

    /// What a file of ours takes after, if it holds no page's text.
    pub fn shared(&self) -> FileAccess<'_> {
        if self.is_inside {
            FileAccess::Shared(&self.wiki)
        } else {
            FileAccess::Private(&self.path)
        }
    }

    /// What a file of ours takes after, if it holds the text of the file `page`.
    pub(crate) fn derived_from<'a>(&'a self, page: &'a Path) -> FileAccess<'a> {
        if self.is_inside {
            FileAccess::DerivedFrom { page, top: &self.wiki }
        } else {
            self.shared()
        }
    }

    /// `None` if there is no state yet.
    fn format(&self) -> Result<Option<u32>> {
        let failed = |cause| Error::io(format_args!("read {}", self.path.display()), &cause);
        let (file, journals) = (self.path.join("format"), self.path.join("journal"));
        [&self.path, &self.history(), &self.old_history(), &journals, &file]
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
            format => Ok(format),
        }
    }

    /// Whether the folder is there, and of a format that we know.
    pub fn check(&self) -> Result<bool> {
        Ok(self.format()?.is_some())
    }

    /// Makes the wiki's folder and ours where they are missing. An older format stays as it is.
    pub(crate) fn ensure(&self) -> Result<()> {
        if self.check()? {
            return Ok(());
        }
        let create = || {
            let (name, text) = if self.is_inside {
                // The index would make its folder as whoever searches first, who may be root.
                create_folders(&self.path.join("index"))?;
                (".gitignore", b"*\n".as_slice())
            } else {
                create_private_folders(&self.path)?;
                (FOLDER_FILE, self.wiki.as_os_str().as_encoded_bytes())
            };
            // Two processes may do this at once, and they write the same bytes.
            for (name, text) in [(name, text), ("format", format!("{FORMAT}\n").as_bytes())] {
                let options = OpenOptions::new().write(true).clone();
                let mut file = open_or_create(&self.path.join(name), &options, self.shared())?;
                io::Write::write_all(&mut file, text)?;
            }
            Ok(())
        };
        create().map_err(|cause| Error::io(format_args!("create {}", self.path.display()), &cause))
    }

    /// Makes the state ready for a write. From here on, an older Wikismith refuses to use it.
    pub(crate) fn upgrade(&self, lock: &Lock) -> Result<()> {
        let is_current = match self.format()? {
            Some(format) => format == FORMAT,
            None => self.ensure().map(|()| true)?,
        };
        let upgrade = || {
            if !is_current {
                let format = format!("{FORMAT}\n");
                self.stage(format.as_bytes(), self.shared(), lock)?
                    .rename_to(&self.path.join("format"))?;
            }
            create_folders(&self.history())
        };
        upgrade()
            .map_err(|cause| Error::io(format_args!("write in {}", self.path.display()), &cause))
    }

    /// Stages a file of the state, which may be on another disk than the wiki.
    pub(crate) fn stage(
        &self,
        bytes: &[u8],
        access: FileAccess<'_>,
        _lock: &Lock,
    ) -> io::Result<Staged> {
        Staged::write(self.path.join("state.new"), bytes, access)
    }

    /// Takes the lock of this name in the state's own folder.
    pub fn lock(&self, name: &str, deadline: &Deadline) -> Result<Lock> {
        self.ensure()?;
        let path = self.path.join(format!("{name}.lock"));
        // Reading is enough for a lock on a local disk, so a file that another user made will do.
        let file = open_or_create(&path, OpenOptions::new().write(true), self.shared())
            .or_else(|cause| open(&path, OpenOptions::new().read(true)).map_err(|_| cause))
            .map_err(|cause| Error::io(format_args!("lock {}", path.display()), &cause))?;
        Lock::take(file, &path, path.with_extension("new"), deadline)
    }

    /// Takes the lock that the writers of pages share, whichever user they run as.
    pub(crate) fn lock_pages(&self, deadline: &Deadline) -> Result<Lock> {
        if self.is_inside {
            return self.lock("pages", deadline);
        }
        // Windows and NFS cannot lock a folder, so there a hidden file stands in for it.
        let can_lock = |folder: &File| !matches!(folder.try_lock(), Err(TryLockError::Error(_)));
        let stand_in = || {
            let path = self.wiki.join(".wikismith-lock");
            open_or_create(&path, OpenOptions::new().write(true), FileAccess::Shared(&self.wiki))
        };
        let file = File::open(&self.wiki).ok().filter(can_lock).map_or_else(stand_in, Ok);
        let file =
            file.map_err(|cause| Error::io(format_args!("lock {}", self.wiki.display()), &cause))?;
        Lock::take(file, &self.wiki, self.wiki.join(".wikismith-new"), deadline)
    }
}
