//! Symbolic links. One that leads to a page of the wiki is another name for that page. One that
//! leads to a page's kind of file elsewhere in the project is a page of its own.

use std::fs;
use std::path::Path;

use wikismith_wiki::{Error, ErrorKind, FilePath, PageId, Result, Symlink};

use super::Tree;
use crate::ignored::is_ignored_by_git;

fn with_slashes<'a>(parts: impl Iterator<Item = &'a std::ffi::OsStr>) -> Option<String> {
    Some(parts.map(|part| part.to_str()).collect::<Option<Vec<_>>>()?.join("/"))
}

impl Tree {
    /// The target of the link at `path`, as it is written.
    pub fn read_link(&self, path: &str) -> Option<String> {
        fs::read_link(self.path.join(path)).ok()?.into_os_string().into_string().ok()
    }

    /// The file that holds the text, if `name` is a link that is a page of its own.
    pub fn linked_file(&self, name: &str) -> Option<String> {
        let link = Some(self.path.join(name)).filter(|link| link.is_symlink())?;
        let target = link.canonicalize().ok().filter(|target| !target.starts_with(&self.path))?;
        let in_project = with_slashes(target.strip_prefix(&self.project).ok()?.iter())?;
        self.layout.page_of(crate::paths::inside(&in_project).ok()?)?;
        let folder = with_slashes(self.path.strip_prefix(&self.project).ok()?.iter())?;
        (target.is_file() && !folder.is_empty() && !is_ignored_by_git(&self.project, &in_project))
            .then(|| wikismith_wiki::paths::relative(&folder, &in_project))
    }

    /// The page that `id` comes to once links are followed, whether or not it exists.
    pub fn real_id(&self, id: &PageId) -> Result<PageId> {
        self.file_name(id).map_or_else(|| Ok(id.clone()), |name| self.real_id_at(id, &name))
    }

    /// Follows the links on the way to `name`, the file of the page `id`.
    pub(super) fn real_id_at(&self, id: &PageId, name: &str) -> Result<PageId> {
        let file = self.path.join(name);
        let below_top = file.ancestors().take_while(|path| *path != self.path);
        let links: Vec<&Path> = below_top.filter(|path| path.is_symlink()).collect();
        let Some(link) = links.first() else { return Ok(id.clone()) };
        if links == [&file] && self.linked_file(name).is_some() {
            return Ok(id.clone());
        }
        let followed = || {
            let target = link.canonicalize().ok()?;
            let target = target.strip_prefix(self.path.canonicalize().ok()?).ok()?;
            self.page_of(&with_slashes(target.iter().chain(file.strip_prefix(link).ok()?))?)
        };
        followed().ok_or_else(|| {
            let message = format!("{name} goes through a symbolic link that leads to no page");
            Error::new(ErrorKind::Forbidden, message, "Replace the link with the file itself.")
        })
    }

    /// `None` if there is no link at `path`.
    pub fn symlink(&self, path: &str) -> Option<Symlink> {
        let modified = self.path.join(path).symlink_metadata().ok()?.modified().ok();
        let page = || self.page_of(path).filter(|_| !self.is_ignored(path));
        Some(Symlink {
            target: self.read_link(path)?,
            modified: modified.and_then(|time| time.try_into().ok()),
            page: self
                .linked_file(path)
                .and_then(|file| Some((page()?, FilePath::new(file).ok()?))),
            path: FilePath::new(path).ok()?,
        })
    }

    /// The paths of the links in the project's folders above the wiki, such as a README that is one.
    pub fn links_above(&self) -> Vec<String> {
        let above = self.path.ancestors().enumerate().skip(1);
        let mut links = Vec::new();
        for (up, folder) in above.take_while(|(_, folder)| folder.starts_with(&self.project)) {
            let entries = fs::read_dir(folder).into_iter().flatten().flatten();
            let found =
                entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
            let names = found.filter_map(|entry| entry.file_name().into_string().ok());
            links.extend(
                names.filter(|name| !name.starts_with('.')).map(|name| "../".repeat(up) + &name),
            );
        }
        links
    }
}
