//! The files of a folder that are no pages because git, or the wiki's settings, ignore them.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::time::SystemTime;

use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};
use parking_lot::Mutex;
use wikismith_wiki::{Stamp, paths};

use crate::stamp::{settled_stamp, stamp};

/// A pattern that is not in the syntax of `.gitignore`.
pub type BadPattern = ignore::Error;

pub(crate) struct Ignored {
    top: PathBuf,
    /// The patterns of the wiki's settings.
    own: Gitignore,
    around: Mutex<Arc<Around>>,
    rules: Mutex<HashMap<PathBuf, (Stamp, Arc<Gitignore>)>>,
    /// Few folders need this list.
    tracked: Mutex<Option<Tracked>>,
}

/// The files that git tracks although a pattern matches them.
struct Tracked {
    files: Arc<BTreeSet<String>>,
    /// The stamp of git's index.
    index: Option<Stamp>,
}

/// What git says from outside the wiki's folder, where no watcher sees it change.
#[derive(Default)]
struct Around {
    /// The top of the work tree. `None` outside git, and where git ignores the whole wiki.
    repository: Option<PathBuf>,
    /// The user's and the repository's patterns that stand in no `.gitignore`, weakest first.
    excludes: Vec<Arc<Gitignore>>,
    /// The files that this was read from, each with its stamp unless it was missing.
    sources: Vec<(PathBuf, Option<Stamp>)>,
}

/// The patterns that hold in one folder, weakest first.
pub(crate) struct InFolder<'a> {
    ignored: &'a Ignored,
    around: Arc<Around>,
    rules: Vec<Arc<Gitignore>>,
}

/// Who ignores a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum By {
    Git,
    Settings,
}

fn stamp_now(file: &Path) -> Option<Stamp> {
    file.metadata().ok().map(|found| stamp(&found))
}

fn stamp_to_keep(file: &Path) -> Option<Stamp> {
    let started = SystemTime::now();
    file.metadata().ok().map(|found| settled_stamp(&found, started))
}

/// What `git ls-files` lists in `folder`. Nothing where git is not installed, or refuses.
fn git_lists(folder: &Path, arguments: &[&OsStr]) -> String {
    let listed = Command::new("git")
        .args(["--literal-pathspecs", "-c", "core.fsmonitor=", "ls-files", "-z", "--cached"])
        .args(arguments)
        .current_dir(folder)
        .stdin(Stdio::null())
        .output();
    String::from_utf8_lossy(&listed.map(|output| output.stdout).unwrap_or_default()).into_owned()
}

pub(crate) fn is_tracked(file: &Path) -> bool {
    let (Some(folder), Some(name)) = (file.parent(), file.file_name()) else { return false };
    !git_lists(folder, &["--".as_ref(), name]).is_empty()
}

/// Git skips a line that it cannot read, and a file that is not there.
pub(crate) fn read_rules(folder: &Path, file: &Path) -> Arc<Gitignore> {
    let mut builder = GitignoreBuilder::new(folder);
    if let Some(cause) = builder.add(file) {
        tracing::debug!("some patterns of {} are left out: {cause}", file.display());
    }
    Arc::new(builder.build().unwrap_or_else(|_| Gitignore::empty()))
}

/// Starts the shared threads, and has one do the slow part of the first look at git's settings.
/// The caller can read a site's settings meanwhile.
pub fn warm_up() {
    rayon::spawn(|| drop(gitconfig_excludes_path()));
}

/// Whether git ignores the file at `path` below `top`. It ignores none in a `top` that it ignores whole.
pub fn is_ignored_by_git(top: &Path, path: &str) -> bool {
    IgnoredByGit::new(top).0.has(path)
}

/// The same, for many questions about one folder.
pub struct IgnoredByGit(Ignored);

impl IgnoredByGit {
    pub fn new(top: &Path) -> Self {
        Self(Ignored::with(top, Gitignore::empty()))
    }

    pub fn has(&self, path: &str) -> bool {
        if self.0.refresh() {
            self.0.forget_tracked();
        }
        self.0.has(path)
    }
}

impl Ignored {
    pub fn new(top: &Path, patterns: &[String]) -> Result<Self, BadPattern> {
        let mut own = GitignoreBuilder::new(top);
        for pattern in patterns {
            own.add_line(None, pattern)?;
        }
        Ok(Self::with(top, own.build()?))
    }

    fn with(top: &Path, own: Gitignore) -> Self {
        let ignored = Self {
            top: top.to_owned(),
            own,
            around: Mutex::default(),
            rules: Mutex::default(),
            tracked: Mutex::default(),
        };
        ignored.read_around();
        ignored
    }

    fn work_tree(&self) -> Option<&Path> {
        self.top.ancestors().find(|folder| folder.join(".git").exists())
    }

