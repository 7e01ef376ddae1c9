//! Reading the wiki's folder. No path or link is followed out of it.

use std::fs::{self, DirEntry, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use jiff::Timestamp;
use rayon::prelude::*;
use wikismith_wiki::{
    Error, ErrorKind, FileState, Layout, Loaded, Page, PageId, Result, Stamp, Version, decode,
    digest, limits,
};

use crate::files::if_found;
use crate::paths::{self, join};
use crate::stamp::{settled_stamp, stamp};

pub(crate) struct Tree {
    pub path: PathBuf,
    pub layout: Arc<dyn Layout>,
}

impl Tree {
    /// The path of the page's file, or of the one that it would get. `None` if it cannot be a page.
    pub fn file_name(&self, id: &PageId) -> Option<String> {
        let mut names = self.layout.files_of(id);
        let exists = |name: &String| self.path.join(name).symlink_metadata().is_ok();
        let at = if names.len() > 1 { names.iter().position(exists).unwrap_or(0) } else { 0 };
        (at < names.len()).then(|| names.swap_remove(at))
    }

    /// The same as a whole path, for a page that is to be written.
    pub fn file(&self, id: &PageId) -> Result<PathBuf> {
        let refusal = || Error::invalid(format!("{id} cannot be a page"), "Choose another name.");
        Ok(self.path.join(self.file_name(id).ok_or_else(refusal)?))
    }

    /// The id of the page that a file is, if it is one.
    pub fn page_of(&self, path: &str) -> Option<PageId> {
        self.layout.page_of(paths::inside(path).ok()?)
    }

    /// The page that `id` comes to once links are followed, whether or not it exists.
    pub fn real_id(&self, id: &PageId) -> Result<PageId> {
        let Some(name) = self.file_name(id) else { return Ok(id.clone()) };
        let file = self.path.join(&name);
        let mut below_top = file.ancestors().take_while(|path| *path != self.path);
        let Some(link) = below_top.find(|path| path.is_symlink()) else { return Ok(id.clone()) };
        let followed = || {
            let target = link.canonicalize().ok()?;
            let target = target.strip_prefix(self.path.canonicalize().ok()?).ok()?;
            let parts = target.iter().chain(file.strip_prefix(link).ok()?);
            self.page_of(&parts.map(|part| part.to_str()).collect::<Option<Vec<_>>>()?.join("/"))
        };
        followed().ok_or_else(|| {
            let message =
                format!("{name} goes through a link that leads to no page inside the wiki folder");
            Error::new(ErrorKind::Forbidden, message, "Replace the link with the file itself.")
        })
    }

    /// `None` if there is no such page.
    pub fn file_state(&self, id: &PageId) -> Option<FileState> {
        let file =
            fs::metadata(self.path.join(self.file_name(id)?)).ok().filter(Metadata::is_file)?;
        let modified = file.modified().ok().and_then(|time| time.try_into().ok());
        let modified = modified.unwrap_or_else(Timestamp::now);
        Some(FileState { stamp: stamp(&file), modified, bytes: file.len() })
    }

    /// A page's file name and bytes, with the file's state from just before they were read.
    pub fn read_bytes(&self, id: &PageId) -> Result<Option<(String, Vec<u8>, Metadata)>> {
        let Some(name) = self.file_name(&self.real_id(id)?) else { return Ok(None) };
        let path = self.path.join(&name);
        let failed = |cause| Error::io(format_args!("read {name}"), &cause);
        // Opening a pipe would block.
        let found = if_found(fs::metadata(&path)).map_err(failed)?;
        let Some(state) = found.filter(Metadata::is_file) else { return Ok(None) };
        limits::check_page(&name, state.len())?;
        let Some(file) = if_found(File::open(&path)).map_err(failed)? else { return Ok(None) };
        let mut bytes = Vec::with_capacity(state.len() as usize + 1);
        file.take(limits::PAGE_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
        Ok(Some((name, bytes, state)))
    }

    pub fn read(&self, id: &PageId) -> Result<Option<Page>> {
        let Some((name, bytes, _)) = self.read_bytes(id)? else { return Ok(None) };
        Ok(Some(self.page(id, decode(&name, bytes)?)))
    }

    /// The page `id` as it is with this text.
    pub fn page(&self, id: &PageId, text: String) -> Page {
        Page {
            id: id.clone(),
            title: self.layout.title(id, &text),
            syntax: self.layout.syntax(&self.file_name(id).unwrap_or_default()),
            syntax_name: "markdown".to_owned(),
            version: Version::new(digest(&text)),
            text,
        }
    }

    /// A page for the catalog. A link to another page is not a page of its own.
    pub fn load(&self, id: &PageId) -> Loaded {
        let started = SystemTime::now();
        if self.real_id(id).is_ok_and(|real| real != *id) {
            return Loaded::Gone;
        }
        match self.read_bytes(id) {
            Ok(None) => Loaded::Gone,
            Ok(Some((name, bytes, file))) => {
                let stamp = settled_stamp(&file, started);
                match decode(&name, bytes) {
                    Ok(text) => Loaded::Text { stamp, syntax: self.layout.syntax(&name), text },
                    Err(cause) => Loaded::Unreadable { stamp, cause },
                }
            }
            Err(cause) => Loaded::Unreadable { stamp: Stamp::UNKNOWN, cause },
        }
    }

    /// What `describe` makes of each page's id and file. `entering` is told of each folder before
    /// it is read, by its whole path and by its path in the wiki.
    pub fn walk<T: Send>(
        &self,
        mut entering: impl FnMut(&Path, &str),
        describe: impl Fn(PageId, &DirEntry) -> T + Sync,
    ) -> Result<Vec<T>> {
        let mut pages = Vec::new();
        let mut folders = vec![String::new()];
        while let Some(folder) = folders.pop() {
            let path = self.path.join(&folder);
            entering(&path, &folder);
            let entries = fs::read_dir(&path).and_then(Iterator::collect::<io::Result<Vec<_>>>);
            let entries = match if_found(entries) {
                Ok(entries) => entries.unwrap_or_default(),
                Err(cause) if folder.is_empty() => {
                    return Err(Error::io(format_args!("list {}", path.display()), &cause));
                }
                Err(cause) => {
                    tracing::warn!("cannot list {}: {cause}", path.display());
                    continue;
                }
            };
            let is_folder = |entry: &DirEntry| entry.file_type().is_ok_and(|kind| kind.is_dir());
            let (subfolders, files): (Vec<_>, Vec<_>) = entries.into_iter().partition(is_folder);
            let names = subfolders.iter().filter_map(|entry| entry.file_name().into_string().ok());
            let visible = names.filter(|name| !name.starts_with('.'));
            folders.extend(visible.map(|name| join(&folder, &name)));
            pages.par_extend(files.par_iter().with_min_len(512).filter_map(|entry| {
                let id = self.page_of(&join(&folder, entry.file_name().to_str()?))?;
                Some(describe(id, entry))
            }));
        }
        Ok(pages)
    }
}
