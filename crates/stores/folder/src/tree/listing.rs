//! Reading one folder, on several threads if it is large.

use std::fs::{self, DirEntry, File};
use std::io;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use wikismith_wiki::Stamp;

use crate::stamp::{stamp, stamp_in};

/// Fewer files than this are not worth handing to another thread.
const FILES_AT_ONCE: usize = 512;

/// Something in a folder that is no folder itself.
pub(crate) struct Entry<'a> {
    pub name: &'a str,
    file: &'a DirEntry,
    /// This thread's own handle on a large folder. Threads that share one slow each other down.
    open_folder: Option<&'a File>,
}

impl Entry<'_> {
    pub fn path(&self) -> PathBuf {
        self.file.path()
    }

    pub fn is_file(&self) -> bool {
        self.file.file_type().is_ok_and(|kind| kind.is_file())
    }

    pub fn is_symlink(&self) -> bool {
        self.file.file_type().is_ok_and(|kind| kind.is_symlink())
    }

    /// For a symbolic link, that of the file that it leads to.
    pub fn stamp(&self) -> Stamp {
        self.open_folder.and_then(|folder| stamp_in(folder, self.name)).unwrap_or_else(|| {
            let file = if self.is_file() { self.file.metadata() } else { self.path().metadata() };
            file.map_or(Stamp::UNKNOWN, |file| stamp(&file))
        })
    }
}

/// What `describe` makes of the files in a folder, and the names of the folders in it. Only one
/// thread can read a folder, so others describe the first files of a large one meanwhile.
pub(super) fn list<T: Send>(
    folder: &Path,
    describe: impl Fn(&Entry<'_>) -> Option<T> + Sync,
) -> io::Result<(Vec<T>, Vec<String>)> {
    let (mut entries, mut folders) = (fs::read_dir(folder)?, Vec::new());
    let mut next_files = || {
        let mut files = Vec::new();
        while files.len() < FILES_AT_ONCE
            && let Some(entry) = entries.next().transpose()?
        {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.extend(entry.file_name().into_string().ok());
            } else {
                files.push(entry);
            }
        }
        io::Result::Ok(files)
    };
    let found = Mutex::new(Vec::new());
    let work_on = |position: usize, files: Vec<DirEntry>| {
        let mut described = Vec::with_capacity(files.len());
        let open_folder = (files.len() == FILES_AT_ONCE).then(|| File::open(folder).ok()).flatten();
        described.extend(files.iter().filter_map(|file| {
            let name = file.file_name();
            describe(&Entry { name: name.to_str()?, file, open_folder: open_folder.as_ref() })
        }));
        found.lock().push((position, described));
    };
    let (mut files, mut position) = (next_files()?, 0);
    if files.len() < FILES_AT_ONCE {
        work_on(position, files);
    } else {
        rayon::in_place_scope(|pool| {
            while !files.is_empty() {
                let work_on = &work_on;
                pool.spawn(move |_| work_on(position, files));
                (files, position) = (next_files()?, position + 1);
            }
            io::Result::Ok(())
        })?;
    }
    let mut found = found.into_inner();
    found.sort_unstable_by_key(|(position, _)| *position);
    let mut all = Vec::with_capacity(found.iter().map(|(_, described)| described.len()).sum());
    found.into_iter().for_each(|(_, described)| all.extend(described));
    Ok((all, folders))
}
