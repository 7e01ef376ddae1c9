//! Small file operations that the store, and what is derived from its pages, have in common.

use std::fs::{File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use crate::ownership::{self, FileAccess};

/// `None` where there is no such file.
pub fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    use io::ErrorKind::{InvalidFilename, NotADirectory, NotFound};
    match result {
        Err(cause) if matches!(cause.kind(), NotFound | NotADirectory | InvalidFilename) => {
            Ok(None)
        }
        result => result.map(Some),
    }
}

/// Opens one of our own files. A cloned project could have a link in its place.
pub fn open(path: &Path, options: &OpenOptions) -> io::Result<File> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::OpenOptionsExt;
        let no_link = rustix::fs::OFlags::NOFOLLOW.bits() as i32;
        options.clone().custom_flags(no_link).open(path).or_else(|cause| match cause.kind() {
            io::ErrorKind::NotFound => Err(cause),
            _ => refuse_link(path).and(Err(cause)),
        })
    }
    #[cfg(not(unix))]
    refuse_link(path).and_then(|()| options.open(path))
}

/// Opens a file for reading. `None` if there is none, or something else such as a folder or a pipe.
pub(crate) fn open_plain_file(path: &Path) -> io::Result<Option<(File, Metadata)>> {
    let mut options = OpenOptions::new();
    // Opening a pipe would block, and a terminal would become ours.
    #[cfg(unix)]
    {
        use rustix::fs::OFlags;
        let flags = (OFlags::NONBLOCK | OFlags::NOCTTY).bits() as i32;
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, flags);
    }
    let file = match options.read(true).open(path) {
        Ok(file) => Some(file),
        // That way of opening does not wait for a file that is lent to a network client.
        Err(_) if if_found(path.metadata())?.is_some_and(|found| found.is_file()) => {
            if_found(File::open(path))?
        }
        Err(_) => None,
    };
    let Some(file) = file else { return Ok(None) };
    file.metadata().map(|state| state.is_file().then_some((file, state)))
}

pub(crate) fn refuse_link(path: &Path) -> io::Result<()> {
    if !path.is_symlink() {
        return Ok(());
    }
    Err(io::Error::new(io::ErrorKind::PermissionDenied, format!("{} is a link", path.display())))
}

/// Makes a change to the folder that holds `path` durable. Windows has no call for that.
pub fn sync_parent(path: &Path) -> io::Result<()> {
    path.parent().filter(|_| cfg!(unix)).map_or(Ok(()), |folder| File::open(folder)?.sync_all())
}

/// Replaces a file whole, keeping its owner and mode. A new one is for its folder's owner alone.
pub fn replace_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    let access = if path.exists() {
        crate::FileAccess::LikeFile(path)
    } else {
        crate::FileAccess::Private(folder)
    };
    crate::ownership::adjust(file.as_file(), access)?;
    io::Write::write_all(&mut file, bytes)?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    sync_parent(path)
}

/// Opens one of our own files, or creates it after `like`.
pub fn open_or_create(
    path: &Path,
    options: &OpenOptions,
    access: FileAccess<'_>,
) -> io::Result<File> {
    if let Some(file) = if_found(open(path, options))? {
        return Ok(file);
    }
    match ownership::create(path, access) {
        Err(cause) if cause.kind() != io::ErrorKind::AlreadyExists => Err(cause),
        _ => open(path, options),
    }
}

/// Writes a new file through to the disk.
pub(crate) fn write_new(path: &Path, bytes: &[u8], access: FileAccess<'_>) -> io::Result<()> {
    let mut file = ownership::create(path, access)?;
    file.write_all(bytes)?;
    file.sync_all()
}

/// `cause`, with the name of the file that it is about.
pub(crate) fn naming(name: &str, cause: &io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("{name}: {cause}"))
}
