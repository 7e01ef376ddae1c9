//! The wiki as it will be once a set of changes is saved.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::graph::{CatalogGraph, Graph, best_two};
use super::namesakes::precedence;
use super::paths;
use super::relocations::moved_path;
use super::target::LinkKey;
use crate::{Catalog, Change, FileChange, IndexedPage, PageId};

/// Fewer pages than this are not worth handing to other threads.
const FEW_PAGES: usize = 16;

/// One changed page, before and after.
pub(crate) struct ChangedPage {
    pub old: Option<IndexedPage>,
    pub new: Option<IndexedPage>,
}

impl ChangedPage {
    pub fn all(catalog: &Catalog, changes: &[Change]) -> Vec<Self> {
        catalog.workers().map(changes, FEW_PAGES, |change| Self {
            old: change.old().map(|page| catalog.entry_for(&page.id, &page.text)),
            new: catalog.entry_after(change),
        })
    }

    /// Whether a link from elsewhere could find less than before.
    pub fn loses_targets(&self) -> bool {
        let Some(old) = &self.old else { return false };
        self.new.as_ref().is_none_or(|new| {
            old.keys != new.keys || !old.anchors.iter().all(|anchor| new.has_anchor(anchor))
        })
    }

    /// Whether a link from elsewhere could tell the difference.
    pub fn shows_from_outside(&self) -> bool {
        let (Some(old), Some(new)) = (&self.old, &self.new) else { return true };
        (&old.id, &old.keys, &*old.anchors, old.is_published)
            != (&new.id, &new.keys, &*new.anchors, new.is_published)
    }
}

pub(crate) struct Overlay<'a> {
    pub before: &'a CatalogGraph<'a>,
    changed: &'a [ChangedPage],
    /// For the old id of each changed page, its new entry unless it is deleted.
    successors: HashMap<&'a PageId, Option<&'a IndexedPage>>,
    by_id: HashMap<&'a PageId, &'a IndexedPage>,
    by_key: HashMap<LinkKey, Vec<&'a IndexedPage>>,
    /// The files that move, pages among them, from old path to new and from new to old.
    file_moves: HashMap<String, String>,
    file_origins: HashMap<String, String>,
    deleted_files: HashSet<&'a str>,
    /// The files that are written or moved here, and the folders that hold them.
    new_paths: HashSet<&'a str>,
    other_files_leave: bool,
}

impl<'a> Overlay<'a> {
    pub fn new(
        before: &'a CatalogGraph<'a>,
        changed: &'a [ChangedPage],
        files: &HashMap<String, String>,
    ) -> Self {
        let (mut file_moves, mut deleted_files) = (files.clone(), HashSet::new());
        let mut by_key: HashMap<LinkKey, Vec<&IndexedPage>> = HashMap::new();
        for ChangedPage { old, new } in changed {
            match (old, new) {
                (Some(old), Some(new)) if old.path != new.path => {
                    file_moves.insert(old.path.clone(), new.path.clone());
                }
                (Some(old), None) => drop(deleted_files.insert(old.path.as_str())),
                _ => {}
            }
            if let Some(entry) = new {
                entry.keys.iter().for_each(|key| by_key.entry(*key).or_default().push(entry));
            }
        }
        by_key.values_mut().for_each(|named| named.sort_unstable_by_key(precedence));
        let successor = |page: &'a ChangedPage| Some((&page.old.as_ref()?.id, page.new.as_ref()));
        Self {
            before,
            changed,
            successors: changed.iter().filter_map(successor).collect(),
            by_id: changed.iter().flat_map(|page| &page.new).map(|new| (&new.id, new)).collect(),
            by_key,
            file_origins: file_moves.iter().map(|(old, new)| (new.clone(), old.clone())).collect(),
            file_moves,
            deleted_files,
            new_paths: HashSet::new(),
            other_files_leave: !files.is_empty(),
        }
    }

