//! The commits that have changed files.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use jiff::Timestamp;

use crate::error::{Error, Result};
use crate::git::{WorkTree, fields, pathspecs};
use crate::raw::Entry;
use crate::revisions::{CommitId, date};

const LOG: [&str; 12] = [
    "log",
    "--raw",
    "-z",
    "--root",
    "--no-abbrev",
    "--no-show-signature",
    "--no-notes",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--encoding=UTF-8",
    "--format=%H %ct %P%x00%an%x00%s",
];
const COMMITS_AT_ONCE: usize = 200;

#[derive(Debug, Clone)]
pub struct Commit {
    pub id: CommitId,
    /// When it was committed.
    pub date: Timestamp,
    pub author: String,
    pub subject: String,
    /// In a shallow clone, the oldest commit seems to have none, and to have made all its files.
    pub has_parent: bool,
}

/// A commit, and what it left of one file.
#[derive(Debug, Clone)]
pub struct FileCommit {
    pub commit: Commit,
    pub path: String,
    /// `None` if it deleted the file, or made it a symbolic link.
    pub blob: Option<String>,
    pub renamed_from: Option<String>,
}

impl WorkTree {
    /// Gives `visit` the commits of one file, newest first and across renames, until it says to stop.
    pub fn follow(
        &self,
        start: &CommitId,
        path: &str,
        mut visit: impl FnMut(FileCommit) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut seen = HashSet::new();
        let mut follow = |renames: &str| {
            self.walk(&["--follow", renames, "-c", start.as_str()], &[path], |commit, entry| {
                // A copy starts with its original's text, but that one's past is not its own.
                let is_copy = entry.status == 'C';
                if seen.insert(commit.id.clone()) {
                    let renamed_from = entry.old_path.filter(|_| !is_copy);
                    visit(FileCommit {
                        commit: commit.clone(),
                        path: entry.path,
                        blob: entry.new,
                        renamed_from,
                    })?;
                }
                if is_copy { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })
        };
        // A partial clone lacks the texts that tell a rename with changes. An exact one needs none.
        match follow("--find-renames") {
            Err(cause @ Error::Failed(_)) => follow("--find-renames=100%").and(Err(cause)),
            followed => followed,
        }
    }

    /// The last commit that has changed each of these files. The walk ends once all are found.
    pub fn last_commits(
        &self,
        start: &CommitId,
        paths: &[&str],
    ) -> Result<HashMap<String, Commit>> {
        let (mut missing, mut found): (HashSet<&str>, _) =
            (paths.iter().copied().collect(), HashMap::new());
        if missing.is_empty() {
            return Ok(found);
        }
        // With `-c`, a merge lists the files that it has changed itself.
        self.walk(&["--no-renames", "-c", start.as_str()], paths, |commit, entry| {
            if missing.remove(&*entry.path) {
                found.insert(entry.path, commit.clone());
            }
            if missing.is_empty() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(found)
    }

    /// The files at or below these paths that a commit has changed since `time`, each with the
    /// latest date. A merge counts as the change, since that is when it came here.
    pub fn committed_since(
        &self,
        start: &CommitId,
        paths: &[&str],
        time: Timestamp,
    ) -> Result<HashMap<String, Timestamp>> {
        let (mut found, limit) = (HashMap::new(), format!("--max-age={}", time.as_second().max(0)));
        let flags = [
            "--no-renames",
            "--first-parent",
            "--diff-merges=first-parent",
            &limit,
            start.as_str(),
        ];
        self.walk(&flags, paths, |commit, entry| {
            found.entry(entry.path).or_insert(commit.date);
            ControlFlow::Continue(())
        })?;
        Ok(found)
    }

    /// The newest commit up to `start` that has changed one of these files, with that file.
    pub fn last_commit_of_any(
        &self,
        start: &CommitId,
        paths: &[&str],
    ) -> Result<Option<FileCommit>> {
        let mut found = None;
        self.walk(
            &["--no-renames", "-c", start.as_str()],
            paths,
            |commit, Entry { path, new, .. }| {
                found = paths.contains(&&*path).then(|| FileCommit {
                    commit: commit.clone(),
                    path,
                    blob: new,
                    renamed_from: None,
                });
                if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            },
        )?;
        Ok(found)
    }

    /// Gives `visit` each file that one of these commits has changed.
    pub fn files_of(
        &self,
        commits: &[&CommitId],
        mut visit: impl FnMut(&CommitId, &str),
    ) -> Result<()> {
        commits.chunks(COMMITS_AT_ONCE).try_for_each(|commits| {
            let ids = commits.iter().map(|id| id.as_str());
            self.walk(
                &Vec::from_iter(
                    ["--no-renames", "--no-walk", "--diff-merges=first-parent"]
                        .into_iter()
                        .chain(ids),
                ),
                &[],
                |commit, entry| {
                    visit(&commit.id, &entry.path);
                    ControlFlow::Continue(())
                },
            )
        })
    }

    fn walk(
        &self,
        flags: &[&str],
        paths: &[&str],
        mut visit: impl FnMut(&Commit, Entry) -> ControlFlow<()>,
    ) -> Result<()> {
        let mut command = self.command(&LOG);
        command.args(flags).arg("--").args(pathspecs(paths));
        self.run(command, &[], |output| {
            let (mut fields, mut commit) = (fields(output), None);
            while let Some(field) = fields.next().transpose()? {
                if let Some(entry) = Entry::read(&field, &mut fields)? {
                    if commit.as_ref().is_some_and(|commit| visit(commit, entry).is_break()) {
                        break;
                    }
                } else if let [id, seconds, parents @ ..] =
                    &field.split_whitespace().collect::<Vec<_>>()[..]
                {
                    let mut text = || fields.next().transpose().map(Option::unwrap_or_default);
                    let (id, has_parent) = (CommitId((*id).to_owned()), !parents.is_empty());
                    commit = Some(Commit {
                        id,
                        date: date(seconds),
                        author: text()?,
                        subject: text()?,
                        has_parent,
                    });
                }
            }
            Ok(())
        })
    }
}
