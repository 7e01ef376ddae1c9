//! Where a wiki's history, locks and journal are kept, and in which format.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use wikismith_wiki::{Deadline, Error, ErrorKind, Result, digest};

use crate::files::{if_found, open, open_or_create, refuse_link};
use crate::identity::ProjectFolder;
use crate::ignored::is_tracked;
use crate::item::Item;
use crate::lock::folders::{can_lock, lock_folders};
use crate::lock::{Lock, Staged, lock_file};
use crate::ownership::{FileAccess, create_folders, create_private_folders, is_private};
use crate::project_state::ProjectState;

const FORMAT: u32 = 2;
/// The staging folder in a wiki whose state is outside it.
pub(crate) const STAGING: &str = ".wikismith-change";
/// The file that says which folder an outside state belongs to.
pub(crate) const FOLDER_FILE: &str = "folder";

#[derive(Debug, Clone)]
pub struct State {
    pub path: PathBuf,
    pub(crate) wiki: PathBuf,
    pub(crate) project: ProjectFolder,
    place: Place,
    /// For a state inside the wiki: the wiki's canonical path, unless its disk cannot lock a folder.
    lockable_wiki: OnceLock<Option<PathBuf>>,
}

#[derive(Debug, Clone)]
enum Place {
    /// It is `.wikismith/` in the wiki, which all its users share.
    Inside,
    /// It is private to this user, and nothing of ours stays in the wiki.
    Outside(ProjectState),
    /// This user has no folder for it, for this reason. Pages can be read all the same.
    Nowhere(Error),
}

/// A name for the canonical path `wiki`, which a person can recognise.
pub(crate) fn key_of(wiki: &Path) -> String {
    let name = wiki.file_name().unwrap_or_default().to_string_lossy();
    let name: String = name.chars().filter(char::is_ascii_alphanumeric).take(40).collect();
    format!("{name}-{}", digest(wiki.as_os_str().as_encoded_bytes()))
}

impl State {
    pub(crate) fn inside(wiki: &Path, project: ProjectFolder) -> Self {
        Self {
            path: wiki.join(".wikismith"),
            wiki: wiki.to_owned(),
            project,
            place: Place::Inside,
            lockable_wiki: OnceLock::new(),
        }
    }

    /// `states` holds the state of each of this user's folders.
    pub(crate) fn outside(wiki: &Path, project: ProjectFolder, states: &Result<PathBuf>) -> Self {
        let (path, place) = match states {
            Ok(states) => {
                let found = ProjectState::find(states.join(key_of(wiki)), &project.path, wiki);
                (found.path.clone(), Place::Outside(found))
            }
            Err(cause) => (PathBuf::new(), Place::Nowhere(cause.clone())),
        };
        Self { path, wiki: wiki.to_owned(), project, place, lockable_wiki: OnceLock::new() }
    }

    /// The state at `path`, as if it were this wiki's.
    pub(crate) fn in_place_of(&self, path: PathBuf) -> Self {
        Self { path, ..self.clone() }
    }

    pub(crate) fn is_inside(&self) -> bool {
        matches!(self.place, Place::Inside)
    }

    pub(crate) fn project_state(&self) -> Option<&ProjectState> {
        match &self.place {
            Place::Outside(found) => Some(found),
            Place::Inside | Place::Nowhere(_) => None,
        }
    }

    /// Notes in an outside state, if that exists, whose it is and where that folder is now.
    pub(crate) fn claim(&self) -> io::Result<()> {
        let Some(found) = self.project_state().filter(|_| self.path.is_dir()) else {
            return Ok(());
        };
        found.claim()?;
        let (file, wiki) = (self.path.join(FOLDER_FILE), self.wiki.as_os_str().as_encoded_bytes());
        if if_found(fs::read(&file))?.as_deref() != Some(wiki) {
            let options = OpenOptions::new().write(true).truncate(true).clone();
            io::Write::write_all(&mut open_or_create(&file, &options, self.shared())?, wiki)?;
        }
        Ok(())
    }

