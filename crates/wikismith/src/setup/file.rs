//! Changing a file that the user cares about.

use std::io::{self, Write};
use std::path::Path;

use wikismith_wiki::{Error, Result, decode};

use super::json::Parsed;

pub const BOM: &str = "\u{feff}";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Created,
    Updated,
    Deleted,
    Unchanged,
}

/// `None` if there is no such file.
pub fn read(path: &Path) -> Result<Option<String>> {
    match std::fs::read(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        read => decode("It", read.map_err(|cause| Error::io("read it", &cause))?).map(Some),
    }
}

/// `change` gets the text without its BOM. An empty text stands for no file, both ways.
pub fn update(
    path: &Path,
    is_dry_run: bool,
    change: impl FnOnce(&str) -> Parsed<String>,
) -> Result<Effect> {
    let old = read(path)?;
    let text = old.as_deref().unwrap_or_default();
    let plain = text.trim_start_matches(BOM);
    let new = change(plain)
        .map_err(|cause| Error::invalid(cause, "Correct the file, then run setup again."))?;
    let effect = match () {
        () if new == plain => return Ok(Effect::Unchanged),
        () if old.is_none() => Effect::Created,
        () if new.is_empty() && !path.is_symlink() => Effect::Deleted,
        () => Effect::Updated,
    };
    if is_dry_run {
        return Ok(effect);
    } else if read(path)? != old {
        return Err(Error::invalid("Another program has just changed it", "Run setup again."));
    }
    // Where a link stays, JSON needs its braces.
    let new = if new.is_empty() && plain.trim_start().starts_with('{') { "{}\n" } else { &new };
    let done = if effect == Effect::Deleted {
        delete(path)
    } else {
        replace(path, &[&text[..text.len() - plain.len()], new].concat())
    };
    done.map(|()| effect).map_err(|cause| Error::io("write it", &cause))
}

/// In one step, through any link, and with the file's own permissions.
fn replace(path: &Path, text: &str) -> io::Result<()> {
    let Ok(real) = path.canonicalize() else {
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        return std::fs::write(path, text);
    };
    let permissions = real.metadata()?.permissions();
    if permissions.readonly() {
        return Err(io::ErrorKind::PermissionDenied.into());
    }
    let mut file = tempfile::NamedTempFile::new_in(real.parent().unwrap_or(&real))?;
    file.write_all(text.as_bytes())?;
    file.as_file().set_permissions(permissions)?;
    file.as_file().sync_all()?;
    file.persist(real).map(drop).map_err(|failure| failure.error)
}

/// Also deletes the folders that this leaves empty, up to the client's own.
fn delete(path: &Path) -> io::Result<()> {
    std::fs::remove_file(path)?;
    for folder in path.ancestors().skip(1) {
        let name = folder.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let is_ours = [
            "agents", "wiki", "skills", ".agents", ".codex", ".claude", ".vscode", ".cursor",
            ".gemini", "hooks", ".github", ".copilot",
        ]
        .contains(&name);
        if !is_ours || std::fs::remove_dir(folder).is_err() {
            break;
        }
    }
    Ok(())
}
