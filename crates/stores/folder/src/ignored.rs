//! The files of a folder that are no pages because git, or the wiki's settings, ignore them.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::SystemTime;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use parking_lot::Mutex;
use wikismith_wiki::{Stamp, paths};

use crate::stamp::{settled_stamp, stamp};

/// A pattern that is not in the syntax of `.gitignore`.
pub type BadPattern = ignore::Error;

pub(crate) struct Ignored {
    top: PathBuf,
    /// The patterns of the wiki's settings.
    own: Gitignore,
    /// The top of the work tree. `None` outside git, and where git ignores the whole wiki.
    repository: Option<PathBuf>,
    /// The user's and the repository's patterns that stand in no `.gitignore`, weakest first.
    excludes: Vec<Arc<Gitignore>>,
    rules: Mutex<HashMap<PathBuf, (Stamp, Arc<Gitignore>)>>,
    /// The files that git tracks although a pattern matches them. Few folders need this list.
    tracked: Mutex<Option<Arc<BTreeSet<String>>>>,
}

/// The patterns that hold in one folder, weakest first.
pub(crate) struct InFolder<'a> {
    ignored: &'a Ignored,
    rules: Vec<Arc<Gitignore>>,
}

/// Git skips a line that it cannot read, and a file that is not there.
fn read_rules(folder: &Path, file: &Path) -> Arc<Gitignore> {
    let mut builder = GitignoreBuilder::new(folder);
    if let Some(cause) = builder.add(file) {
        tracing::debug!("some patterns of {} are left out: {cause}", file.display());
    }
    Arc::new(builder.build().unwrap_or_else(|_| Gitignore::empty()))
}

/// Whether git ignores the file at `path` below `top`. It ignores none in a `top` that it ignores whole.
pub fn is_ignored_by_git(top: &Path, path: &str) -> bool {
    Ignored::new(top, &[]).is_ok_and(|ignored| ignored.has(path))
}

impl Ignored {
    pub fn new(top: &Path, patterns: &[String]) -> Result<Self, BadPattern> {
        let mut own = GitignoreBuilder::new(top);
        for pattern in patterns {
            own.add_line(None, pattern)?;
        }
        let repository = top.ancestors().find(|folder| folder.join(".git").exists());
        let excludes = repository.map(|root| {
            let global = Arc::new(GitignoreBuilder::new(root).build_global().0);
            vec![global, read_rules(root, &root.join(".git/info/exclude"))]
        });
        let mut ignored = Self {
            top: top.to_owned(),
            own: own.build()?,
            repository: repository.map(Path::to_owned),
            excludes: excludes.unwrap_or_default(),
            rules: Mutex::default(),
            tracked: Mutex::default(),
        };
        if ignored.in_folder("").git_matches(top, true) {
            ignored.repository = None;
        }
        Ok(ignored)
    }

    /// Called before the folder is listed anew.
    pub fn forget_tracked(&self) {
        *self.tracked.lock() = None;
    }

    pub fn has(&self, path: &str) -> bool {
        self.in_folder(paths::folder(path)).has(path, false)
    }

    pub fn in_folder(&self, folder: &str) -> InFolder<'_> {
        let mut rules = Vec::new();
        if let Some(root) = &self.repository {
            let path = self.top.join(folder);
            let folders = path.ancestors().take_while(|folder| folder.starts_with(root));
            rules.extend(folders.filter_map(|folder| self.rules_of(folder)));
            rules.extend(self.excludes.iter().rev().cloned());
            rules.retain(|rules| !rules.is_empty());
            rules.reverse();
        }
        InFolder { ignored: self, rules }
    }

    fn rules_of(&self, folder: &Path) -> Option<Arc<Gitignore>> {
        let (file, started) = (folder.join(".gitignore"), SystemTime::now());
        let state = file.metadata().ok()?;
        let mut known = self.rules.lock();
        if let Some((_, rules)) = known.get(folder).filter(|(known, _)| *known == stamp(&state)) {
            return Some(Arc::clone(rules));
        }
        let rules = read_rules(folder, &file);
        known.insert(folder.to_owned(), (settled_stamp(&state, started), Arc::clone(&rules)));
        Some(rules)
    }

    /// Where git is not installed, or refuses the repository, the patterns alone decide.
    fn tracked(&self) -> Arc<BTreeSet<String>> {
        let list = || {
            let listed = Command::new("git")
                .args([
                    "-c",
                    "core.fsmonitor=false",
                    "ls-files",
                    "-z",
                    "--cached",
                    "--ignored",
                    "--exclude-standard",
                ])
                .current_dir(&self.top)
                .stdin(Stdio::null())
                .output();
            let listed = listed.map(|output| output.stdout).unwrap_or_default();
            let paths = String::from_utf8_lossy(&listed);
            Arc::new(paths.split_terminator('\0').map(str::to_owned).collect())
        };
        Arc::clone(self.tracked.lock().get_or_insert_with(list))
    }
}

impl InFolder<'_> {
    /// `path` starts at the wiki's top, and names something in this folder.
    pub fn has(&self, path: &str, is_folder: bool) -> bool {
        let Ignored { top, own, .. } = self.ignored;
        if own.matched_path_or_any_parents(path, is_folder).is_ignore() {
            return true;
        } else if self.rules.is_empty() || !self.git_matches(&top.join(path), is_folder) {
            return false;
        }
        let (tracked, inside) = (self.ignored.tracked(), format!("{path}/"));
        let first_inside = tracked.range(inside.clone()..).next();
        !tracked.contains(path) && !first_inside.is_some_and(|file| file.starts_with(&inside))
    }

    /// Nothing in an ignored folder can be taken back in. Otherwise the strongest pattern decides.
    fn git_matches(&self, path: &Path, is_folder: bool) -> bool {
        let Some(root) = &self.ignored.repository else { return false };
        let below_root = path.ancestors().take_while(|above| above != root);
        below_root.enumerate().any(|(up, path)| {
            let above = self
                .rules
                .iter()
                .rev()
                .filter(|rules| path != rules.path() && path.starts_with(rules.path()));
            let mut verdicts = above.map(|rules| rules.matched(path, is_folder || up > 0));
            verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
        })
    }
}
