//! How a project's work tree differs from a commit. It reads no hidden and no ignored file.

use std::collections::{HashMap, HashSet};

use globset::{Glob, GlobSetBuilder};
use jiff::Timestamp;
use wikismith_drift::{ChangeKind, ChangedFile, is_generated, is_generated_text};
use wikismith_worktree::{CommitId, Difference, WorkTree};

use super::project::{Project, is_hidden};
use crate::links::paths;
use crate::workers::both;
use crate::{Error, ErrorKind, Hint, Result, limits};

const MOST_FILES: usize = 1_000;
const MOST_LINES: usize = 50_000;
const MOST_BYTES: u64 = 20 << 20;
const TOO_MANY_BYTES: &str = "files of more than 20 MiB together";
/// How much of a file is read to tell whether it is binary or generated.
const START_BYTES: u64 = 8_000;

/// Where a change starts.
#[derive(Debug, Clone, Copy)]
pub enum Since<'a> {
    Head,
    /// At its merge base with `HEAD`.
    Revision(&'a str),
    /// Before the commits that were made in this work tree since then.
    WorkFrom(Timestamp),
}

pub(crate) struct CodeChange<'a> {
    pub project: &'a Project<'a>,
    pub tree: &'a WorkTree,
    pub base: CommitId,
    /// Every file that differs, pages too, by its path. One that git does not track has no `lines`.
    pub differences: HashMap<String, Difference>,
    /// Whether the commit has the wiki's folder, so that a page which it lacks is new.
    pub has_wiki: bool,
    /// The files that count as changed, in order. They include those that are not read.
    pub touched: Vec<(String, ChangeKind)>,
    /// The text files among them that lie outside the wiki.
    pub files: Vec<ChangedFile>,
    /// How many outside it are binary, generated or lock files.
    pub passed_over: usize,
    pub untracked: HashSet<String>,
}

impl<'a> CodeChange<'a> {
    /// What differs, with no file read yet.
    pub fn list(project: &'a Project<'a>, since: Since<'_>) -> Result<Self> {
        let tree = project.tree.as_ref().ok_or_else(no_repository)?;
        let wiki = project
            .wiki_top
            .as_ref()
            .map(|top| project.in_tree(top))
            .filter(|top| !paths::is_above_top(top));
        let tracked = || -> Result<_> {
            let base = match since {
                Since::Head => tree.head(),
                Since::Revision(revision) => tree.merge_base(revision),
                Since::WorkFrom(time) => tree.before_commits_since(time),
            }?;
            let of_wiki = || -> Result<_> {
                let Some(top) = wiki.as_deref() else { return Ok((false, Vec::new())) };
                let is_covered =
                    paths::inside(&project.root_in_tree, top).is_some_and(|way| !is_hidden(way));
                let has_wiki = tree.ids_at(&[(&base, top)])?.iter().any(Option::is_some);
                Ok((
                    has_wiki,
                    if has_wiki && !is_covered {
                        tree.differences(&base, &[top])?
                    } else {
                        Vec::new()
                    },
                ))
            };
            let (files, of_wiki) =
                both(|| tree.visible_differences(&base, &project.root_in_tree), of_wiki);
            let (files, (has_wiki, pages)) = (files?, of_wiki?);
            Ok(([files, pages].concat(), has_wiki, base))
        };
        let (tracked, untracked) = both(tracked, || tree.untracked(&project.root_in_tree));
        let ((tracked, has_wiki, base), mut untracked) = (tracked?, untracked?);
        // A folder in that list is another repository.
        untracked.retain(|path| !path.ends_with('/'));
        let mut differences: HashMap<String, Difference> =
            tracked.into_iter().map(|file| (project.path_from_tree(&file.path), file)).collect();
        for path in &untracked {
            let new = Difference { path: path.clone(), old: None, exists: true, lines: None };
            // A file that has only left git's index is still there.
            differences.entry(project.path_from_tree(path)).or_insert(new).exists = true;
        }
        let untracked = untracked.iter().map(|path| project.path_from_tree(path)).collect();
        let (touched, files) = Default::default();
        Ok(Self {
            project,
            tree,
            base,
            differences,
            has_wiki,
            touched,
            files,
            passed_over: 0,
            untracked,
        })
    }

