//! The wiki's pages at one commit.

use std::collections::{BTreeMap, HashMap};
use std::ops::Bound;
use std::sync::Arc;

use wikismith_wiki::{Error, ErrorKind, PageId, PageRef, Result, paths};

use crate::head::Head;
use crate::names::Naming;

pub struct Tree {
    /// `None` if the wiki has never had a page.
    pub(crate) head: Option<Head>,
    pub(crate) naming: Arc<dyn Naming>,
    pages: HashMap<PageId, File>,
    /// All files by their paths, pages too.
    files: BTreeMap<String, File>,
}

#[derive(Debug, Clone)]
pub struct File {
    pub path: String,
    pub(crate) mode: String,
    pub(crate) blob: String,
}

impl Tree {
    pub(crate) fn empty(naming: Arc<dyn Naming>) -> Self {
        Self { head: None, naming, pages: HashMap::new(), files: BTreeMap::new() }
    }

    /// Reads the output of `git ls-tree -r -z`. The tree's own paths start at `folder`.
    ///
    /// A page has the id that the host lists it under. If there is none, or if that id is meant
    /// for another file, the page goes by its path.
    pub(crate) fn parse(naming: Arc<dyn Naming>, head: Head, listing: &[u8], folder: &str) -> Self {
        let mut tree = Self { head: Some(head), ..Self::empty(naming) };
        let mut unusual = Vec::new();
        for mut file in listing.split(|&byte| byte == 0).filter_map(File::parse) {
            if !folder.is_empty() {
                file.path = paths::relative(folder, &file.path);
            }
            tree.files.insert(file.path.clone(), file.clone());
            let Some(path_id) = tree.naming.path_id(&file.path).filter(|_| file.is_regular())
            else {
                continue;
            };
            match tree.naming.page_of(&file.path) {
                Some(id) if tree.naming.files_of(&id).first() == Some(&file.path) => {
                    tree.pages.insert(id, file);
                }
                listed => unusual.push((listed, path_id, file)),
            }
        }
        for (listed, path_id, file) in unusual {
            let free = listed.filter(|id| !tree.pages.contains_key(id));
            tree.pages.insert(free.unwrap_or(path_id), file);
        }
        tree
    }

    pub(crate) fn commit(&self) -> Option<&str> {
        self.head.as_ref().map(|head| head.commit.as_str())
    }

    pub fn get(&self, id: &PageId) -> Option<&File> {
        self.pages.get(id)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&PageId, &File)> {
        self.pages.iter()
    }

    /// In any order.
    pub fn list(&self) -> Vec<PageRef> {
        self.pages.keys().map(|id| self.page_ref(id)).collect()
    }

    pub(crate) fn page_ref(&self, id: &PageId) -> PageRef {
        PageRef { id: id.clone(), title: self.naming.title(id, "", "") }
    }

    /// The id that a file at `path` has when no other file claims it.
    pub(crate) fn id_of_path(&self, path: &str) -> Option<PageId> {
        self.naming.page_of(path).or_else(|| self.naming.path_id(path))
    }

    /// The plain file at `path`, unless it is a page.
    pub(crate) fn other_file(&self, path: &str) -> Option<&File> {
        self.files.get(path).filter(|file| file.is_regular() && self.naming.path_id(path).is_none())
    }

    pub(crate) fn file(&self, path: &str) -> Option<&File> {
        self.files.get(path)
    }

    /// With those outside the wiki's folder.
    pub(crate) fn files(&self) -> impl Iterator<Item = &File> {
        self.files.values()
    }

    /// The paths of the files in `folder` and below it, in order.
    pub(crate) fn paths_in(&self, folder: &str) -> impl Iterator<Item = &str> {
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let length = start.len();
        let from_start = self.files.range::<str, _>((Bound::Included(&*start), Bound::Unbounded));
        from_start
            .map(|(path, _)| &**path)
            .take_while(move |path| path.starts_with(&start))
            .filter(move |path| !paths::is_above_top(&path[length..]))
    }

    /// The names of the files and folders right in `folder`.
    pub(crate) fn names_in(&self, folder: &str) -> Vec<String> {
        let inside = self.paths_in(folder).filter_map(|path| paths::inside(folder, path));
        let mut names = Vec::from_iter(inside.filter_map(|rest| rest.split('/').next()));
        names.dedup();
        names.into_iter().map(str::to_owned).collect()
    }

    /// Whether a file or a folder is at `path`.
    pub(crate) fn has_path(&self, path: &str) -> bool {
        self.files.contains_key(path) || self.paths_in(path).next().is_some()
    }

    /// Fails if something is where a new file would go, or a file is where its folder would.
    pub(crate) fn check_free(&self, path: &str) -> Result<()> {
        if self.has_path(path)
            || path.match_indices('/').any(|(at, _)| self.files.contains_key(&path[..at]))
        {
            let message =
                format!("The wiki has a folder, a link or another file in the way of {path:?}");
            return Err(Error::new(ErrorKind::AlreadyExists, message, "Choose another name."));
        }
        Ok(())
    }

    /// The page whose id differs from `id` only in letter case, where the host takes them for one.
    pub(crate) fn in_any_case(&self, id: &PageId) -> Option<PageId> {
        let wanted = self.naming.ignores_case().then(|| id.as_str().to_lowercase())?;
        self.pages.keys().filter(|other| other.as_str().to_lowercase() == wanted).min().cloned()
    }

    /// The pages that `name` can mean: by id, else by title, else by a looser spelling or a path.
    pub fn find(&self, name: &str) -> Vec<PageId> {
        let exists = |id: &PageId| self.pages.contains_key(id);
        if let Some(id) = PageId::new(name).ok().filter(exists) {
            return vec![id];
        }
        let name = name.trim();
        let titled = self.ids_where(|id, _| self.naming.title(id, "", "") == name);
        if !titled.is_empty() {
            return titled;
        }
        let loose = self.naming.loose_ids(name);
        let exact = loose.iter().find(|id| exists(id)).cloned();
        if let Some(id) = exact.or_else(|| loose.iter().find_map(|id| self.in_any_case(id))) {
            return vec![id];
        }
        let path = self.naming.parse_path(name);
        self.ids_where(|_, file| file.path == name || file.path == path)
    }

    fn ids_where(&self, matches: impl Fn(&PageId, &File) -> bool) -> Vec<PageId> {
        self.iter().filter(|(id, file)| matches(id, file)).map(|(id, _)| id.clone()).collect()
    }
}

impl File {
    fn parse(entry: &[u8]) -> Option<Self> {
        let (facts, path) = str::from_utf8(entry).ok()?.split_once('\t')?;
        let (mode, blob) = (facts.split(' ').next()?, facts.rsplit(' ').next()?);
        Some(Self { path: path.to_owned(), mode: mode.to_owned(), blob: blob.to_owned() })
    }

    /// Neither a link nor a submodule.
    pub(crate) fn is_regular(&self) -> bool {
        self.mode.starts_with("100")
    }
}

/// Of a mode as git prints it. `None` for anything but a plain file.
pub(crate) fn permission_bits(mode: &str) -> Option<u32> {
    u32::from_str_radix(mode.strip_prefix("100")?, 8).ok()
}
