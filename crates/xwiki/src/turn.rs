//! Writers on one machine take turns at a page, so that they do not collide.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, Instant};

use wikismith_wiki::{Error, ErrorKind, Result, digest, lock_until};

use crate::reference::Reference;

/// The lock only saves repairs, so a folder that cannot hold it is no reason to refuse a write.
pub(crate) fn take_turn(
    folder: &Path,
    page: &Reference,
    deadline: Instant,
) -> Result<Option<File>> {
    let path = folder.join(format!("{}.lock", &digest(page.to_string())[..2]));
    let locked = std::fs::create_dir_all(folder)
        .and_then(|()| File::create(&path))
        .and_then(|file| lock_until(file, deadline, || Duration::from_millis(5)));
    match locked {
        Ok(None) => {
            let message = format!("Other writes to XWiki kept {page} waiting; nothing was written");
            Err(Error::new(ErrorKind::Locked, message, "Retry the edit."))
        }
        Ok(turn) => Ok(turn),
        Err(cause) => {
            tracing::warn!("Cannot lock {}: {cause}", path.display());
            Ok(None)
        }
    }
}
