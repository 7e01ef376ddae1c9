//! The files of the project that a page names as its `sources`, and whether they have changed
//! since the page last did.

use std::collections::HashMap;

use jiff::Timestamp;
use serde::Serialize;
use wikismith_drift::ChangeKind;
use wikismith_worktree::{Commit, Difference, Error, WorkTree};

use super::Wiki;
use super::project::Project;
use crate::PageId;
use crate::links::paths;

const MOST_SOURCES: usize = 50;
const LONGEST_PATH: usize = 500;
/// How many entries of a folder are looked at for its newest file.
const MOST_ENTRIES: usize = 2_000;
const SHALLOW: &str =
    "The clone is shallow, so older changes to the `sources` of a page do not show.";

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct StaleSource {
    pub file: String,
    pub change: ChangeKind,
}

impl StaleSource {
    /// Such as "src/a.rs has changed, and src/b.rs is gone".
    pub fn describe(all: &[Self]) -> String {
        let files = |change| {
            Vec::from_iter(all.iter().filter(|one| one.change == change).map(|one| &*one.file))
        };
        let kinds = [
            (ChangeKind::Changed, "has changed", "have changed"),
            (ChangeKind::Removed, "is gone", "are gone"),
        ];
        let clauses =
            kinds.into_iter().filter_map(|(change, one, many)| match &files(change)[..] {
                [] => None,
                [file] => Some(format!("{file} {one}")),
                files => Some(format!("{} {many}", files.join(", "))),
            });
        Vec::from_iter(clauses).join(", and ")
    }
}

#[derive(Debug, Default)]
pub struct StaleSources {
    /// In the order of the pages.
    pub of_pages: Vec<Vec<StaleSource>>,
    /// Says what could not be checked.
    pub notice: Option<String>,
}

/// A page that names files.
struct Sourced<'a> {
    position: usize,
    id: &'a PageId,
    written: Timestamp,
    files: Vec<String>,
}

impl Wiki {
    /// For each page with its `sources`, those that have changed or gone. Git is asked only if
    /// some of them look like files.
    pub fn stale_sources<'a>(
        &self,
        pages: impl Iterator<Item = (&'a PageId, &'a [String])>,
    ) -> StaleSources {
        let pages: Vec<_> = pages.collect();
        let mut stale = StaleSources { of_pages: vec![Vec::new(); pages.len()], notice: None };
        let has_sources = pages.iter().any(|(_, sources)| !sources.is_empty());
        let Some(project) = has_sources.then(|| self.project()).flatten() else { return stale };
        let sourced = pages.iter().enumerate().filter_map(|(position, (id, sources))| {
            let files = Some(project.files_among(sources)).filter(|files| !files.is_empty())?;
            Some(Sourced { position, id, written: self.written(id)?, files })
        });
        let sourced: Vec<Sourced<'_>> = sourced.collect();
        let tree = project.tree.as_ref().filter(|_| !sourced.is_empty());
        let past = match tree.map(|tree| Past::of(self, &project, tree, &sourced)) {
            Some(Ok(past)) => past,
            None | Some(Err(Error::NoCommit | Error::NoGit)) => Past::default(),
            Some(Err(cause)) => {
                return StaleSources {
                    notice: Some(format!("{cause}, so `sources` were not checked.")),
                    ..stale
                };
            }
        };
        for page in &sourced {
            let judge = |file: &String| {
                Some(StaleSource { change: past.judge(&project, page, file)?, file: file.clone() })
            };
            stale.of_pages[page.position] = page.files.iter().filter_map(judge).collect();
        }
        StaleSources { notice: past.is_cut_short.then(|| SHALLOW.to_owned()), ..stale }
    }

    /// When the page was last written, here or on its server.
    fn written(&self, id: &PageId) -> Option<Timestamp> {
        let by_history = || Some(self.store().revisions(id, 0, 1).ok()?.first()?.date);
        self.pages().file_state(id).map(|file| file.modified).or_else(by_history)
    }
}

impl Project<'_> {
    /// The paths among a page's `sources`, without a line or a name that follows one. Other
    /// sources are such as addresses and the ids of conversations.
    pub fn files_among(&self, sources: &[String]) -> Vec<String> {
        let mut files = Vec::new();
        for source in
            sources.iter().take(MOST_SOURCES).map(|source| source.trim().trim_matches('`'))
        {
            let Some(whole) = self.own_path(source).filter(|_| !source.contains("://")) else {
                continue;
            };
            let is_there = |path: &str| self.metadata(path).is_some();
            let path = if is_there(&whole) {
                &whole
            } else {
                whole.split([':', '#']).next().unwrap_or_default()
            };
            let is_path = path.contains(['.', '/']) || !path.is_empty() && is_there(path);
            let is_plain = path.len() <= LONGEST_PATH && !path.contains(char::is_control);
            let is_linked = || self.is_behind_link(&format!("{path}/"));
            if is_path
                && is_plain
                && self.shows(path)
                && !is_linked()
                && !files.iter().any(|file| file == path)
            {
                files.push(path.to_owned());
            }
        }
        files
    }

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
struct Past<'a> {
    /// The last commit of each page that is as git has it.
    commits: HashMap<&'a PageId, Commit>,
    /// The id of a source in a page's last commit, and in `HEAD`.
    then: HashMap<(&'a PageId, &'a str), String>,
    now: HashMap<&'a str, String>,
    uncommitted: Vec<Difference>,
    committed: HashMap<String, Timestamp>,
    ignored: HashMap<String, String>,
    is_cut_short: bool,
}

impl<'a> Past<'a> {
    fn of(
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
        Ok(Self {
            then,
            now,
            uncommitted: tree.differences(&head, &all)?,
            committed: oldest
                .map(|time| tree.committed_since(&head, &all, time))
                .transpose()?
                .unwrap_or_default(),
            ignored: tree.ignored(&all)?,
            is_cut_short: commits.values().any(|commit| !commit.has_parent) && tree.is_shallow()?,
            commits,
        })
    }

    fn judge(&self, project: &Project<'_>, page: &Sourced<'_>, file: &str) -> Option<ChangeKind> {
        let (in_tree, written) = (project.in_tree(file), project.last_written(file));
        if self.ignored.contains_key(&in_tree) {
            return None;
        }
        let is_within = |path: &str| paths::inside(&in_tree, path).is_some();
        let is_uncommitted = self.uncommitted.iter().any(|other| is_within(&other.path));
        let (now, then) = (self.now.get(file), self.then.get(&(page.id, file)));
        if let Some(commit) =
            self.commits.get(page.id).filter(|_| now.or(then).is_some() || written.is_none())
        {
            let Some(written) = written else { return then.map(|_| ChangeKind::Removed) };
            // A page that was written here after the code, and only committed before it, is up to date.
            let is_page_later =
                written < page.written && page.written.as_second() <= commit.date.as_second();
            return ((now != then || is_uncommitted) && !is_page_later)
                .then_some(ChangeKind::Changed);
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
