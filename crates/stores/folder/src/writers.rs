//! How the threads of one process take turns with the lock among writers.
//!
//! An edit spends most of its time waiting for the disk, and a disk serves many syncs at once
//! almost as quickly as one. So edits of different pages share the lock. Any other change has it
//! alone.

use std::sync::{Arc, Weak};

use parking_lot::{Mutex, RwLock};
use wikismith_wiki::{Deadline, Result};

use crate::lock::{Lock, SEATS, busy};
use crate::state::Reach;

/// After this many threads have shared the lock it is given up, so that other processes get it.
const MOST_SHARES: usize = 64;

/// What a holder of the lock is going to do.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// It reads, and must see no half of a change to several files.
    Read,
    /// It replaces the bytes of the file at this path in the wiki, and changes no other.
    Replace(&'a str),
    /// It only clears up after a crash.
    Settle,
    Anything(Reach),
}

impl Purpose<'_> {
    pub fn reach(self) -> Reach {
        match self {
            Self::Anything(reach) => reach,
            Self::Read | Self::Replace(_) | Self::Settle => Reach::Wiki,
        }
    }
}

#[derive(Default)]
pub(crate) struct Writers {
    /// Threads queue here in order, so that only other processes have to be polled for.
    turn: RwLock<()>,
    table: Mutex<Weak<Table>>,
}

/// One holding of the lock, and those who share it.
struct Table {
    lock: Lock,
    guests: Mutex<Guests>,
}

#[derive(Default)]
struct Guests {
    so_far: usize,
    /// By seat, the file that is being replaced.
    files: [Option<String>; SEATS],
}

/// A share of the lock. Its seat is free again once this is dropped.
struct Place {
    table: Arc<Table>,
    seat: Option<usize>,
}

impl Writers {
    /// Runs `work` under the lock, which `take` gets from the system when that is needed.
    pub fn with_lock<T>(
        &self,
        purpose: Purpose<'_>,
        deadline: &Deadline,
        take: impl FnOnce() -> Result<Lock>,
        work: impl FnOnce(Lock) -> Result<T>,
    ) -> Result<T> {
        let file = match purpose {
            Purpose::Read => None,
            Purpose::Replace(file) => Some(file),
            Purpose::Settle | Purpose::Anything(_) => {
                let _alone = self.turn.try_write_until(deadline.instant()).ok_or_else(busy)?;
                return work(take()?);
            }
        };
        let _together = self.turn.try_read_until(deadline.instant()).ok_or_else(busy)?;
        let mut current = self.table.try_lock_until(deadline.instant()).ok_or_else(busy)?;
        let place = match current.upgrade().and_then(|table| table.join(file)) {
            Some(place) => place,
            None => {
                // The system grants this only once the last table's guests are gone.
                let table = Arc::new(Table { lock: take()?, guests: Mutex::default() });
                *current = Arc::downgrade(&table);
                table.join(file).ok_or_else(busy)?
            }
        };
        drop(current);
        work(place.table.lock.share(place.seat.unwrap_or_default()))
    }
}

impl Table {
    /// `None` if there is no room, or another thread is replacing the same file.
    fn join(self: Arc<Self>, file: Option<&str>) -> Option<Place> {
        let mut guests = self.guests.lock();
        let is_in_use = guests.files.iter().flatten().any(|other| Some(other.as_str()) == file);
        if is_in_use || guests.so_far == MOST_SHARES {
            return None;
        }
        let mut seat = None;
        if let Some(file) = file {
            let free = guests.files.iter().position(Option::is_none)?;
            guests.files[free] = Some(file.to_owned());
            seat = Some(free);
        }
        guests.so_far += 1;
        drop(guests);
        Some(Place { table: self, seat })
    }
}

impl Drop for Place {
    fn drop(&mut self) {
        if let Some(seat) = self.seat {
            self.table.guests.lock().files[seat] = None;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use wikismith_wiki::ErrorKind;

    use super::*;
    use crate::ownership::FileAccess;
    use crate::state::State;

    /// Whether `second` gets the lock without waiting, while `first` has it.
    fn share(first: Purpose<'_>, second: Purpose<'_>) -> bool {
        let (folder, writers) = (tempfile::tempdir().unwrap(), Writers::default());
        let (state, now) = (State::of_folder(folder.path()), Deadline::after(Duration::ZERO));
        let take = || state.lock_pages(Reach::Wiki, &now);
        let stage = |lock: &Lock| lock.stage(b"", FileAccess::Shared(folder.path())).unwrap();
        let inner = writers.with_lock(first, &now, take, |outer| {
            let staged = matches!(first, Purpose::Replace(_)).then(|| stage(&outer));
            writers.with_lock(second, &now, take, |inner| {
                drop(matches!(second, Purpose::Replace(_)).then(|| stage(&inner)));
                Ok(staged.is_none_or(|staged| staged.path().exists()))
            })
        });
        assert!(take().is_ok(), "the lock outlives its holders");
        inner.inspect_err(|error| assert_eq!(error.kind, ErrorKind::Locked)).unwrap_or(false)
    }

    #[test]
    fn only_reads_and_edits_of_different_files_share_the_lock() {
        let [a, b] = ["a.md", "b.md"].map(Purpose::Replace);
        assert!(share(a, b) && share(a, Purpose::Read) && share(Purpose::Read, a));
        assert!(!share(a, a));
        let anything = Purpose::Anything(Reach::Wiki);
        for other in [a, Purpose::Read, anything] {
            assert!(!share(other, anything) && !share(anything, other));
        }
    }

    #[test]
    fn a_stream_of_edits_does_not_keep_the_lock_for_ever() {
        let (folder, writers) = (tempfile::tempdir().unwrap(), Writers::default());
        let (state, now) = (State::of_folder(folder.path()), Deadline::after(Duration::ZERO));
        let take = || state.lock_pages(Reach::Wiki, &now);
        let edit = || writers.with_lock(Purpose::Replace("a.md"), &now, take, |_| Ok(()));
        let admitted = writers.with_lock(Purpose::Read, &now, take, |_| {
            Ok((0..2 * MOST_SHARES).take_while(|_| edit().is_ok()).count())
        });
        assert_eq!(admitted.unwrap(), MOST_SHARES - 1);
    }
}
