//! The project whose code a wiki is about, as far as a caller may see it.

use std::fs::{File, Metadata};
use std::io::Read;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use wikismith_worktree::WorkTree;

use super::Wiki;
use crate::PageId;
use crate::links::paths;

/// Its paths start at its root, which may lie below the top of its git work tree.
pub(crate) struct Project<'a> {
    wiki: &'a Wiki,
    root: PathBuf,
    pub tree: Option<WorkTree>,
    /// The path of the root in that work tree.
    pub root_in_tree: String,
    /// The wiki's top, if it is a folder. It starts with `..` where it lies outside.
    pub wiki_top: Option<String>,
}

impl Wiki {
    /// The caller's project. If git does not hold that, and the wiki is a folder elsewhere that
    /// git does hold, it is that work tree.
    pub(crate) fn project(&self) -> Option<Project<'_>> {
        let (mut root, folder) = (self.caller.project.clone()?, self.folder());
        let mut tree = self.work_tree_of(&root);
        if tree.is_none() && !self.caller.is_remote {
            tree = folder.as_deref().and_then(|folder| self.work_tree_of(folder));
            root = tree.as_ref().map_or(root, |tree| tree.top().to_owned());
        }
        let root_in_tree = tree.as_ref().and_then(|tree| tree.path_of(&root)).unwrap_or_default();
        let wiki_top = folder.map(|folder| paths::relative(&joined(&root), &joined(&folder)));
        Some(Project { wiki: self, root, tree, root_in_tree, wiki_top })
    }

    pub(super) fn work_tree_of(&self, folder: &Path) -> Option<WorkTree> {
        WorkTree::holding(folder, self.caller.started + self.caller.patience)
    }

    /// The file that holds a page's text, or would, from the wiki's top.
    pub(crate) fn text_file(&self, id: &PageId) -> Option<String> {
        let own = || Some(self.catalog().ok()?.feed().path_of(id, None));
        self.linked_file(id).map(|file| file.to_string()).or_else(own)
    }

    /// The same file in a work tree, in which the wiki lies at `top`. `None` if it is outside.
    pub(super) fn file_in_tree(&self, top: &str, id: &PageId) -> Option<String> {
        Some(paths::join(top, &self.text_file(id)?)).filter(|path| !paths::is_above_top(path))
    }

    /// Whether the caller may learn nothing of the code that the pages do not say themselves.
    pub(crate) fn hides_code(&self) -> bool {
        self.caller.is_remote || !self.permissions.sees_all()
    }
}

/// With no `/` at either end, as the tops of wikis are.
fn joined(path: &Path) -> String {
    paths::join("", &paths::with_slashes(path))
}

pub(crate) fn is_hidden(path: &str) -> bool {
    path.split('/').any(|name| name.starts_with('.'))
}

impl Project<'_> {
    pub fn in_tree(&self, path: &str) -> String {
        paths::join(&self.root_in_tree, path)
    }

    pub fn path_from_tree(&self, path: &str) -> String {
        paths::relative(&self.root_in_tree, path)
    }

    /// The path of a file that is named from the wiki's top.
    pub fn path_from_wiki(&self, path: &str) -> Option<String> {
        Some(paths::join(self.wiki_top.as_deref()?, path))
    }

    pub fn file_of(&self, page: &PageId) -> Option<String> {
        self.path_from_wiki(&self.wiki.text_file(page)?)
    }

    /// The path that a caller or a page has given, if it stays in the project.
    pub fn own_path(&self, given: &str) -> Option<String> {
        let below_root = Path::new(given).strip_prefix(&self.root).ok().map(joined);
        let is_elsewhere = below_root.is_none() && Path::new(given).is_absolute();
        let path = paths::join("", &below_root.unwrap_or_else(|| given.replace('\\', "/")));
        (!is_elsewhere && !paths::is_above_top(&path)).then_some(path)
    }

    /// Whether the file may be looked at: it is not hidden, nor a page out of the caller's scope.
    pub fn shows(&self, path: &str) -> bool {
        let access = &self.wiki.caller.access;
        let is_in_scope =
            || access.sees_in_owner(&paths::join(&joined(&self.root), path)) != Some(false);
        !is_hidden(path) && (access.sees_all() || is_in_scope())
    }

    /// The same for what may be a page, in a wiki whose own folder may be hidden.
    pub fn shows_page(&self, path: &str) -> bool {
        let own = self.wiki_top.as_deref().and_then(|top| paths::inside(top, path));
        own.map_or_else(
            || self.shows(path),
            |own| self.wiki.permissions.sees(paths::without_extension(own)),
        )
    }

    pub fn whole_path(&self, path: &str) -> PathBuf {
        self.root.join(path)
    }

    /// `None` if there is no such file or folder, or if a symbolic link lies on the way.
    pub fn metadata(&self, path: &str) -> Option<Metadata> {
        let found =
            self.root.join(path).symlink_metadata().ok().filter(|found| !found.is_symlink())?;
        (!self.is_behind_link(path)).then_some(found)
    }

    pub fn is_folder(&self, path: &str) -> bool {
        self.metadata(path).is_some_and(|found| found.is_dir())
    }

    /// Whether it is a symbolic link, or one lies on the way.
    pub fn is_linked(&self, path: &str) -> bool {
        self.is_behind_link(&format!("{path}/"))
    }

    pub fn is_behind_link(&self, path: &str) -> bool {
        path.match_indices('/').any(|(end, _)| self.root.join(&path[..end]).is_symlink())
    }

    pub fn modified(&self, path: &str) -> Option<Timestamp> {
        self.metadata(path)?.modified().ok()?.try_into().ok()
    }

    /// Up to `most` bytes of a plain file, as text.
    pub fn read(&self, path: &str, most: u64) -> Option<String> {
        (!self.is_behind_link(path)).then(|| self.read_in_plain_folder(path, most))?
    }

    /// The same, where it is known that no link lies on the way.
    pub fn read_in_plain_folder(&self, path: &str, most: u64) -> Option<String> {
        let file = self.root.join(path);
        let size = file.symlink_metadata().ok().filter(Metadata::is_file)?.len().min(most);
        let mut bytes = Vec::with_capacity(size as usize);
        File::open(file).ok()?.take(size).read_to_end(&mut bytes).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}
