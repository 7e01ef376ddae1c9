//! Refusing to write a path that has a `filter` attribute.
//!
//! Git-crypt, LFS and the like turn a file into something else before git stores it. We run none of
//! them, so we would push a secret as plain text, or a file where its pointer belongs.

use std::collections::{BTreeMap, HashMap};

use wikismith_markup::lines::one_line;
use wikismith_wiki::{Error, ErrorKind, Result, limits, paths};

use crate::edits::Edit;
use crate::mirror::{Lock, Mirror};
use crate::tree::Tree;

const FILE_NAME: &str = ".gitattributes";
const FILTER_CHARS: usize = 40;

/// A tree's files of attributes, from path to blob.
pub(crate) struct Filters<'a> {
    mirror: &'a Mirror,
    lock: Option<&'a Lock>,
    files: BTreeMap<&'a str, &'a str>,
}

impl<'a> Filters<'a> {
    /// `None` if no path of `tree` can have a filter.
    pub fn of(mirror: &'a Mirror, lock: Option<&'a Lock>, tree: &'a Tree) -> Result<Option<Self>> {
        let files = tree.files().filter(|file| paths::name(&file.path) == FILE_NAME);
        let files: BTreeMap<&str, &str> =
            files.filter(|file| file.is_regular()).map(|file| (&*file.path, &*file.blob)).collect();
        let mut has_filter = false;
        // This also fetches each of them, which git will not do by itself.
        for (path, blob) in &files {
            let bytes = mirror.blob(lock, path, blob, limits::check_file)?;
            has_filter |= String::from_utf8_lossy(&bytes).contains("filter=");
        }
        Ok(has_filter.then_some(Self { mirror, lock, files }))
    }

    /// A file may move between two paths with the same filter, since what is stored stays right.
    /// None is deleted, since no undo could write it back.
    pub fn check(&self, edits: &[Edit<'_>]) -> Result<()> {
        let (mut old_paths, mut new_paths, mut files_after) =
            (Vec::new(), Vec::new(), self.files.clone());
        for edit in edits {
            match edit {
                Edit::Put { path, .. } => new_paths.push(&**path),
                Edit::Remove { path } => old_paths.push(*path),
                Edit::Rename { from, to } => {
                    old_paths.push(from);
                    new_paths.push(to);
                    // Attributes move with their folder.
                    if let Some(blob) = files_after.remove(from) {
                        files_after.insert(to, blob);
                    }
                }
            }
        }
        let before = self.look_up(&self.files, &old_paths)?;
        let after = self.look_up(&files_after, &new_paths)?;
        let refused = edits.iter().find_map(|edit| match edit {
            Edit::Put { path, .. } => after.get_key_value(&**path),
            Edit::Remove { path } => before.get_key_value(path),
            Edit::Rename { from, to } if before.get(from) == after.get(to) => None,
            Edit::Rename { from, to } => after.get_key_value(to).or(before.get_key_value(from)),
        });
        refused.map_or(Ok(()), |(path, filter)| Err(refusal(path, filter)))
    }

    /// Those of `wanted` that have a filter by these files of attributes, each with its name.
    fn look_up<'p>(
        &self,
        files: &BTreeMap<&str, &str>,
        wanted: &[&'p str],
    ) -> Result<HashMap<&'p str, String>> {
        if wanted.is_empty() {
            return Ok(HashMap::new());
        }
        let git = &self.mirror.git;
        let entry = |(path, blob): (&&str, &&str)| {
            format!("100644 {blob}\t{}\0", git.remote.in_repository(path))
        };
        let entries: String = files.iter().map(entry).collect();
        let question: String =
            wanted.iter().map(|path| git.remote.in_repository(path) + "\0").collect();
        // Before 2.40, git takes the attributes of a bare repository only from an index.
        let index = git.folder.join(format!("attributes-{:016x}", fastrand::u64(..)));
        let answer = self.mirror.or_rebuild(self.lock, || {
            git.with_index(
                &index,
                &["update-index", "-z", "--index-info"],
                entries.clone().into(),
            )?;
            let check = ["check-attr", "--cached", "-z", "--stdin", "filter"];
            git.with_index(&index, &check, question.clone().into())
        });
        if let Err(cause) = std::fs::remove_file(&index) {
            tracing::debug!("cannot remove {}: {cause}", index.display());
        }
        // For each path in turn, git prints that, the attribute's name and its value.
        let answer = String::from_utf8_lossy(&answer?).into_owned();
        let values = wanted.iter().zip(answer.split('\0').skip(2).step_by(3));
        let named =
            values.filter(|(_, value)| !["unspecified", "unset", "set", ""].contains(value));
        Ok(named.map(|(path, value)| (*path, value.to_owned())).collect())
    }
}

fn refusal(path: &str, filter: &str) -> Error {
    let filter = one_line(filter, FILTER_CHARS);
    let message = format!(
        "The repository's {FILE_NAME} gives {path:?} the filter {filter:?}, which Wikismith does not run"
    );
    let hint = "Nothing was written. Make this change in a clone that has the filter, or choose a path without one.";
    Error::new(ErrorKind::Unsupported, message, hint)
}