    /// An overlay for a finished change, which names each file by itself.
    pub fn with_files(
        before: &'a CatalogGraph<'a>,
        changed: &'a [ChangedPage],
        files: &'a [FileChange],
    ) -> Self {
        let mut new_paths: Vec<&str> =
            changed.iter().flat_map(|page| &page.new).map(|page| &*page.path).collect();
        let (mut moves, mut deleted) = (HashMap::new(), Vec::new());
        for file in files {
            match file {
                FileChange::Move { from, to } => {
                    moves.insert(from.to_string(), to.to_string());
                    new_paths.push(to.as_str());
                }
                file if file.leaves_its_place() => deleted.push(file.path().as_str()),
                file => new_paths.push(file.path().as_str()),
            }
        }
        let mut overlay = Self::new(before, changed, &moves);
        overlay.other_files_leave |= !deleted.is_empty();
        overlay.deleted_files.extend(deleted);
        overlay.new_paths = new_paths.into_iter().flat_map(paths::with_folders).collect();
        overlay
    }

    /// The page that will have this id.
    pub fn get(&self, id: &PageId) -> Option<&'a IndexedPage> {
        let unchanged = || self.before.pages.get(id).filter(|_| !self.successors.contains_key(id));
        self.by_id.get(id).copied().or_else(|| Some(unchanged()?))
    }

    /// What becomes of the page that has this id now. `None` if it is deleted.
    pub fn successor(&self, id: &PageId) -> Option<&'a IndexedPage> {
        self.successors.get(id).copied().unwrap_or_else(|| self.get(id))
    }

    /// Where the file that is at `path` now will be.
    pub fn new_path(&self, path: &str) -> String {
        moved_path(&self.file_moves, path).unwrap_or_else(|| path.to_owned())
    }

    /// The unchanged pages with a link that the changes may affect, in the order of their ids.
    /// `also` are further pages whose incoming links count.
    pub fn bystanders(&self, also: impl Iterator<Item = &'a IndexedPage>) -> Vec<&'a IndexedPage> {
        let pages = self.before.pages;
        let visible = self.changed.iter().filter(|page| page.shows_from_outside());
        let targets = visible.flat_map(|page| page.old.iter().chain(&page.new)).chain(also);
        let mut found: Vec<_> = targets
            .flat_map(|target| &target.keys)
            .flat_map(|key| pages.asking_for(*key))
            .collect();
        // A page has the anchors of those that it includes, so links to it are affected too.
        let includers = found.iter().filter(|page| {
            self.before.included_by(page).iter().any(|one| self.is_changed(&one.id))
        });
        let through: Vec<_> =
            includers.flat_map(|page| &page.keys).flat_map(|key| pages.asking_for(*key)).collect();
        found.extend(through);
        if self.other_files_leave {
            let names_a_file = |entry: &IndexedPage| {
                entry.links.peek().iter().any(|link| {
                    link.parsed.file_ending.is_some()
                        || link.parsed.files.iter().any(|path| self.leaves(path))
                })
            };
            found.extend(pages.entries().filter(|entry| names_a_file(entry)));
        }
        found.retain(|entry| !self.is_changed(&entry.id));
        let by_id: BTreeMap<_, _> = found.into_iter().map(|entry| (&entry.id, &**entry)).collect();
        by_id.into_values().collect()
    }

    fn leaves(&self, path: &str) -> bool {
        self.deleted_files.contains(path) || moved_path(&self.file_moves, path).is_some()
    }

    pub fn is_changed(&self, id: &PageId) -> bool {
        self.successors.contains_key(id) || self.by_id.contains_key(id)
    }
}

impl Graph for Overlay<'_> {
    fn named(&self, key: LinkKey) -> [Option<&IndexedPage>; 2] {
        let before = self.before.namesakes.named(key);
        let unchanged = before.iter().filter(|entry| !self.is_changed(&entry.id)).take(2);
        best_two(unchanged.chain(self.by_key.get(&key).into_iter().flatten().take(2)).copied())
    }

    fn has_file(&self, path: &str) -> bool {
        let arrives =
            moved_path(&self.file_origins, path).is_some_and(|old| self.before.has_file(&old));
        arrives || self.new_paths.contains(path) || !self.leaves(path) && self.before.has_file(path)
    }

    fn files_named_like(&self, path: &str) -> Vec<String> {
        let mut found = self.before.files_named_like(path);
        found.retain(|old| !self.deleted_files.contains(&**old));
        let mut found: Vec<String> = found.iter().map(|old| self.new_path(old)).collect();
        let name = paths::name(path).to_lowercase();
        found.extend(self.file_origins.keys().cloned());
        found.retain(|new| paths::name(new).to_lowercase() == name);
        found.sort_unstable();
        found.dedup();
        found
    }
}