    /// Reads the files that are no pages, and that one of `patterns` names if there are any.
    pub fn read(
        &mut self,
        patterns: &[String],
        takes_globs: bool,
        is_page: impl Fn(&str) -> bool,
    ) -> Result<()> {
        let is_named = self.matcher(patterns, takes_globs)?;
        let is_wanted =
            |path: &String| self.project.shows(path) && is_named(path) && !is_page(path);
        let mut wanted: Vec<(&String, &Difference)> =
            self.differences.iter().filter(|(path, _)| is_wanted(path)).collect();
        wanted.sort_unstable_by_key(|(path, _)| *path);
        wanted.retain(|(path, _)| !self.project.is_linked(path));
        let in_tree: Vec<&str> = wanted.iter().map(|(_, file)| &*file.path).collect();
        let (ignored, marked) =
            both(|| self.tree.ignored(&in_tree), || self.tree.marked_generated(&in_tree));
        let (ignored, marked) = (ignored?, marked?);
        wanted.retain(|(_, file)| !ignored.contains_key(&file.path));
        let touched = wanted.iter().map(|(path, file)| ((*path).clone(), kind(file))).collect();
        wanted.retain(|(path, _)| !self.is_in_wiki(path));
        let outside = wanted.len();
        wanted.retain(|(path, file)| {
            // Git takes any huge file for a binary one.
            let is_huge =
                || self.project.metadata(path).is_some_and(|found| found.len() > MOST_BYTES);
            let is_binary = file.lines.is_none() && !self.untracked.contains(*path) && !is_huge();
            !is_binary && !is_generated(path) && !marked.contains(&file.path)
        });
        let is_written = |path: &str| {
            self.project.read(path, START_BYTES).is_none_or(|start| !is_generated_text(&start))
        };
        // One file beyond the limit is enough to refuse the change.
        let wanted: Vec<_> =
            wanted.into_iter().filter(|(path, _)| is_written(path)).take(MOST_FILES + 1).collect();
        let files = self.texts(&wanted)?;
        (self.touched, self.passed_over) = (touched, outside - files.len());
        self.files = files;
        self.files.retain(|file| file.old != file.new);
        Ok(())
    }

    fn texts(&self, wanted: &[(&String, &Difference)]) -> Result<Vec<ChangedFile>> {
        let bytes: u64 =
            wanted.iter().filter_map(|(path, _)| Some(self.project.metadata(path)?.len())).sum();
        // A deleted file may yet turn out to be generated.
        let lines = wanted.iter().filter_map(|(_, file)| file.lines.filter(|_| file.exists)).sum();
        check_size(wanted.len(), lines, bytes)?;
        let blobs: Vec<&str> = wanted.iter().filter_map(|(_, file)| file.old.as_deref()).collect();
        let blobs: Option<Vec<_>> = self.tree.blobs(&blobs, MOST_BYTES)?.into_iter().collect();
        let mut blobs = blobs.ok_or_else(|| too_large(TOO_MANY_BYTES))?.into_iter();
        let (mut files, mut lines) = (Vec::new(), 0);
        for (path, file) in wanted {
            let old = file
                .old
                .as_ref()
                .and_then(|_| Some(String::from_utf8_lossy(&blobs.next()?).into_owned()));
            let new = file.exists.then(|| self.project.read(path, MOST_BYTES)).flatten();
            if new.is_some() || !file.exists && !old.as_deref().is_some_and(is_generated_text) {
                lines +=
                    file.lines.unwrap_or_else(|| new.iter().flat_map(|text| text.lines()).count());
                check_size(0, lines, 0)?;
                files.push(ChangedFile { path: (*path).clone(), old, new });
            }
        }
        Ok(files)
    }

    fn matcher(
        &self,
        patterns: &[String],
        takes_globs: bool,
    ) -> Result<impl Fn(&str) -> bool + use<>> {
        let (mut globs, mut places) = (GlobSetBuilder::new(), Vec::new());
        for pattern in patterns {
            limits::check_chars("path", pattern, limits::QUERY_CHARS)?;
            let path = self.project.own_path(pattern).ok_or_else(|| {
                Error::invalid(
                    format!("{pattern:?} is outside the project"),
                    "Name files or folders in it.",
                )
            })?;
            // A name such as `[id.ts` is no pattern, and still a file's.
            if let Some(glob) = Glob::new(&path).ok().filter(|_| takes_globs) {
                globs.add(glob);
            }
            places.push(path);
        }
        let globs = globs
            .build()
            .map_err(|cause| Error::invalid(cause.to_string(), "Give fewer or simpler paths."))?;
        Ok(move |path: &str| {
            places.is_empty()
                || globs.is_match(path)
                || places.iter().any(|place| paths::inside(place, path).is_some())
        })
    }

    /// Where the wiki's folder is the whole project, only its pages count as the wiki.
    pub fn is_in_wiki(&self, path: &str) -> bool {
        self.project
            .wiki_top
            .as_deref()
            .is_some_and(|top| !top.is_empty() && paths::inside(top, path).is_some())
    }
}

fn kind(file: &Difference) -> ChangeKind {
    match (&file.old, file.exists) {
        (None, _) => ChangeKind::Added,
        (Some(_), true) => ChangeKind::Changed,
        (Some(_), false) => ChangeKind::Removed,
    }
}

pub(crate) fn no_repository() -> Error {
    let hint = "Run this in a git work tree, or name one with --root.";
    Error::new(
        ErrorKind::Unsupported,
        "The project is not in a git repository, so its change cannot be told",
        hint,
    )
}

fn check_size(files: usize, lines: usize, bytes: u64) -> Result<()> {
    match () {
        () if files > MOST_FILES => Err(too_large("more than 1,000 files")),
        () if lines > MOST_LINES => Err(too_large("more than 50,000 lines")),
        () if bytes > MOST_BYTES => Err(too_large(TOO_MANY_BYTES)),
        () => Ok(()),
    }
}

fn too_large(excess: &str) -> Error {
    let hint = "Name a later {since} or fewer {paths}, or have git ignore what is no source.";
    let message = format!("The change has {excess}, which is too much to compare");
    Error::new(ErrorKind::TooLarge, message, Hint::Naming(hint))
}
