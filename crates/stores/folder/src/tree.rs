//! Reading the wiki's folder. No path or link is followed out of it.

use std::fs::{self, File, Metadata};
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use jiff::Timestamp;
use wikismith_wiki::{
    Error, ErrorKind, FilePath, FileState, Layout, Loaded, Page, PageFile, PageId, Result, Stamp,
    Version, decode, digest, limits,
};

use crate::ownership::mode_of;

mod reach;
mod walk;

use crate::files::if_found;
use crate::history::TEXT_BYTES;
use crate::ignored::Ignored;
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

    /// The id of the page that a file is, if it is one.
    pub fn page_of(&self, path: &str) -> Option<PageId> {
        self.layout.page_of(paths::inside(path).ok()?)
    }

    /// The page that `id` comes to once links are followed, whether or not it exists.
    pub fn real_id(&self, id: &PageId) -> Result<PageId> {
        self.file_name(id).map_or_else(|| Ok(id.clone()), |name| self.real_id_at(id, &name))
    }

    /// Follows the links on the way to `name`, the file of the page `id`.
    fn real_id_at(&self, id: &PageId, name: &str) -> Result<PageId> {
        let file = self.path.join(name);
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
        // Opening a pipe would block.
        let found = if_found(fs::metadata(&path)).map_err(failed)?;
        let Some(state) = found.filter(Metadata::is_file) else { return Ok(None) };
        check_size(name, state.len())?;
        let Some(file) = if_found(File::open(&path)).map_err(failed)? else { return Ok(None) };
        let mut bytes = Vec::with_capacity(state.len() as usize + 1);
        file.take(TEXT_BYTES + 1).read_to_end(&mut bytes).map_err(failed)?;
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
            file: Some(PageFile { path: FilePath::new(name)?, mode: mode_of(&state) }),
            ..page
        }))
    }

    /// The page `id` as it is with this text.
    pub fn page(&self, id: &PageId, text: String) -> Page {
        Page {
            id: id.clone(),
            title: self.layout.title(id, &text),
            syntax: self.layout.syntax(&self.file_name(id).unwrap_or_default()),
            syntax_name: "markdown".to_owned(),
            version: Version::new(digest(&text)),
            file: None,
            text,
        }
    }

    /// A page for the catalog. A link to another page is not a page of its own.
    pub fn load(&self, id: &PageId) -> Loaded {
        let Some(name) = self.file_name(id) else { return Loaded::Gone };
        match self.real_id_at(id, &name) {
            Ok(real) if real == *id => self.load_plain_file(&name),
            Ok(_) => Loaded::Gone,
            Err(cause) => Loaded::Unreadable { stamp: Stamp::UNKNOWN, cause },
        }
    }

    /// Loads a page's file that is known to be no link, and to lie behind none.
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
