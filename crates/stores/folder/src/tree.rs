//! Reading the wiki's folder. No path or link is followed out of its project.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use jiff::Timestamp;
use wikismith_wiki::{
    Error, FilePath, FileState, Layout, Loaded, Page, PageFile, PageId, Result, Stamp, Version,
    decode, digest, limits,
};

use crate::ownership::{lies_in_private_folder, mode_of, owner_of};

pub(crate) mod listing;
mod moving;
mod reach;
mod symlinks;
mod walk;

use crate::files::{if_found, open_plain_file};
use crate::history::TEXT_BYTES;
use crate::ignored::Ignored;
use crate::item::{Item, Side};
use crate::paths;
use crate::spelling::Spellings;
use crate::stamp::{settled_stamp, stamp};

pub(crate) struct Tree {
    pub path: PathBuf,
    pub layout: Arc<dyn Layout>,
    /// The folder around the wiki in which other files than pages are in reach. It may be `path`.
    pub project: PathBuf,
    pub ignored: Option<Ignored>,
    pub spellings: Spellings,
}

impl Tree {
    /// The path of the page's file, or of the one that it would get. `None` if it cannot be a page.
    pub fn file_name(&self, id: &PageId) -> Option<String> {
        let mut names = self.layout.files_of(id);
        let exists = |name: &String| self.has_exactly(name);
        let at = if names.len() > 1 { names.iter().position(exists).unwrap_or(0) } else { 0 };
        (at < names.len()).then(|| names.swap_remove(at))
    }

    /// The path that a page is written to. One that moves from `old_id` keeps its kind of file.
    pub fn name_to_write(&self, id: &PageId, old_id: Option<&PageId>) -> Result<String> {
        let name = match old_id.filter(|old| *old != id).and_then(|old| self.file_name(old)) {
            Some(old) => self.layout.file_after_move(id, &old),
            None => self.file_name(id),
        };
        name.ok_or_else(|| Error::invalid(format!("{id} cannot be a page"), "Choose another name."))
    }

    pub fn file(&self, id: &PageId) -> Result<PathBuf> {
        Ok(self.path.join(self.name_to_write(id, None)?))
    }

    pub fn is_ignored(&self, path: &str) -> bool {
        self.ignored.as_ref().is_some_and(|ignored| ignored.has(path))
    }

    /// Whether something is at `path`, in just this spelling.
    pub fn has_exactly(&self, path: &str) -> bool {
        self.path.join(path).symlink_metadata().is_ok()
            && self.spellings.of(&self.path, path) == path
    }

    /// Whether a file can be put at `path`. One that moves there from `old` is not in its own way.
    pub fn is_free(&self, path: &str, old: Option<&str>) -> bool {
        self.path.join(path).symlink_metadata().is_err()
            || Some(&*self.spellings.of(&self.path, path)) == old
    }

    /// `id` with its folders spelled as they are on the disk.
    pub fn respelled(&self, id: &PageId) -> Result<PageId> {
        let Some((folder, name)) = id.as_str().rsplit_once('/') else { return Ok(id.clone()) };
        Ok(PageId::new(paths::join(&self.spellings.of(&self.path, folder), name))?)
    }

    /// The id of the page that a file is, if it is one. Of `b.md` and `b.mdx`, the first is the
    /// page `b`, and the second has its whole path for an id.
    pub fn page_of(&self, path: &str) -> Option<PageId> {
        let id = self.layout.page_of(paths::inside(path).ok()?)?;
        if self.layout.is_first_file(path) {
            return Some(id);
        }
        let files = self.layout.files_of(&id);
        let before = &files[..files.iter().position(|file| file == path).unwrap_or(0)];
        if before.iter().any(|file| self.has_exactly(file)) {
            PageId::new(path).ok()
        } else {
            Some(id)
        }
    }

    /// The pages that may have changed with this file. It can take its id from another, or leave it.
    pub fn pages_around(&self, path: &str) -> Vec<PageId> {
        let Some(id) = paths::inside(path).ok().and_then(|path| self.layout.page_of(path)) else {
            return Vec::new();
        };
        let rivals = self.layout.files_of(&id).into_iter().skip(1);
        let rivals = rivals.filter(|file| file == path || self.has_exactly(file));
        rivals.filter_map(|file| PageId::new(file).ok()).chain([id]).collect()
    }

    /// Whether the file of this side is there, just as it says.
    pub fn holds(&self, side: &Side) -> io::Result<bool> {
        let path = self.path.join(&side.path);
        if side.link.is_some() {
            return Ok(self.read_link(&side.path) == side.link);
        } else if side.version.is_none() {
            return Ok(self.has_exactly(&side.path));
        }
        let is_file = if_found(path.symlink_metadata())?.is_some_and(|found| found.is_file());
        let bytes = if is_file { if_found(fs::read(path))? } else { None };
        Ok(bytes.map(digest) == side.version
            && self.spellings.of(&self.path, &side.path) == side.path)
    }

