//! The last commit of each page's file. Finding it walks the history, so it is remembered for as
//! long as `HEAD` stays.

use std::collections::HashMap;

use parking_lot::Mutex;
use wikismith_worktree::{Commit, CommitId, Result, WorkTree};

#[derive(Default)]
pub(crate) struct LastCommits(Mutex<Option<(CommitId, Known)>>);

#[derive(Default)]
struct Known {
    commits: HashMap<String, Commit>,
    /// Whether the clone has been found to be shallow.
    is_shallow: bool,
}

impl LastCommits {
    /// One for each of these files, all of which `head` must have.
    pub fn of(
        &self,
        tree: &WorkTree,
        head: &CommitId,
        paths: &[&str],
    ) -> Result<HashMap<String, Commit>> {
        let mut remembered = self.0.lock();
        remembered.take_if(|(then, _)| then != head);
        let (_, known) = remembered.get_or_insert_with(|| (head.clone(), Known::default()));
        // What seems to be the first commit is looked up again, as a shallow clone can be deepened.
        let is_first = |commit: &Commit| !commit.has_parent;
        let was_shallow = known.is_shallow;
        known.commits.retain(|_, commit| !was_shallow || !is_first(commit));
        let is_known = |path: &&str| known.commits.contains_key(*path);
        let missing: Vec<&str> = paths.iter().copied().filter(|path| !is_known(path)).collect();
        let found = tree.last_commits(head, &missing)?;
        known.is_shallow |= found.values().any(is_first) && tree.is_shallow()?;
        known.commits.extend(found);
        Ok(paths
            .iter()
            .filter_map(|path| Some(((*path).to_owned(), known.commits.get(*path)?.clone())))
            .collect())
    }
}
