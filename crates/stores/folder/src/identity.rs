//! Telling a project's folder from another that has since taken its path.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{Error, ErrorKind, Result};

/// What a folder keeps when it is renamed, and what no copy or clone of it has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Identity {
    inode: u64,
    /// `None` where the disk does not keep it.
    created: Option<Timestamp>,
}

impl Identity {
    /// `None` if there is no such folder.
    #[cfg(target_os = "linux")]
    pub fn of(folder: &Path) -> Option<Self> {
        use rustix::fs::{AtFlags, CWD, StatxFlags, stat, statx};
        let wanted = StatxFlags::INO | StatxFlags::BTIME;
        let Ok(found) = statx(CWD, folder, AtFlags::empty(), wanted) else {
            // Old kernels and some sandboxes lack that call.
            return stat(folder).ok().map(|found| Self { inode: found.st_ino, created: None });
        };
        let time = Some(found.stx_btime).filter(|_| found.stx_mask & StatxFlags::BTIME.bits() != 0);
        let created = time.and_then(|time| Timestamp::new(time.tv_sec, time.tv_nsec as i32).ok());
        Some(Self { inode: found.stx_ino, created: created.filter(|time| !time.is_zero()) })
    }

    #[cfg(not(target_os = "linux"))]
    pub fn of(folder: &Path) -> Option<Self> {
        let found = folder.metadata().ok()?;
        #[cfg(unix)]
        let inode = std::os::unix::fs::MetadataExt::ino(&found);
        #[cfg(not(unix))]
        let inode = 0;
        Some(Self { inode, created: found.created().ok().and_then(|time| time.try_into().ok()) })
    }

    /// The identity to remember. A container's disk makes a folder of its image anew at the first
    /// write below it, so that is brought forward, by giving the folder the time that it has.
    pub fn lasting(folder: &Path, may_write: bool) -> Option<Self> {
        let renew = || std::fs::File::open(folder)?.set_modified(folder.metadata()?.modified()?);
        let lasts = !is_on_overlay(folder) || may_write && renew().is_ok();
        Self::of(folder).map(|own| Self { created: own.created.filter(|_| lasts), ..own })
    }

    /// Some disks number their files anew when they are mounted, so only the time counts here.
    pub fn may_be(self, other: Self) -> bool {
        self.created.zip(other.created).is_none_or(|(own, other)| own == other)
    }

    pub fn is_surely(self, other: Self) -> bool {
        self == other && self.created.is_some()
    }

    /// Judges an identity that a stranger may have written down. `None` if it fits, but could have
    /// been guessed.
    pub fn is_same_as(self, claimed: Self) -> Option<bool> {
        match self.created {
            Some(_) => Some(self.created == claimed.created),
            None => (self.inode != claimed.inode).then_some(false),
        }
    }
}

#[cfg(target_os = "linux")]
fn is_on_overlay(folder: &Path) -> bool {
    const OVERLAY_FS: u32 = 0x794c_7630;
    rustix::fs::statfs(folder).is_ok_and(|disk| disk.f_type as u32 == OVERLAY_FS)
}

#[cfg(not(target_os = "linux"))]
fn is_on_overlay(_folder: &Path) -> bool {
    false
}

/// A project's folder, as it was when it was opened.
#[derive(Debug, Clone)]
pub struct ProjectFolder {
    pub path: PathBuf,
    pub(crate) identity: Option<Identity>,
}

impl ProjectFolder {
    pub fn open(path: &Path, may_write: bool) -> Self {
        Self { path: path.to_owned(), identity: Identity::lasting(path, may_write) }
    }

    pub fn check_in_place(&self) -> Result<()> {
        let now = Identity::of(&self.path);
        if now.is_some_and(|now| self.identity.is_none_or(|then| then.may_be(now))) {
            return Ok(());
        }
        let message = format!(
            "The project's folder {} has been moved, removed or replaced since Wikismith opened it",
            self.path.display()
        );
        let hint = "Nothing was written. Start Wikismith again, in the project's present folder.";
        Err(Error::new(ErrorKind::Unavailable, message, hint))
    }
}
