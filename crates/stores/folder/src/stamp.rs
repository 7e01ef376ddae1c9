//! Telling from a file's times and size whether it may have changed.

use std::fs::Metadata;
use std::io;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use wikismith_wiki::Stamp;

/// A file's times move in ticks: of a few milliseconds, or on some disks of two seconds.
const FINE_TICK: Duration = Duration::from_millis(50);
const COARSE_TICK: Duration = Duration::from_millis(2_100);

pub(crate) fn stamp(file: &Metadata) -> Stamp {
    stamp_of(changed(file), since_1970(file.modified()), file.len())
}

fn stamp_of(changed: Duration, modified: Duration, bytes: u64) -> Stamp {
    let parts = [changed.as_nanos(), modified.as_nanos(), bytes.into()];
    Stamp(xxhash_rust::xxh3::xxh3_64(parts.map(u128::to_le_bytes).as_flattened()))
}

/// The [`stamp`] of a file in an open folder. A new process asks for that of every page, and this
/// is a tenth quicker than getting all of a file's [`Metadata`].
#[cfg(unix)]
pub(crate) fn stamp_in(folder: &std::fs::File, name: &str) -> Option<Stamp> {
    let file = rustix::fs::statat(folder, name, rustix::fs::AtFlags::empty()).ok()?;
    let changed = Duration::new(file.st_ctime.unsigned_abs() as _, file.st_ctime_nsec as u32);
    let modified = u64::try_from(file.st_mtime)
        .map_or(Duration::ZERO, |seconds| Duration::new(seconds, file.st_mtime_nsec as u32));
    Some(stamp_of(changed, modified, file.st_size as u64))
}

#[cfg(not(unix))]
pub(crate) fn stamp_in(_folder: &std::fs::File, _name: &str) -> Option<Stamp> {
    None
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

#[cfg(unix)]
#[cfg(test)]
mod tests {
    use std::fs::File;

    use super::*;

    #[test]
    fn both_ways_give_a_file_the_same_stamp() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a"), "text").unwrap();
        let [folder, file] = ["", "a"].map(|name| File::open(folder.path().join(name)).unwrap());
        for time in [SystemTime::now(), UNIX_EPOCH - Duration::from_millis(1_500)] {
            file.set_modified(time).unwrap();
            assert_eq!(stamp_in(&folder, "a"), Some(stamp(&file.metadata().unwrap())));
        }
    }
}
