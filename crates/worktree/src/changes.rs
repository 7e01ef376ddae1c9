//! The files of the work tree, and how they differ from a commit.

use std::collections::{HashMap, HashSet};

use crate::error::Result;
use crate::git::{WorkTree, fields, pathspecs};
use crate::raw::Entry;
use crate::revisions::CommitId;

/// A plain file that git tracks, or did, and that is not as it was in a commit.
#[derive(Debug, Clone)]
pub struct Difference {
    pub path: String,
    /// Its blob in that commit.
    pub old: Option<String>,
    pub exists: bool,
    /// How many lines were added or removed. `None` for a binary file.
    pub lines: Option<usize>,
}

impl WorkTree {
    /// Those at or below these paths. A rename is a file that is gone and one that is new.
    pub fn differences(&self, commit: &CommitId, paths: &[&str]) -> Result<Vec<Difference>> {
        self.differences_in(commit, pathspecs(paths))
    }

    /// The same for a folder, without the hidden files and folders in it.
    pub fn visible_differences(&self, commit: &CommitId, folder: &str) -> Result<Vec<Difference>> {
        let escape = |letter| ["*?[\\".contains(letter).then_some('\\'), Some(letter)];
        let start: String = folder
            .chars()
            .flat_map(escape)
            .flatten()
            .chain((!folder.is_empty()).then_some('/'))
            .collect();
        let hidden = ["**/.*", "**/.*/**"].map(|glob| format!(":(top,exclude,glob){start}{glob}"));
        self.differences_in(commit, pathspecs(&[folder]).into_iter().chain(hidden).collect())
    }

    fn differences_in(&self, commit: &CommitId, pathspecs: Vec<String>) -> Result<Vec<Difference>> {
        let flags = [
            "--raw",
            "--numstat",
            "-z",
            "--no-renames",
            "--no-ext-diff",
            "--no-textconv",
            "--ignore-submodules=all",
        ];
        let mut command = self.command_without_filters(&["diff-index"])?;
        command.args(flags).args([commit.as_str(), "--"]).args(pathspecs);
        self.run(command, &[], |output| {
            let (mut fields, mut entries, mut differences) =
                (fields(output), HashMap::new(), Vec::new());
            while let Some(field) = fields.next().transpose()? {
                if let Some(entry) = Entry::read(&field, &mut fields)? {
                    entries.insert(entry.path.clone(), entry);
                } else if let [added, removed, path] = field.splitn(3, '\t').collect::<Vec<_>>()[..]
                    && let Some(Entry { old, new, path, .. }) = entries.remove(path)
                {
                    let lines = added
                        .parse::<usize>()
                        .ok()
                        .zip(removed.parse::<usize>().ok())
                        .map(|(a, b)| a + b);
                    // A file whose times or mode alone are new is listed too, with no line.
                    if old.is_some() != new.is_some() || old.is_some() && lines != Some(0) {
                        differences.push(Difference { path, old, exists: new.is_some(), lines });
                    }
                }
            }
            Ok(differences)
        })
    }

    /// What `HEAD` calls a file that has been renamed with `git mv` since.
    pub fn staged_old_path(&self, path: &str) -> Result<Option<String>> {
        let words = [
            "diff-index",
            "--cached",
            "--raw",
            "-z",
            "--find-renames",
            "--diff-filter=R",
            "HEAD",
            "--",
        ];
        let fields = self.fields(self.command_without_filters(&words)?, &[])?;
        Ok(fields.chunks_exact(3).find(|entry| entry[2] == path).map(|entry| entry[1].clone()))
    }

    /// The files in `folder` and below it that git neither tracks nor ignores.
    pub fn untracked(&self, folder: &str) -> Result<Vec<String>> {
        self.list(&["--others", "--exclude-standard"], folder)
    }

    /// The files in `folder` and below it that git tracks.
    pub fn tracked(&self, folder: &str) -> Result<Vec<String>> {
        self.list(&["--cached"], folder)
    }

    /// Those of them that a pattern ignores, as it may what was added by force.
    pub fn tracked_but_ignored(&self, folder: &str) -> Result<Vec<String>> {
        self.list(&["--cached", "--ignored", "--exclude-standard"], folder)
    }

    fn list(&self, flags: &[&str], folder: &str) -> Result<Vec<String>> {
        let mut command = self.command(&["ls-files", "-z"]);
        command.args(flags).arg("--").args(pathspecs(&[folder]));
        self.fields(command, &[])
    }

    /// Those of `paths` that a pattern ignores, whether or not git tracks them, each with the
    /// place of that pattern. No path may lead through a symbolic link.
    pub fn ignored(&self, paths: &[&str]) -> Result<HashMap<String, String>> {
        // These are pathspecs, so one that starts with `:` needs something before it.
        let paths: Vec<String> = paths.iter().map(|path| format!("./{path}")).collect();
        let fields = self.ask_about(&["check-ignore", "--no-index", "--verbose"], &paths)?;
        let ignored = fields.chunks_exact(4).filter(|answer| !answer[2].starts_with('!'));
        Ok(ignored.map(|answer| (answer[3].replacen("./", "", 1), answer[..3].join(":"))).collect())
    }

    /// Those of `paths` whose attributes say that they are generated, or another project's.
    pub fn marked_generated(&self, paths: &[&str]) -> Result<HashSet<String>> {
        let fields =
            self.ask_about(&["check-attr", "linguist-generated", "linguist-vendored"], paths)?;
        let marked = fields.chunks_exact(3).filter(|answer| ["set", "true"].contains(&&*answer[2]));
        Ok(marked.map(|answer| answer[0].clone()).collect())
    }

    fn ask_about(&self, words: &[&str], paths: &[impl AsRef<str>]) -> Result<Vec<String>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let input: String = paths.iter().flat_map(|path| [path.as_ref(), "\0"]).collect();
        self.fields(self.command(&[words, &["--stdin", "-z"]].concat()), input.as_bytes())
    }
}
