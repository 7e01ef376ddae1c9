//! Whether a file has changed since a page did, by what git and the files' times say.

use std::collections::HashMap;

use jiff::Timestamp;
use wikismith_drift::ChangeKind;
use wikismith_worktree::{Commit, CommitId, Error, WorkTree};

use crate::PageId;
use crate::links::paths;
use crate::wiki::Wiki;
use crate::wiki::project::Project;

/// How many entries of a folder are looked at for its newest file.
const MOST_ENTRIES: usize = 2_000;

/// A page that names files.
pub(super) struct Sourced<'a> {
    pub position: usize,
    pub id: &'a PageId,
    pub written: Timestamp,
    pub files: Vec<String>,
}

impl Project<'_> {
    /// When a file was last written, or the newest one in a folder.
    fn last_written(&self, path: &str) -> Option<Timestamp> {
        let (mut waiting, mut newest) = (vec![path.to_owned()], self.modified(path)?);
        for _ in 0..MOST_ENTRIES {
            let Some(path) = waiting.pop() else { break };
            let Some(modified) = self.modified(&path) else { continue };
            newest = newest.max(modified);
            let entries = self.whole_path(&path).read_dir().into_iter().flatten().flatten();
            let inside =
                entries.filter_map(|entry| Some(paths::join(&path, entry.file_name().to_str()?)));
            waiting.extend(inside.filter(|path| self.shows(path)));
        }
        Some(newest)
    }
}

/// What git knows of the pages and their sources. It is empty outside git.
#[derive(Default)]
pub(super) struct Past<'a> {
    /// The last commit of each page that is as git has it.
    commits: HashMap<&'a PageId, Commit>,
    /// The id of a source in a page's last commit, and in `HEAD`.
    then: HashMap<(&'a PageId, &'a str), String>,
    now: HashMap<&'a str, String>,
    /// The files that differ from `HEAD`, or that git does not track.
    uncommitted: Vec<String>,
    /// For the sources that are folders, the files that differ from a page's last commit.
    in_folders: HashMap<CommitId, Vec<String>>,
    /// When each file was last committed, since the oldest page that has no commit was written.
    committed: HashMap<String, Timestamp>,
    ignored: HashMap<String, String>,
    /// Whether a page is older than the oldest commit of a shallow clone.
    pub is_cut_short: bool,
}

impl<'a> Past<'a> {
    pub fn of(
        wiki: &Wiki,
        project: &Project<'_>,
        tree: &WorkTree,
        pages: &'a [Sourced<'a>],
    ) -> Result<Self, Error> {
        let head = tree.head()?;
        let in_tree: HashMap<&str, String> = pages
            .iter()
            .flat_map(|page| &page.files)
            .map(|file| (&**file, project.in_tree(file)))
            .collect();
        let all: Vec<&str> = in_tree.values().map(String::as_str).collect();
        let commits = match wiki.own_work_tree().filter(|(own, _)| own.top() == tree.top()) {
            Some((_, top)) => {
                wiki.last_commits(tree, &top, &Vec::from_iter(pages.iter().map(|page| page.id)))?
            }
            None => HashMap::new(),
        };
        let pairs = pages.iter().flat_map(|page| page.files.iter().map(|file| (page.id, &**file)));
        let pairs: Vec<(&PageId, &str)> =
            pairs.filter(|(id, _)| commits.contains_key(id)).collect();
        let places = pairs.iter().map(|(id, file)| (&commits[id].id, &*in_tree[file]));
        let mut ids = tree
            .ids_at(&Vec::from_iter(places.chain(all.iter().map(|path| (&head, *path)))))?
            .into_iter();
        let then = pairs.into_iter().filter_map(|pair| Some((pair, ids.next()??))).collect();
        let now = in_tree.keys().filter_map(|file| Some((*file, ids.next()??))).collect();
        let oldest = pages
            .iter()
            .filter(|page| !commits.contains_key(page.id))
            .map(|page| page.written)
            .min();
        let is_shown = |path: &String| project.shows(&project.path_from_tree(path));
        let folders = Vec::from_iter(
            in_tree.iter().filter(|(file, _)| project.is_folder(file)).map(|(_, path)| &**path),
        );
        let untracked =
            if folders.is_empty() { Vec::new() } else { tree.untracked(&project.root_in_tree)? };
        let differing = |commit: &CommitId, paths: &[&str]| -> Result<Vec<String>, Error> {
            let tracked = tree.differences(commit, paths)?.into_iter().map(|file| file.path);
            Ok(tracked.chain(untracked.iter().cloned()).filter(is_shown).collect())
        };
        let mut in_folders = HashMap::new();
        for page in
            pages.iter().filter(|page| page.files.iter().any(|file| project.is_folder(file)))
        {
            if let Some(commit) =
                commits.get(page.id).filter(|commit| !in_folders.contains_key(&commit.id))
            {
                in_folders.insert(commit.id.clone(), differing(&commit.id, &folders)?);
            }
        }
        let mut committed = oldest
            .map(|time| tree.committed_since(&head, &all, time))
            .transpose()?
            .unwrap_or_default();
        committed.retain(|path, _| is_shown(path));
        Ok(Self {
            then,
            now,
            uncommitted: differing(&head, &all)?,
            in_folders,
            committed,
            ignored: tree.ignored(&all)?,
            is_cut_short: commits.values().any(|commit| !commit.has_parent) && tree.is_shallow()?,
            commits,
        })
    }

    pub fn judge(
        &self,
        project: &Project<'_>,
        page: &Sourced<'_>,
        file: &str,
    ) -> Option<ChangeKind> {
        let (in_tree, written) = (project.in_tree(file), project.last_written(file));
        if self.ignored.contains_key(&in_tree) {
            return None;
        }
        let is_within = |path: &str| paths::inside(&in_tree, path).is_some();
        let is_uncommitted = self.uncommitted.iter().any(|other| is_within(other));
        let (now, then) = (self.now.get(file), self.then.get(&(page.id, file)));
        if let Some(commit) =
            self.commits.get(page.id).filter(|_| now.or(then).is_some() || written.is_none())
        {
            let Some(written) = written else { return then.map(|_| ChangeKind::Removed) };
            // A page that was written here after the code, and only committed before it, is up to date.
            let is_page_later =
                written < page.written && page.written.as_second() <= commit.date.as_second();
            let differs = match self.in_folders.get(&commit.id).filter(|_| project.is_folder(file))
            {
                Some(files) => files.iter().any(|path| is_within(path)),
                None => now != then || is_uncommitted,
            };
            return (differs && !is_page_later).then_some(ChangeKind::Changed);
        }
        // A checkout gives a file a new time too, so git has to agree where it knows the file.
        let is_recent = |date: &Timestamp| date.as_second() >= page.written.as_second();
        let is_committed =
            self.committed.iter().any(|(path, date)| is_within(path) && is_recent(date));
        if let Some(written) = written {
            let differs = now.is_none() || is_uncommitted || is_committed;
            return (written > page.written && differs).then_some(ChangeKind::Changed);
        }
        // Deleting a file changes its folder's time.
        let mut folders = file.rmatch_indices('/').map(|(end, _)| &file[..end]);
        let nearest = folders.find_map(|folder| project.modified(folder));
        let was_a_file = is_uncommitted
            || is_committed
            || nearest.is_some() && !paths::extension(file).is_empty();
        (was_a_file && nearest.or_else(|| project.modified("")) > Some(page.written))
            .then_some(ChangeKind::Removed)
    }
}
