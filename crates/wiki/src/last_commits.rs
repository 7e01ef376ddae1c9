//! The last commit of each page's file. Finding it walks the history, so it is remembered for as
//! long as `HEAD` stays.

use std::collections::HashMap;

use parking_lot::Mutex;
use wikismith_worktree::{Commit, CommitId, Result, WorkTree};

#[derive(Default)]
pub(crate) struct LastCommits(Mutex<Option<(CommitId, HashMap<String, Commit>)>>);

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
        let (_, known) = remembered.get_or_insert_with(|| (head.clone(), HashMap::new()));
        // What seems to be the first commit is looked up again, as a shallow clone can be deepened.
        let is_known = |path: &&str| known.get(*path).is_some_and(|commit| commit.has_parent);
        let missing: Vec<&str> = paths.iter().copied().filter(|path| !is_known(path)).collect();
        known.extend(tree.last_commits(head, &missing)?);
        Ok(paths
            .iter()
            .filter_map(|path| Some(((*path).to_owned(), known.get(*path)?.clone())))
            .collect())
    }
}
