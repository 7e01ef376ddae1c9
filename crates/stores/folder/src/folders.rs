//! The folders that a change makes and removes, so that an undo leaves the very same ones.

use std::collections::{BTreeMap, BTreeSet};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use wikismith_wiki::{Result, paths};

use crate::crash;
use crate::ownership::{FolderAccess, create_folder, create_folders, set_folder_access};
use crate::tree::Tree;

/// Paths start at the wiki's top. It is stored, so its keys are a format.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct FolderChanges {
    /// With the access of the folder that each takes after, if there is one.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    made: BTreeMap<String, Option<FolderAccess>>,
    /// Those that were there already, and have got a file or a folder.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    entered: BTreeSet<String>,
    /// Until the change is made, this has all that it may leave empty.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    removed: BTreeMap<String, Option<FolderAccess>>,
    /// Those that stand for an earlier folder of their name, with their access before and after.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    replaced: BTreeMap<String, [FolderAccess; 2]>,
}

/// The folders that hold `path`, innermost first. The wiki's top and those above it are none.
fn above(path: &str) -> impl Iterator<Item = &str> {
    let folders = std::iter::successors(Some(path), |path| Some(paths::folder(path))).skip(1);
    folders.take_while(|folder| !["", ".."].contains(&paths::name(folder)))
}

/// A stored change may have come with a clone, and a file may have taken a folder's place.
fn is_in_reach(tree: &Tree, folder: &str) -> bool {
    tree.path_to_write(folder).is_ok_and(|path| !path.is_file()) && !tree.is_blocked(folder)
}

fn access_of(tree: &Tree, folder: &str) -> Option<FolderAccess> {
    FolderAccess::of(&tree.path.join(folder).symlink_metadata().ok()?)
}

/// A folder before the changes that are being undone.
enum Was {
    Missing,
    There,
    /// It was there, and they have removed it.
    Removed(Option<FolderAccess>),
    /// They have removed it, and then made another in its place.
    Another(Option<FolderAccess>),
}

impl FolderChanges {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Notes that something is going to be put at `path`.
    pub fn arrive(&mut self, tree: &Tree, path: &str) {
        for folder in above(path) {
            if self.made.contains_key(folder) || self.entered.contains(folder) {
                return;
            } else if tree.path.join(folder).is_dir() {
                self.entered.insert(folder.to_owned());
                return;
            }
            self.made.insert(folder.to_owned(), None);
        }
    }

    /// Notes that what is at `path` is going to leave. A folder beside the wiki stays.
    pub fn leave(&mut self, tree: &Tree, path: &str) {
        for folder in above(path).filter(|folder| !paths::is_above_top(folder)) {
            if !self.removed.contains_key(folder) {
                self.remove(tree, folder);
            }
        }
    }

    fn make(&mut self, tree: &Tree, folder: &str, access: Option<FolderAccess>) {
        if tree.path.join(folder).is_dir() {
            self.entered.insert(folder.to_owned());
        } else {
            self.arrive(tree, folder);
            self.made.insert(folder.to_owned(), access);
        }
    }

    fn remove(&mut self, tree: &Tree, folder: &str) {
        if tree.path.join(folder).is_dir() {
            self.removed.insert(folder.to_owned(), access_of(tree, folder));
        }
    }

    /// Each folder in `from`, empty or not, gets a like one in `to`.
    pub fn move_folder(&mut self, tree: &Tree, from: &str, to: &str) -> Result<()> {
        let folders = tree.folders(from)?;
        let new_path = |old: &str| paths::join(to, paths::inside(from, old).unwrap_or_default());
        for old in &folders {
            self.remove(tree, old);
            self.make(tree, &new_path(old), self.removed.get(old).copied().flatten());
        }
        self.leave(tree, from);
        for old in &folders {
            self.removed.remove(&new_path(old));
        }
        Ok(())
    }

    /// Brings back the folders as they were before the changes `undone`, which come newest first.
    pub fn undo<'a>(&mut self, tree: &Tree, undone: impl Iterator<Item = &'a Self>) {
        let mut before = BTreeMap::new();
        for Self { made, entered, removed, replaced } in undone {
            for (folder, access) in removed {
                let was_made_again =
                    matches!(before.get(folder), Some(Was::Missing | Was::Another(_)));
                before.insert(
                    folder,
                    if was_made_again { Was::Another(*access) } else { Was::Removed(*access) },
                );
            }
            before.extend(
                replaced.iter().map(|(folder, [old, _])| (folder, Was::Another(Some(*old)))),
            );
            before.extend(made.keys().map(|folder| (folder, Was::Missing)));
            for folder in entered {
                before.entry(folder).or_insert(Was::There);
            }
        }
        before.retain(|folder, _| is_in_reach(tree, folder));
        for (folder, was) in before {
            self.removed.remove(folder);
            match was {
                Was::Missing => self.remove(tree, folder),
                Was::There => {}
                Was::Removed(access) => self.make(tree, folder, access),
                Was::Another(access) => {
                    let now = access_of(tree, folder).filter(|now| Some(*now) != access);
                    self.replaced.extend(now.zip(access).map(|pair| (folder.clone(), pair.into())));
                    self.make(tree, folder, access);
                }
            }
        }
    }

    /// For an undo. A folder that the changes `undone` have made may have been closed to others
    /// since, and the one that its file goes back to must not be more open.
    pub fn keep_closed<'a>(
        &mut self,
        tree: &Tree,
        from: &str,
        to: &str,
        undone: impl Iterator<Item = &'a Self> + Clone,
    ) {
        for (old, new) in above(from).zip(above(to)) {
            let Some(Some(access)) = self.made.get_mut(new) else { return };
            let made = undone.clone().find_map(|folders| *folders.made.get(old)?);
            if let Some((made, now)) = made.zip(access_of(tree, old)) {
                access.mode &= now.mode | !made.mode;
            }
        }
    }

    /// For a page that comes back: gives the folders that are to be made the access that they had
    /// when `earlier` removed them. Returns whether any is still without.
    pub fn recall(&mut self, earlier: &Self) -> bool {
        for (folder, access) in self.made.iter_mut().filter(|(_, access)| access.is_none()) {
            *access = earlier.removed.get(folder).copied().flatten();
        }
        self.made.values().any(Option::is_none)
    }

    /// What takes this change's folders back.
    pub fn reversed(&self, tree: &Tree) -> Self {
        let mut reversed = Self::default();
        reversed.undo(tree, std::iter::once(self));
        reversed
    }

    pub fn create(&self, tree: &Tree) -> io::Result<()> {
        for (folder, [_, access]) in &self.replaced {
            set_folder_access(&tree.path.join(folder), *access)?;
        }
        self.made.iter().try_for_each(|(folder, access)| {
            crash::point();
            let path = tree.path.join(folder);
            access.map_or_else(|| create_folders(&path), |access| create_folder(&path, access))
        })
    }

    /// Removes those that are empty now, innermost first.
    pub fn remove_empty(&self, tree: &Tree) {
        for folder in self.removed.keys().rev().filter(|folder| is_in_reach(tree, folder)) {
            crash::point();
            if let Err(cause) = fs::remove_dir(tree.path.join(folder)) {
                tracing::trace!("the folder {folder} stays: {cause}");
            }
        }
    }

    /// Keeps only what has come about.
    pub fn keep_facts(&mut self, tree: &Tree) {
        self.made.retain(|folder, _| tree.path.join(folder).exists());
        self.removed.retain(|folder, _| !tree.path.join(folder).exists());
    }
}
