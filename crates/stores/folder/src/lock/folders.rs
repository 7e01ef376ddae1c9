//! Locking a folder with all that lies below it.
//!
//! A writer locks its folder for itself, and shares a lock on each folder above. So the writers of
//! `docs` and of `docs/team` exclude each other, while those of `docs` and `notes` do not.

use std::fs::{File, OpenOptions, TryLockError};
use std::path::Path;

use wikismith_wiki::{Attempt, Deadline, Error, Result};

use super::{PAUSE, busy};
use crate::files::{open, open_or_create};
use crate::ownership::FileAccess;

/// Windows and NFS cannot lock a folder, so there a hidden file stands in for it.
const STAND_IN: &str = ".wikismith-lock";

struct Wanted<'a> {
    folder: &'a Path,
    file: File,
    is_exclusive: bool,
}

/// Whether this folder above the project could be a wiki that its user writes. Anyone can lock one
/// such as `/tmp`, and must not be able to stop us by that.
fn may_be_a_wiki(folder: &Path) -> bool {
    #[cfg(unix)]
    {
        use rustix::fs::{Access, Mode, access, stat};
        let is_public =
            stat(folder).is_ok_and(|found| Mode::from_raw_mode(found.st_mode).contains(Mode::SVTX));
        if is_public || access(folder, Access::WRITE_OK).is_err() {
            return false;
        }
    }
    folder.parent().is_some()
}

pub(crate) fn can_lock(folder: &Path) -> bool {
    File::open(folder).is_ok_and(|folder| !matches!(folder.try_lock(), Err(TryLockError::Error(_))))
}

/// Locks `folder` and `top`, which is that folder or one above it. All paths are canonical.
/// `can_lock` is what [`can_lock`] says of `folder`.
pub(crate) fn lock_folders(
    folder: &Path,
    top: &Path,
    project: &Path,
    can_lock: bool,
    deadline: &Deadline,
) -> Result<Vec<File>> {
    let (needs_stand_ins, mut wanted) = (!can_lock, Vec::new());
    let failed = |cause| Error::io(format_args!("lock {}", folder.display()), &cause);
    let counts = |path: &&Path| *path == folder || path.starts_with(project) || may_be_a_wiki(path);
    for path in folder.ancestors().filter(counts) {
        let is_exclusive = path == folder || path == top;
        let (stand_in, mut options) = (path.join(STAND_IN), OpenOptions::new());
        let file = match (needs_stand_ins, is_exclusive) {
            (false, _) => File::open(path),
            (true, true) => {
                open_or_create(&stand_in, options.write(true), FileAccess::Shared(path))
            }
            (true, false) => open(&stand_in, options.read(true)),
        };
        match file {
            Ok(file) => wanted.push(Wanted { folder: path, file, is_exclusive }),
            Err(cause) if is_exclusive => return Err(failed(cause)),
            // No wiki that this user can reach is there.
            Err(_) => {}
        }
    }
    let mut held = None;
    deadline.retry(PAUSE, || {
        held = try_all(&wanted).map_err(failed)?;
        Ok(if held.is_some() { Attempt::Again } else { Attempt::Done(()) })
    })?;
    match held {
        None => Ok(wanted.into_iter().map(|wanted| wanted.file).collect()),
        Some(held) if held == folder => Err(busy()),
        Some(held) => {
            let message = format!(
                "Another process holds a lock on {}, and nothing was written",
                held.display()
            );
            Err(Error { message, ..busy() })
        }
    }
}

/// It takes all or none, so that no two writers wait for each other. Returns the folder that
/// another holds, if there is one.
fn try_all<'a>(wanted: &[Wanted<'a>]) -> std::io::Result<Option<&'a Path>> {
    for (at, Wanted { folder, file, is_exclusive }) in wanted.iter().enumerate() {
        match if *is_exclusive { file.try_lock() } else { file.try_lock_shared() } {
            Err(TryLockError::WouldBlock) => {
                wanted[..at].iter().try_for_each(|taken| taken.file.unlock())?;
                return Ok(Some(folder));
            }
            Err(TryLockError::Error(cause)) if *is_exclusive => return Err(cause),
            // A folder above may be on a disk that has no locks.
            Ok(()) | Err(TryLockError::Error(_)) => {}
        }
    }
    Ok(None)
}

#[cfg(all(test, unix))]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn folders_exclude_each_other_only_where_one_holds_the_other() {
        let project = tempfile::tempdir().unwrap();
        let lock = |(folder, top): (&str, &str)| {
            let [folder, top] = [folder, top].map(|path| project.path().join(path));
            std::fs::create_dir_all(&folder).unwrap();
            lock_folders(&folder, &top, project.path(), true, &Deadline::after(Duration::ZERO))
        };
        let together = |first, second| lock(first).and_then(|_held| lock(second)).is_ok();
        let [docs, team, notes] = ["docs", "docs/team", "notes"].map(|path| (path, path));
        assert!(together(docs, notes) && together(team, notes));
        assert!(!together(docs, team) && !together(team, docs));
        assert!(!together(("docs", ""), notes) && !together(notes, ("docs", "")));
    }
}