    /// Whether a file stands where `path` needs a folder.
    pub fn is_blocked(&self, path: &str) -> bool {
        self.path.join(path).ancestors().skip(1).any(|above| above.is_file())
    }

    /// Whether only its folder keeps others from reading the item's file, as a staging folder must too.
    pub fn lies_in_private_folder(&self, item: &Item) -> bool {
        item.sides().any(|side| lies_in_private_folder(&self.path.join(&side.path), &self.path))
    }

    /// Whether two files have the same bytes.
    pub fn are_alike(&self, path: &str, other: &str) -> bool {
        let [own, other] = [path, other].map(|path| self.read_file(path).ok().flatten());
        own.is_some() && own == other
    }

    /// `None` if there is no such page.
    pub fn file_state(&self, id: &PageId) -> Option<FileState> {
        self.state_of(&self.file_name(id).filter(|name| self.has_exactly(name))?)
    }

    pub fn state_of(&self, path: &str) -> Option<FileState> {
        let file = fs::metadata(self.path.join(path)).ok().filter(Metadata::is_file)?;
        let modified = file.modified().ok().and_then(|time| time.try_into().ok());
        let modified = modified.unwrap_or_else(Timestamp::now);
        Some(FileState { stamp: stamp(&file), modified, bytes: file.len() })
    }

    /// A file's bytes, with its state from just before they were read.
    fn read_bytes(
        &self,
        name: &str,
        check_size: fn(&str, u64) -> Result<()>,
    ) -> Result<Option<(Vec<u8>, Metadata)>> {
        let path = self.path.join(name);
        let failed = |cause| Error::io(format_args!("read {name}"), &cause);
        let Some((file, state)) = open_plain_file(&path).map_err(failed)? else { return Ok(None) };
        check_size(name, state.len())?;
        let bytes = read_to_end(file, state.len()).map_err(failed)?;
        check_size(name, bytes.len() as u64).map(|()| Some((bytes, state)))
    }

    pub fn read_file(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let found = self.read_bytes(path, limits::check_file)?;
        Ok(found.filter(|_| self.has_exactly(path)).map(|(bytes, _)| bytes))
    }

    pub fn read(&self, id: &PageId) -> Result<Option<Page>> {
        let name = self.file_name(&self.real_id(id)?);
        let is_page =
            |name: &String| self.spellings.of(&self.path, name) == *name && !self.is_ignored(name);
        let Some(name) = name.filter(is_page) else { return Ok(None) };
        let Some((bytes, state)) = self.read_bytes(&name, limits::check_page)? else {
            return Ok(None);
        };
        let page = self.page(id, decode(&name, bytes)?);
        Ok(Some(Page {
            file: Some(PageFile {
                path: FilePath::new(name)?,
                mode: mode_of(&state),
                owner: owner_of(&state),
                like: None,
            }),
            ..page
        }))
    }

    /// The page `id` as it is with this text.
    pub fn page(&self, id: &PageId, text: String) -> Page {
        let path = self.file_name(id).unwrap_or_default();
        Page {
            id: id.clone(),
            title: self.layout.title(id, &path, &text),
            syntax: self.layout.syntax(&path),
            syntax_name: self.layout.syntax_name(&path),
            version: Version::new(digest(&text)),
            facts: Default::default(),
            file: None,
            text,
        }
    }

    /// A page for the catalog. A link to another page is not a page of its own, and nor is one
    /// that leads to no page.
    pub fn load(&self, id: &PageId) -> Loaded {
        let is_its_own = |name: &String| {
            (name != id.as_str() || self.page_of(name).as_ref() == Some(id))
                && self.real_id_at(id, name).is_ok_and(|real| real == *id)
        };
        self.file_name(id)
            .filter(is_its_own)
            .map_or(Loaded::Gone, |name| self.load_plain_file(&name))
    }

    /// Loads a page's file that is known to be in reach.
    pub fn load_plain_file(&self, name: &str) -> Loaded {
        let started = SystemTime::now();
        match self.read_bytes(name, limits::check_page) {
            Ok(None) => Loaded::Gone,
            Ok(Some((bytes, file))) => {
                let stamp = settled_stamp(&file, started);
                match decode(name, bytes) {
                    Ok(text) => Loaded::Text { stamp, syntax: self.layout.syntax(name), text },
                    Err(cause) => Loaded::Unreadable { stamp, cause },
                }
            }
            Err(cause) => Loaded::Unreadable { stamp: Stamp::UNKNOWN, cause },
        }
    }
}

/// Reads a file that had `length` bytes a moment ago. If it still has, one call is enough.
fn read_to_end(mut file: File, length: u64) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; length as usize + 1];
    let read = match file.read(&mut bytes) {
        Err(cause) if cause.kind() == io::ErrorKind::Interrupted => 0,
        read => read?,
    };
    bytes.truncate(read);
    if read == 0 || read as u64 != length {
        file.take((TEXT_BYTES + 1).saturating_sub(read as u64)).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}