    pub(crate) fn came_with_clone(&self, file: &Path) -> bool {
        self.is_inside() && is_tracked(file)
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

    /// The folder with a record for each change that is under way.
    pub(crate) fn journals(&self) -> PathBuf {
        self.path.join("journal-2")
    }

    /// The record of the last change of one file, whose file the next one takes over.
    pub(crate) fn used_record(&self) -> PathBuf {
        self.path.join("journal-used")
    }

    /// The files in that folder. There are none where it cannot be read.
    pub(crate) fn records(&self) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.journals()).into_iter().flatten();
        let mut records: Vec<_> = entries.filter_map(|entry| Some(entry.ok()?.path())).collect();
        if !records.is_empty() && self.check().is_err() {
            records.clear();
        }
        records
    }

    /// Where a change of several files stages them. It lies in the wiki, so that they can be
    /// renamed out of it, and so that any user's reader sees that such a change is under way.
    pub(crate) fn staging(&self) -> PathBuf {
        if self.is_inside() { self.path.join("journal/change") } else { self.wiki.join(STAGING) }
    }

    /// Whether all who can read the state may read what these items write, and why.
    pub(crate) fn may_share(&self, items: &[Item]) -> bool {
        let is_hidden = |item: &Item| {
            let like = item.like.iter().map(|path| path.as_str());
            let mut paths = item.sides().map(|side| side.path.as_str()).chain(like);
            paths.any(|path| is_private(&self.wiki.join(path), &self.wiki))
                || item.to.as_ref().and_then(|to| to.mode).is_some_and(|mode| mode & 0o004 == 0)
        };
        !self.is_inside() || !items.iter().any(is_hidden)
    }

    /// What a file of ours takes after, if it holds no page's text.
    pub fn shared(&self) -> FileAccess<'_> {
        if self.is_inside() {
            FileAccess::Shared(&self.wiki)
        } else {
            FileAccess::Private(&self.path)
        }
    }

    /// What a file of ours takes after, if it holds the text of the file `page`.
    pub(crate) fn derived_from<'a>(&'a self, page: &'a Path) -> FileAccess<'a> {
        if self.is_inside() {
            FileAccess::DerivedFrom { page, top: &self.wiki }
        } else {
            self.shared()
        }
    }

    /// `None` if there is no state yet.
    fn format(&self) -> Result<Option<u32>> {
        if let Place::Nowhere(cause) = &self.place {
            return Err(cause.clone());
        }
        let failed = |cause| Error::io(format_args!("read {}", self.path.display()), &cause);
        let (file, staging) = (self.path.join("format"), self.path.join("journal"));
        [&self.path, &self.history(), &self.old_history(), &self.journals(), &staging, &file]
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
        self.project.check_in_place()?;
        // Two processes may do this at once, and they write the same bytes.
        let write = |name: &str, text: &str| {
            let options = OpenOptions::new().write(true).clone();
            let mut file = open_or_create(&self.path.join(name), &options, self.shared())?;
            io::Write::write_all(&mut file, text.as_bytes())
        };
        let create = || {
            if self.is_inside() {
                // The index would make its folder as whoever searches first, who may be root.
                create_folders(&self.path.join("index"))?;
                write(".gitignore", "*\n")?;
            } else {
                create_private_folders(&self.path)?;
                self.claim()?;
            }
            write("format", &format!("{FORMAT}\n"))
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
            [self.history(), self.journals()].iter().try_for_each(|path| create_folders(path))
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
        let file = self.lock_own_file(name, deadline)?;
        Ok(Lock::new(vec![file], self.path.join(format!("{name}.new"))))
    }

    fn lock_own_file(&self, name: &str, deadline: &Deadline) -> Result<fs::File> {
        let path = self.path.join(format!("{name}.lock"));
        // Whoever goes on to write checks the format under the lock.
        if !path.exists() || self.path.is_symlink() {
            self.ensure()?;
        }
        // Reading is enough for a lock on a local disk, so a file that another user made will do.
        let file = open_or_create(&path, OpenOptions::new().write(true), self.shared())
            .or_else(|cause| open(&path, OpenOptions::new().read(true)).map_err(|_| cause))
            .map_err(|cause| Error::io(format_args!("lock {}", path.display()), &cause))?;
        lock_file(file, &path, deadline)
    }

    /// Takes the lock that the writers of pages share, whichever user they run as and whichever
    /// wiki they come by.
    pub(crate) fn lock_pages(&self, reach: Reach, deadline: &Deadline) -> Result<Lock> {
        if !self.is_inside() {
            if !self.wiki.is_dir() {
                let message = format!("The wiki's folder {} is gone", self.wiki.display());
                let hint = "Nothing was written. Bring it back, or name its present place in the settings and start Wikismith again.";
                return Err(Error::new(ErrorKind::Unavailable, message, hint));
            }
            let top = if reach == Reach::Project { &self.project.path } else { &self.wiki };
            let files =
                lock_folders(&self.wiki, top, &self.project.path, can_lock(&self.wiki), deadline)?;
            return Ok(Lock::staging_in(files, self.wiki.join(".wikismith-new")));
        }
        let mut files = vec![self.lock_own_file("pages", deadline)?];
        let lockable = || self.wiki.canonicalize().ok().filter(|wiki| can_lock(wiki));
        if let Some(wiki) = self.lockable_wiki.get_or_init(lockable) {
            files.extend(lock_folders(wiki, wiki, &self.project.path, true, deadline)?);
        }
        Ok(Lock::new(files, self.path.join("pages.new")))
    }
}

/// Which files a holder of the lock may write.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    Wiki,
    /// Also those beside the wiki, such as a README.
    Project,
}

#[cfg(test)]
impl State {
    /// A state inside a wiki that is its own project.
    pub(crate) fn of_folder(wiki: &Path) -> Self {
        Self::inside(wiki, ProjectFolder::open(wiki, true))
    }
}
