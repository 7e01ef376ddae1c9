//! A project's files on disk, as the flavours read them.

use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::SystemTime;

use grep_regex::RegexMatcherBuilder;
use grep_searcher::sinks::Lossy;
use grep_searcher::{BinaryDetection, SearcherBuilder};
use parking_lot::Mutex;
use wikismith_flavours::{Docs, Entry, ProjectFiles};
use wikismith_folder::{IgnoredByGit, project_files, settled_stamp};
use wikismith_wiki::paths::with_slashes;
use wikismith_wiki::{
    Error, ErrorKind, Found, FoundLine, LineTest, PathTest, Result, Stamp, limits,
};

const FILES_FOR_A_THREAD: usize = 100;
/// How many folders deep documents are looked for.
const DEEPEST_IN_GIT: usize = 12;
const DEEPEST: usize = 4;

/// No link is followed out of the project.
pub struct OnDisk {
    root: PathBuf,
    ignored: OnceLock<IgnoredByGit>,
}

impl OnDisk {
    /// `root` must be canonical.
    pub fn new(root: PathBuf) -> Self {
        Self { root, ignored: OnceLock::new() }
    }

    fn real(&self, path: &str) -> Option<PathBuf> {
        // Most of the files that a flavour asks for are missing, and one look shows that.
        let file = self.root.join(path);
        let is_link = file.symlink_metadata().ok()?.is_symlink();
        let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != self.root);
        let is_direct =
            Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        if path.is_empty() || is_direct && !is_link && !folders.any(Path::is_symlink) {
            return Some(file);
        }
        file.canonicalize().ok().filter(|real| real.starts_with(&self.root))
    }
}

impl ProjectFiles for OnDisk {
    fn read(&self, path: &str) -> Option<String> {
        let is_text = |file: &PathBuf| {
            file.metadata().is_ok_and(|found| found.is_file() && found.len() <= limits::PAGE_BYTES)
        };
        std::fs::read_to_string(self.real(path).filter(is_text)?).ok()
    }

    /// No link lies on their way, so these paths need no check.
    fn read_all(
        &self,
        paths: &[String],
        is_wanted: &dyn Fn(usize, &str) -> bool,
    ) -> Vec<(usize, String)> {
        let mut text = String::new();
        let read = |(at, path): (usize, &String)| {
            text.clear();
            let mut file = File::open(self.root.join(path)).ok()?.take(limits::PAGE_BYTES + 1);
            let is_whole = file.read_to_string(&mut text).ok()? as u64 <= limits::PAGE_BYTES;
            (is_whole && is_wanted(at, &text)).then(|| (at, text.clone()))
        };
        paths.iter().enumerate().filter_map(read).collect()
    }

    fn behind_link(&self, path: &str) -> String {
        let real = self.root.join(path).is_symlink().then(|| self.real(path)).flatten();
        let below = real.and_then(|real| real.strip_prefix(&self.root).map(with_slashes).ok());
        below.unwrap_or_else(|| path.to_owned())
    }

    fn entries(&self, folder: &str, most: usize) -> Vec<Entry> {
        let entries = self
            .real(folder)
            .and_then(|folder| folder.read_dir().ok())
            .into_iter()
            .flatten()
            .flatten();
        let named = entries.filter_map(|entry| {
            let (is_folder, is_file) =
                entry.file_type().map_or((false, false), |kind| (kind.is_dir(), kind.is_file()));
            Some(Entry { name: entry.file_name().into_string().ok()?, is_folder, is_file })
        });
        named.take(most).collect()
    }

    fn exists(&self, path: &str) -> bool {
        self.real(path).is_some()
    }

    fn stamp(&self, path: &str) -> Option<Stamp> {
        let started = SystemTime::now();
        self.root.join(path).metadata().ok().map(|found| settled_stamp(&found, started))
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.ignored.get_or_init(|| IgnoredByGit::new(&self.root)).has(path)
    }

    fn walk(&self, is_wanted: PathTest<'_>) -> Vec<String> {
        project_files(&self.root, is_wanted)
    }

    fn search(&self, paths: &[String], words: &[String], test: LineTest<'_>) -> Result<Found> {
        let matcher = RegexMatcherBuilder::new()
            .fixed_strings(true)
            .line_terminator(Some(b'\n'))
            .build_many(words)
            .map_err(|cause| {
                let message = format!("The project cannot be searched for the old paths: {cause}");
                Error::new(ErrorKind::TooLarge, message, "Move fewer pages at a time.")
            })?;
        let (next, found) = (AtomicUsize::new(0), Mutex::new(Found::default()));
        let work = || {
            let mut searcher =
                SearcherBuilder::new().binary_detection(BinaryDetection::quit(0)).build();
            let matcher = matcher.clone();
            while let Some(path) = paths.get(next.fetch_add(1, Ordering::Relaxed)) {
                let sink = Lossy(|number, line: &str| {
                    if test(path, line) {
                        let (path, text) = (path.clone(), line.trim_end().to_owned());
                        found.lock().lines.push(FoundLine { path, number: number as usize, text });
                    }
                    Ok(true)
                });
                if searcher.search_path(&matcher, self.root.join(path), sink).is_err() {
                    found.lock().unsearched += 1;
                }
            }
        };
        let helpers = std::thread::available_parallelism()
            .map_or(1, usize::from)
            .min(paths.len() / FILES_FOR_A_THREAD);
        std::thread::scope(|threads| {
            (1..helpers).for_each(|_| drop(threads.spawn(work)));
            work();
        });
        Ok(found.into_inner())
    }
}

/// The documents of the project at `root`, best first.
pub fn find_docs(root: &Path) -> Vec<Docs> {
    // Outside git, the root may be as wide as a home folder.
    let depth = if root.join(".git").exists() { DEEPEST_IN_GIT } else { DEEPEST };
    wikismith_flavours::find_docs(Arc::new(OnDisk::new(root.to_owned())), depth)
}
