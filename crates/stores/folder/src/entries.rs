//! The names in a folder, all in one string. A walk through a project drops nearly all of them, and
//! the standard library would allocate twice for each.

use std::fs::FileType;
use std::io;
use std::path::Path;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    File,
    Folder,
    /// Such as a symbolic link.
    Other,
}

impl From<FileType> for Kind {
    fn from(kind: FileType) -> Self {
        match (kind.is_file(), kind.is_dir()) {
            (true, _) => Self::File,
            (_, true) => Self::Folder,
            _ => Self::Other,
        }
    }
}

/// It leaves out the names that are not UTF-8.
#[derive(Default)]
pub(crate) struct Entries {
    names: String,
    /// The length and the kind of each.
    kinds: Vec<(usize, Kind)>,
}

impl Entries {
    #[cfg(target_os = "linux")]
    pub fn of(folder: &Path) -> io::Result<Self> {
        use rustix::fs::{FileType, Mode, OFlags, RawDir, open};
        let opened = open(folder, OFlags::DIRECTORY | OFlags::CLOEXEC, Mode::empty())?;
        let mut buffer = Vec::with_capacity(8 << 10);
        let (mut listing, mut entries) =
            (RawDir::new(opened, buffer.spare_capacity_mut()), Self::default());
        while let Some(entry) = listing.next().transpose()? {
            let Some(name) =
                entry.file_name().to_str().ok().filter(|name| !matches!(*name, "." | ".."))
            else {
                continue;
            };
            let kind = match entry.file_type() {
                FileType::RegularFile => Kind::File,
                FileType::Directory => Kind::Folder,
                // Some file systems do not say.
                FileType::Unknown => folder
                    .join(name)
                    .symlink_metadata()
                    .map_or(Kind::Other, |found| found.file_type().into()),
                _ => Kind::Other,
            };
            entries.push(name, kind);
        }
        Ok(entries)
    }

    #[cfg(not(target_os = "linux"))]
    pub fn of(folder: &Path) -> io::Result<Self> {
        let mut entries = Self::default();
        for entry in folder.read_dir()? {
            let entry = entry?;
            if let Some(name) = entry.file_name().to_str() {
                entries.push(name, entry.file_type().map_or(Kind::Other, Kind::from));
            }
        }
        Ok(entries)
    }

    fn push(&mut self, name: &str, kind: Kind) {
        self.names.push_str(name);
        self.kinds.push((name.len(), kind));
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, Kind)> {
        self.kinds.iter().scan(0, |end, (length, kind)| {
            *end += length;
            Some((&self.names[*end - length..*end], *kind))
        })
    }
}
