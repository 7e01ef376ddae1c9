//! Waiting for an OS file lock. The system offers no timeout, so it is polled for.

use std::fs::{File, TryLockError};
use std::io;
use std::time::{Duration, Instant};

/// Locks `file`, sleeping for `pause()` between tries. `None` if another still holds it at
/// `deadline`.
pub fn lock_until(
    file: File,
    deadline: Instant,
    mut pause: impl FnMut() -> Duration,
) -> io::Result<Option<File>> {
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::Error(cause)) => return Err(cause),
            Err(TryLockError::WouldBlock) if Instant::now() >= deadline => return Ok(None),
            Err(TryLockError::WouldBlock) => std::thread::sleep(pause()),
        }
    }
}
