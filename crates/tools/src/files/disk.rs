//! Reading a file that a caller names. What is read may be published in a wiki, so it has to be a
//! file that the project shows anyway.

use std::io::Read;
use std::path::{Path, PathBuf};

use wikismith_wiki::paths::with_slashes;
use wikismith_wiki::{Error, ErrorKind, Result, limits};

use crate::call::Call;

/// A relative path starts in the call's project.
pub(super) fn path_of(call: &Call<'_>, given: &str) -> Result<PathBuf> {
    if call.client.is_confined {
        let hint = "Send an attachment as `content_base64`, or use the command line on the server.";
        return Err(Error::new(ErrorKind::Forbidden, "Over HTTP, no `file` is read", hint));
    }
    Ok(call.project()?.join(given))
}

pub(super) fn read(call: &Call<'_>, path: &Path) -> Result<Vec<u8>> {
    let name = path.display().to_string();
    let failed = |cause| Error::io(format_args!("read {name}"), &cause);
    // A missing file outside the project gets the same answer as one that exists.
    let existing = path.ancestors().find_map(|above| Some((above, above.canonicalize().ok()?)));
    let (found, real) = existing.ok_or_else(|| refusal(path, "lies outside the project"))?;
    check_shared(call, path, &real)?;
    if found != path || !real.is_file() {
        let hint = "Give the path of a file, from the project's root.";
        return Err(Error::new(ErrorKind::NotFound, format!("There is no file {name}"), hint));
    }
    let file = std::fs::File::open(&real).map_err(failed)?;
    limits::check_file(&name, file.metadata().map_err(failed)?.len())?;
    let mut bytes = Vec::new();
    file.take(limits::FILE_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
    limits::check_file(&name, bytes.len() as u64).map(|()| bytes)
}

/// `real` is `given` with its links resolved.
fn check_shared(call: &Call<'_>, given: &Path, real: &Path) -> Result<()> {
    let below = |top: &Path| real.strip_prefix(top).ok().map(with_slashes);
    let folders = call.settings.config.folders();
    let mut wikis = folders.filter_map(|(_, entry)| entry.path.as_deref().ok());
    let in_wiki = wikis.find_map(|top| Some((top, below(top)?)));
    let root = call.settings.root.canonicalize().unwrap_or_else(|_| call.settings.root.clone());

    let Some((top, path)) = in_wiki.or_else(|| Some((&*root, below(&root)?))) else {
        return Err(refusal(given, "lies outside the project and its wikis"));
    };
    if path.split('/').any(|name| name.starts_with('.')) {
        Err(refusal(given, "is hidden"))
    } else if !path.is_empty() && wikismith_folder::is_ignored_by_git(top, &path) {
        Err(refusal(given, "is ignored by git"))
    } else if call.access(call.client).sees_in_owner(&with_slashes(real)) == Some(false) {
        Err(refusal(given, "is outside what --only-pages allows"))
    } else {
        Ok(())
    }
}

fn refusal(path: &Path, fault: &str) -> Error {
    let hint = "If it may be published, have the user copy it to a visible place in the project.";
    Error::new(ErrorKind::Forbidden, format!("{} {fault}", path.display()), hint)
}
