//! Telling from a file's times and size whether it may have changed.

use std::fs::Metadata;
use std::io;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use wikismith_wiki::Stamp;

/// A file's times move in ticks: of a few milliseconds, or on some disks of two seconds.
const FINE_TICK: Duration = Duration::from_millis(50);
const COARSE_TICK: Duration = Duration::from_millis(2_100);

pub(crate) fn stamp(file: &Metadata) -> Stamp {
    let parts =
        [changed(file).as_nanos(), since_1970(file.modified()).as_nanos(), file.len().into()];
    Stamp(xxhash_rust::xxh3::xxh3_64(parts.map(u128::to_le_bytes).as_flattened()))
}

/// The stamp for a text that was read at `read_at`. A second change within the same tick would
/// leave the file's stamp as it is, so a file that has only just changed gets none.
pub fn settled_stamp(file: &Metadata, read_at: SystemTime) -> Stamp {
    let changed = changed(file);
    let tick = if changed.subsec_nanos() == 0 { COARSE_TICK } else { FINE_TICK };
    if since_1970(Ok(read_at)) > changed + tick { stamp(file) } else { Stamp::UNKNOWN }
}

/// When the file was last written or got its name.
pub(crate) fn changed_at(file: &Metadata) -> Option<jiff::Timestamp> {
    (UNIX_EPOCH + changed(file)).try_into().ok()
}

fn since_1970(time: io::Result<SystemTime>) -> Duration {
    time.ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default()
}

/// On Unix this is the inode's time, which no program can set back.
#[cfg(unix)]
fn changed(file: &Metadata) -> Duration {
    use std::os::unix::fs::MetadataExt;
    Duration::new(file.ctime().unsigned_abs(), file.ctime_nsec() as u32)
}

#[cfg(not(unix))]
fn changed(file: &Metadata) -> Duration {
    since_1970(file.modified())
}
