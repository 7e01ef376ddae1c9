//! Writers on one machine take turns at a page, so that they do not collide.

use std::fs::File;
use std::path::Path;
use std::time::Duration;

use wikismith_wiki::{Deadline, Error, ErrorKind, Pause, Result, digest};

use crate::names::Reference;

const PAUSE: Pause = Pause::Random { shortest: Duration::from_millis(3) };

/// The lock only spares us repairs, so a folder that cannot hold it is no reason to refuse a write.
pub(crate) fn lock_page(
    folder: &Path,
    page: &Reference,
    deadline: &Deadline,
) -> Result<Option<File>> {
    let path = folder.join(format!("{}.lock", &digest(page.to_string())[..2]));
    let file = std::fs::create_dir_all(folder).and_then(|()| File::create(&path));
    let file = file.map_err(|cause| Error::io(format_args!("create {}", path.display()), &cause));
    match file.and_then(|file| deadline.lock(file, path.display(), PAUSE)) {
        Ok(None) => {
            let message = format!("Other writes to XWiki kept {page} waiting; nothing was written");
            Err(Error::new(ErrorKind::Locked, message, "Retry the edit."))
        }
        Ok(lock) => Ok(lock),
        Err(cause) => {
            deadline.check_not_cancelled()?;
            tracing::warn!("{cause}");
            Ok(None)
        }
    }
}
