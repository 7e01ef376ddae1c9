//! The wiki's pages at one commit.

use std::collections::{HashMap, HashSet};

use wikismith_wiki::{PageId, PageRef};

use super::head::Head;
use crate::names;

#[derive(Default)]
pub struct Tree {
    /// `None` if the wiki has never had a page.
    pub head: Option<Head>,
    pages: HashMap<PageId, File>,
    /// The paths of the files that are no pages.
    others: HashSet<String>,
    /// Paths that a page's file could collide with, though they are no page at the top.
    obstacles: Vec<String>,
}

#[derive(Debug, Clone)]
pub struct File {
    pub path: String,
    pub mode: String,
    pub blob: String,
}

impl Tree {
    /// Reads the output of `git ls-tree -r -z`.
    ///
    /// A page's id is the `sub_url` that the server lists it under. Where it has none, or another
    /// file has a better claim to it, the id is the escaped path.
    pub(super) fn parse(head: Head, listing: &[u8]) -> Self {
        let mut tree = Self { head: Some(head), ..Self::default() };
        let mut strays = Vec::new();
        for file in listing.split(|&byte| byte == 0).filter_map(File::parse) {
            let is_page = file.path.ends_with(names::EXTENSION) && file.mode.starts_with("100");
            let top = file.path.split('/').next().unwrap_or_default();
            if top.ends_with(names::EXTENSION) && !(is_page && top == file.path) {
                tree.obstacles.push(top.to_owned());
            }
            match names::listed_as(&file.path) {
                _ if !is_page => drop(tree.others.insert(file.path)),
                Some(sub_url) if names::file(&sub_url) == file.path => {
                    tree.pages.insert(PageId::new(sub_url), file);
                }
                listed => strays.push((listed.map(PageId::new), file)),
            }
        }
        for (listed, file) in strays {
            let free = listed.filter(|id| !tree.pages.contains_key(id));
            tree.pages
                .insert(free.unwrap_or_else(|| PageId::new(names::escaped_path(&file.path))), file);
        }
        tree
    }

    pub fn commit(&self) -> Option<&str> {
        self.head.as_ref().map(|head| head.commit.as_str())
    }

    pub fn get(&self, id: &PageId) -> Option<&File> {
        self.pages.get(id)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&PageId, &File)> {
        self.pages.iter()
    }

    pub fn list(&self) -> Vec<PageRef> {
        self.pages
            .keys()
            .map(|id| PageRef { id: id.clone(), title: names::title(id.as_str()) })
            .collect()
    }

    pub fn has_other_file(&self, path: &str) -> bool {
        self.others.contains(path)
    }

    /// Whether a folder, link or submodule stands where a new file would go.
    pub fn is_obstructed(&self, path: &str) -> bool {
        self.obstacles.iter().any(|obstacle| obstacle == path)
    }

    /// The pages that `name` can mean: by id, else by title, else by a looser spelling or a path.
    pub fn find(&self, name: &str) -> Vec<PageId> {
        let existing = |id: String| Some(PageId::new(id)).filter(|id| self.pages.contains_key(id));
        if let Some(id) = existing(name.to_owned()) {
            return vec![id];
        }
        let name = name.trim();
        let matching = |matches: &dyn Fn(&PageId, &File) -> bool| -> Vec<PageId> {
            self.iter().filter(|(id, file)| matches(id, file)).map(|(id, _)| id.clone()).collect()
        };
        let titled = matching(&|id, _| names::title(id.as_str()) == name);
        if !titled.is_empty() {
            return titled;
        } else if let Some(id) = names::readings(name).into_iter().find_map(existing) {
            return vec![id];
        }
        let unescaped = names::unescape(name);
        matching(&|_, file| file.path == name || file.path == unescaped)
    }
}

impl File {
    fn parse(entry: &[u8]) -> Option<Self> {
        let (facts, path) = str::from_utf8(entry).ok()?.split_once('\t')?;
        let (mode, blob) = (facts.split(' ').next()?, facts.rsplit(' ').next()?);
        Some(Self { path: path.to_owned(), mode: mode.to_owned(), blob: blob.to_owned() })
    }
}
