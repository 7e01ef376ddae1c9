//! When pages were last updated.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use wikismith_worktree::{Commit, Error, WorkTree};

use super::Wiki;
use crate::{IndexedPage, PageId};

pub(crate) struct Dates<'a> {
    wiki: &'a Wiki,
    /// For the pages whose files are as git has them.
    committed: HashMap<PageId, i64>,
    /// Says where the dates are not what they seem.
    pub notice: Option<String>,
}

impl<'a> Dates<'a> {
    pub fn of(wiki: &'a Wiki, pages: &[Arc<IndexedPage>]) -> Self {
        let mut dates = Self { wiki, committed: HashMap::new(), notice: None };
        let undated: Vec<&PageId> =
            pages.iter().filter(|page| page.updated.is_none()).map(|page| &page.id).collect();
        match wiki.folder() {
            _ if undated.is_empty() => {}
            None => {
                let count = undated.len();
                dates.notice = Some(format!(
                    "Pages without `updated` in their front matter count as the oldest here. There are {count}."
                ));
            }
            Some(_) => match dates.look_up(&undated) {
                Ok(()) | Err(Error::NoCommit) => {}
                Err(cause) => {
                    dates.notice = Some(format!(
                        "{cause}, so these are the times of the files, not of their commits."
                    ))
                }
            },
        }
        dates
    }

    fn look_up(&mut self, pages: &[&PageId]) -> Result<(), Error> {
        let Some((tree, top)) = self.wiki.own_work_tree() else { return Ok(()) };
        let commits = self.wiki.last_commits(&tree, &top, pages)?;
        let first = commits.values().filter(|commit| !commit.has_parent).count();
        if first > 0 && tree.is_shallow()? {
            self.notice = Some(format!(
                "The clone is shallow. {first} of the pages count as of its oldest commit, and may be older; `git fetch --unshallow` gets the rest."
            ));
        }
        self.committed =
            commits.into_iter().map(|(id, commit)| (id.clone(), commit.date.as_second())).collect();
        Ok(())
    }

    /// In seconds since 1970. What a page says of itself counts first, and then what git says,
    /// since a checkout or a copy gives every file a new time.
    pub fn updated(&self, page: &IndexedPage) -> Option<i64> {
        let of_file = || Some(self.wiki.pages().file_state(&page.id)?.modified.as_second());
        page.updated.or_else(|| self.committed.get(&page.id).copied()).or_else(of_file)
    }
}

impl Wiki {
    /// The work tree that the wiki's folder lies in, and that folder's path in it.
    pub(super) fn own_work_tree(&self) -> Option<(WorkTree, String)> {
        let folder = self.folder()?;
        let tree = self.work_tree_of(&folder)?;
        tree.path_of(&folder).map(|top| (tree, top))
    }

    /// The last commit of each of these pages whose file is as `HEAD` has it. `top` is the wiki's
    /// path in `tree`.
    pub(super) fn last_commits<'p>(
        &self,
        tree: &WorkTree,
        top: &str,
        pages: &[&'p PageId],
    ) -> Result<HashMap<&'p PageId, Commit>, Error> {
        let file = |id: &&'p PageId| Some((*id, self.file_in_tree(top, id)?));
        let mut files: Vec<_> = pages.iter().filter_map(file).collect();
        let head = tree.head()?;
        let places: Vec<_> = files.iter().map(|(_, path)| (&head, &**path)).collect();
        let mut ids = tree.ids_at(&places)?.into_iter();
        files.retain(|_| ids.next().flatten().is_some());
        if files.is_empty() {
            return Ok(HashMap::new());
        }
        let mut paths: Vec<&str> = files.iter().map(|(_, path)| &**path).collect();
        let changed: HashSet<String> =
            tree.differences(&head, &paths)?.into_iter().map(|file| file.path).collect();
        paths.retain(|path| !changed.contains(*path));
        let commits = self.backend.last_commits.of(tree, &head, &paths)?;
        Ok(files.iter().filter_map(|(id, path)| Some((*id, commits.get(path)?.clone()))).collect())
    }
}
