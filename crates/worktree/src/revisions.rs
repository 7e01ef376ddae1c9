//! From a caller's name for a commit to its id.

use std::fmt;

use jiff::Timestamp;

use crate::error::{Error, Result};
use crate::git::WorkTree;

/// An id in full, as git gave it. Only such a one is passed to a command that shows files.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct CommitId(pub(crate) String);

impl CommitId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for CommitId {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl WorkTree {
    fn answer(&self, words: &[&str]) -> Result<Option<String>> {
        let output = self.output(self.command(words), &[])?;
        Ok(String::from_utf8_lossy(&output).lines().next().map(str::to_owned))
    }

    pub fn head(&self) -> Result<CommitId> {
        self.answer(&["rev-parse", "--verify", "--quiet", "HEAD"])?
            .map(CommitId)
            .ok_or(Error::NoCommit)
    }

    /// The commit that a branch, a tag, an id or a name such as `HEAD~2` means.
    pub fn commit(&self, revision: &str) -> Result<CommitId> {
        // The forms with `:` and `{/` would search the commits' messages and files.
        let is_plain = !revision.starts_with(['-', '^'])
            && !revision.contains(|letter: char| letter == ':' || letter.is_control())
            && !["{/", ".."].iter().any(|form| revision.contains(form));
        let words = [
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ];
        match is_plain.then(|| self.answer(&words)) {
            Some(Ok(Some(id))) => Ok(CommitId(id)),
            None | Some(Ok(None) | Err(Error::Failed(_))) => {
                self.head().and_then(|_| Err(Error::BadRevision(revision.to_owned())))
            }
            Some(Err(error)) => Err(error),
        }
    }

    /// The last commit that `revision` and `HEAD` have in common.
    pub fn merge_base(&self, revision: &str) -> Result<CommitId> {
        let base = self.answer(&["merge-base", self.commit(revision)?.as_str(), "HEAD"])?;
        base.map(CommitId).ok_or_else(|| Error::NoMergeBase(revision.to_owned()))
    }

    pub fn date_of(&self, commit: &CommitId) -> Result<Timestamp> {
        let line =
            self.answer(&["rev-list", "--max-count=1", "--timestamp", commit.as_str(), "--"])?;
        Ok(date(line.as_deref().and_then(|line| line.split(' ').next()).unwrap_or_default()))
    }

    pub fn is_shallow(&self) -> Result<bool> {
        Ok(self.answer(&["rev-parse", "--is-shallow-repository"])?.as_deref() == Some("true"))
    }

    /// What `HEAD` was before the commits that were made here since `time`. A checkout, a pull or
    /// a reset brings in others' work, so the search stops there.
    pub fn before_commits_since(&self, time: Timestamp) -> Result<CommitId> {
        let words = [
            "log",
            "--walk-reflogs",
            "--max-count=100",
            "--no-show-signature",
            "--date=unix",
            "-z",
            "--format=%H %gd %gs",
            "HEAD",
            "--",
        ];
        let head = self.head()?;
        let entries = self.fields(self.command(&words), &[])?;
        let earlier = entries.iter().find_map(|entry| {
            let (id, rest) = entry.split_once(' ')?;
            let (when, what) = rest.split_once('{')?.1.split_once("} ")?;
            let is_new = date(when) > time;
            let is_commit =
                ["commit:", "commit (amend):"].iter().any(|kind| what.starts_with(kind));
            (!is_new || !is_commit).then(|| CommitId(id.to_owned()))
        });
        Ok(earlier.unwrap_or(head))
    }
}

/// Git itself shows a date that it cannot read as 1970.
pub(crate) fn date(seconds: &str) -> Timestamp {
    seconds
        .parse()
        .ok()
        .and_then(|seconds| Timestamp::from_second(seconds).ok())
        .unwrap_or_default()
}