    fn read_around(&self) {
        let Some(root) = self.work_tree() else {
            *self.around.lock() = Arc::default();
            return;
        };
        let excludes =
            gitconfig_excludes_path().into_iter().chain([root.join(".git/info/exclude")]);
        let above = self.top.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
        let files = excludes.clone().chain(above.map(|folder| folder.join(".gitignore")));
        let around = |repository| {
            Arc::new(Around {
                repository,
                sources: files.clone().map(|file| (file.clone(), stamp_to_keep(&file))).collect(),
                excludes: excludes.clone().map(|file| read_rules(root, &file)).collect(),
            })
        };
        let usual = around(Some(root.to_owned()));
        let is_ignored_whole = self.under(Arc::clone(&usual), "").git_matches(&self.top, true);
        *self.around.lock() = if is_ignored_whole { around(None) } else { usual };
    }

    /// Takes in what has changed outside the wiki's folder. Returns whether anything has.
    pub fn refresh(&self) -> bool {
        let around = Arc::clone(&self.around.lock());
        let has_new_rules = around.sources.iter().any(|(file, known)| stamp_now(file) != *known);
        if has_new_rules {
            self.read_around();
        }
        let index = self.tracked.lock().as_ref().map(|tracked| tracked.index);
        has_new_rules
            || index.is_some_and(|known| self.index().and_then(|file| stamp_now(&file)) != known)
    }

    fn index(&self) -> Option<PathBuf> {
        Some(self.around.lock().repository.as_ref()?.join(".git/index"))
    }

    /// Called before the folder is listed anew.
    pub fn forget_tracked(&self) {
        *self.tracked.lock() = None;
    }

    pub fn has(&self, path: &str) -> bool {
        self.in_folder(paths::folder(path)).has(path, false)
    }

    /// Whether what is ignored at `path` would no longer be at `new_path`, which may be the same.
    /// `leaves` tells the folders whose `.gitignore` moves. Those go along with a file that moves.
    pub fn would_show(
        &self,
        path: &str,
        is_folder: bool,
        new_path: &str,
        leaves: &dyn Fn(&str) -> bool,
    ) -> bool {
        let [now, mut carried, mut then] =
            [path, path, new_path].map(|path| self.in_folder(paths::folder(path)));
        let is_leaving = |rules: &Arc<Gitignore>| {
            let folder = rules.path().strip_prefix(&self.top).ok().and_then(Path::to_str);
            folder.is_some_and(|folder| leaves(&folder.replace(std::path::MAIN_SEPARATOR, "/")))
        };
        carried.rules.retain(|rules| path != new_path && is_leaving(rules));
        then.rules.retain(|rules| !is_leaving(rules));
        let stays_ignored = |by| {
            then.is_by(by, new_path, is_folder)
                || by == By::Git && carried.is_by(by, path, is_folder)
        };
        [By::Git, By::Settings]
            .into_iter()
            .any(|by| now.is_by(by, path, is_folder) && !stays_ignored(by))
    }

    pub fn in_folder(&self, folder: &str) -> InFolder<'_> {
        let around = Arc::clone(&self.around.lock());
        self.under(around, folder)
    }

    fn under(&self, around: Arc<Around>, folder: &str) -> InFolder<'_> {
        let mut rules = Vec::new();
        if let Some(root) = &around.repository {
            let path = self.top.join(folder);
            let folders = path.ancestors().take_while(|folder| folder.starts_with(root));
            rules.extend(folders.filter_map(|folder| self.rules_of(folder)));
            rules.extend(around.excludes.iter().rev().cloned());
            rules.retain(|rules| !rules.is_empty());
            rules.reverse();
        }
        InFolder { ignored: self, around, rules }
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
        let index = self.index();
        let list = || {
            let index = index.and_then(|file| stamp_to_keep(&file));
            let listed = git_lists(&self.top, &["--ignored", "--exclude-standard"].map(OsStr::new));
            Tracked {
                files: Arc::new(listed.split_terminator('\0').map(str::to_owned).collect()),
                index,
            }
        };
        Arc::clone(&self.tracked.lock().get_or_insert_with(list).files)
    }
}

impl InFolder<'_> {
    /// `path` starts at the wiki's top, and names something in this folder.
    pub fn has(&self, path: &str, is_folder: bool) -> bool {
        self.is_by(By::Settings, path, is_folder) || self.is_by(By::Git, path, is_folder)
    }

    fn is_by(&self, by: By, path: &str, is_folder: bool) -> bool {
        let Ignored { top, own, .. } = self.ignored;
        if by == By::Settings {
            return own.matched_path_or_any_parents(path, is_folder).is_ignore();
        } else if self.rules.is_empty() || !self.git_matches(&top.join(path), is_folder) {
            return false;
        }
        let (tracked, inside) = (self.ignored.tracked(), format!("{path}/"));
        let first_inside = tracked.range(inside.clone()..).next();
        !tracked.contains(path) && !first_inside.is_some_and(|file| file.starts_with(&inside))
    }

    /// Nothing in an ignored folder can be taken back in. Otherwise the strongest pattern decides.
    fn git_matches(&self, path: &Path, is_folder: bool) -> bool {
        let Some(root) = &self.around.repository else { return false };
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
