//! The files of the project that a page names as its `sources`, and whether they have changed
//! since the page last did.

mod past;

use jiff::Timestamp;
use serde::Serialize;
use wikismith_drift::ChangeKind;
use wikismith_worktree::Error;

use self::past::{Past, Sourced};
use super::Wiki;
use super::project::Project;
use crate::PageId;

const MOST_SOURCES: usize = 1_000;
const LONGEST_PATH: usize = 500;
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
            if is_path
                && is_plain
                && self.shows(path)
                && !self.is_linked(path)
                && !files.iter().any(|file| file == path)
            {
                files.push(path.to_owned());
            }
        }
        files
    }
}
