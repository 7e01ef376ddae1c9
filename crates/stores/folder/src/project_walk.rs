//! Listing a whole project's files, as git would see them.
//!
//! Every lint waits for it. So a folder's own listing tells whether that has a `.gitignore` or a
//! `.git`, where a general walker would ask the disk for each.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use ignore::gitignore::{Gitignore, gitconfig_excludes_path};
use rayon::prelude::*;
use wikismith_wiki::PathTest;

use crate::entries::{Entries, Kind};
use crate::ignored::read_rules;
use crate::paths::join;

/// The paths of the plain files that are wanted and not ignored, in no order. No symbolic link is
/// followed, and no other repository is entered.
pub fn project_files(root: &Path, is_wanted: PathTest<'_>) -> Vec<String> {
    let files = [root.join(".git/info/exclude")].into_iter().chain(gitconfig_excludes_path());
    let excludes: Vec<Arc<Gitignore>> =
        files.map(|file| read_rules(Path::new("."), &file)).collect();
    let is_excluded = |path: &str, is_folder| {
        excludes.iter().find_map(|rules| verdict(rules, path, is_folder)).unwrap_or(false)
    };
    walk(root, "", is_wanted, &is_excluded)
}

/// Whether the patterns ignore the path. `None` if they say nothing of it.
fn verdict(rules: &Gitignore, path: &str, is_folder: bool) -> Option<bool> {
    let found = rules.matched(path, is_folder);
    (!found.is_none()).then(|| found.is_ignore())
}

fn walk(
    root: &Path,
    folder: &str,
    is_wanted: PathTest<'_>,
    is_ignored_above: PathTest<'_>,
) -> Vec<String> {
    let whole = root.join(folder);
    // A folder that cannot be read holds nothing that this user could repair.
    let entries = Entries::of(&whole).unwrap_or_default();
    let has = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
    if !folder.is_empty() && has(".git") {
        return Vec::new();
    }
    let own = has(".gitignore")
        .then(|| LazyLock::new(|| read_rules(Path::new("."), &whole.join(".gitignore"))));
    let is_ignored_here = |path: &str, is_folder| {
        let rest = path[folder.len()..].trim_start_matches('/');
        let by_own = own.as_ref().and_then(|rules| verdict(rules, rest, is_folder));
        by_own.unwrap_or_else(|| is_ignored_above(path, is_folder))
    };
    let (mut files, mut folders) = (Vec::new(), Vec::new());
    let mut path = join(folder, "");
    let start = path.len();
    for (name, kind) in entries.iter().filter(|(_, kind)| *kind != Kind::Other) {
        path.replace_range(start.., name);
        let is_folder = kind == Kind::Folder;
        if is_wanted(&path, is_folder) && !is_ignored_here(&path, is_folder) {
            if is_folder { &mut folders } else { &mut files }.push(path.clone());
        }
    }
    let below =
        folders.par_iter().flat_map_iter(|folder| walk(root, folder, is_wanted, &is_ignored_here));
    files.par_extend(below);
    files
}
