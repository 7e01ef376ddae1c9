//! The wiki's pages at one commit.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use wikismith_wiki::{PageId, PageRef};

use crate::head::Head;
use crate::names::Naming;

pub struct Tree {
    /// `None` if the wiki has never had a page.
    pub(crate) head: Option<Head>,
    pub(crate) naming: Arc<dyn Naming>,
    pages: HashMap<PageId, File>,
    /// The paths of the files that are no pages.
    others: HashSet<String>,
}

#[derive(Debug, Clone)]
pub struct File {
    pub path: String,
    pub(crate) mode: String,
    pub(crate) blob: String,
}

impl Tree {
    pub(crate) fn empty(naming: Arc<dyn Naming>) -> Self {
        Self { head: None, naming, pages: HashMap::new(), others: HashSet::new() }
    }

    /// Reads the output of `git ls-tree -r -z`.
    ///
    /// A page has the id that the host lists it under. If there is none, or if that id is meant
    /// for another file, the page goes by its path.
    pub(crate) fn parse(naming: Arc<dyn Naming>, head: Head, listing: &[u8]) -> Self {
        let mut tree = Self { head: Some(head), ..Self::empty(naming) };
        let mut unusual = Vec::new();
        for file in listing.split(|&byte| byte == 0).filter_map(File::parse) {
            let Some(path_id) = tree.naming.path_id(&file.path).filter(|_| file.is_regular())
            else {
                tree.others.insert(file.path);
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
        PageRef { id: id.clone(), title: self.naming.title(id, "") }
    }

    /// The id that a file at `path` has when no other file claims it.
    pub(crate) fn id_of_path(&self, path: &str) -> Option<PageId> {
        self.naming.page_of(path).or_else(|| self.naming.path_id(path))
    }

    pub(crate) fn has_other_file(&self, path: &str) -> bool {
        self.others.contains(path)
    }

    /// Whether a folder, link or submodule stands where a new file would go.
    pub(crate) fn is_obstructed(&self, path: &str) -> bool {
        let folder = format!("{path}/");
        let mut paths = self.others.iter().chain(self.pages.values().map(|file| &file.path));
        self.others.contains(path) || paths.any(|other| other.starts_with(&folder))
    }

    /// The pages that `name` can mean: by id, else by title, else by a looser spelling or a path.
    pub fn find(&self, name: &str) -> Vec<PageId> {
        let exists = |id: &PageId| self.pages.contains_key(id);
        if let Some(id) = PageId::new(name).ok().filter(exists) {
            return vec![id];
        }
        let name = name.trim();
        let titled = self.ids_where(|id, _| self.naming.title(id, "") == name);
        if !titled.is_empty() {
            return titled;
        }
        if let Some(id) = self.naming.loose_ids(name).into_iter().find(exists) {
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
    fn is_regular(&self) -> bool {
        self.mode.starts_with("100")
    }
}
