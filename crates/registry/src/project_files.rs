//! A project's files on disk, as the flavours read them.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use grep_regex::RegexMatcherBuilder;
use grep_searcher::sinks::Lossy;
use grep_searcher::{BinaryDetection, SearcherBuilder};
use ignore::WalkBuilder;
use parking_lot::Mutex;
use wikismith_flavours::{Entry, ProjectFiles};
use wikismith_folder::{is_ignored_by_git, settled_stamp};
use wikismith_wiki::{Error, ErrorKind, Found, FoundLine, LineTest, Result, Stamp, limits};

use crate::kind::with_slashes;

const FILES_FOR_A_THREAD: usize = 100;

/// Holds the project's canonical root. No link is followed out of it.
pub struct OnDisk(pub PathBuf);

impl OnDisk {
    fn real(&self, path: &str) -> Option<PathBuf> {
        // Most of the files that a flavour asks for are missing, and one look shows that.
        let file = Some(self.0.join(path)).filter(|file| file.exists())?;
        file.canonicalize().ok().filter(|real| real.starts_with(&self.0))
    }
}

impl ProjectFiles for OnDisk {
    fn read(&self, path: &str) -> Option<String> {
        let is_text = |file: &PathBuf| {
            file.metadata().is_ok_and(|found| found.is_file() && found.len() <= limits::PAGE_BYTES)
        };
        std::fs::read_to_string(self.real(path).filter(is_text)?).ok()
    }

    fn entries(&self, folder: &str, most: usize) -> Vec<Entry> {
        let entries = self
            .real(folder)
            .and_then(|folder| folder.read_dir().ok())
            .into_iter()
            .flatten()
            .flatten();
        let named = entries.filter_map(|entry| {
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            Some(Entry { name: entry.file_name().into_string().ok()?, is_folder })
        });
        named.take(most).collect()
    }

    fn exists(&self, path: &str) -> bool {
        self.real(path).is_some()
    }

    fn stamp(&self, path: &str) -> Option<Stamp> {
        let started = SystemTime::now();
        self.0.join(path).metadata().ok().map(|found| settled_stamp(&found, started))
    }

    fn is_ignored(&self, path: &str) -> bool {
        is_ignored_by_git(&self.0, path)
    }

    fn walk(&self, is_wanted: Box<dyn Fn(&str) -> bool + Send + Sync>) -> Vec<String> {
        let root = self.0.clone();
        let below = move |entry: &ignore::DirEntry| {
            entry.path().strip_prefix(&root).map(with_slashes).unwrap_or_default()
        };
        let path_of = below.clone();
        let is_own = move |entry: &ignore::DirEntry| {
            let is_folder = entry.file_type().is_some_and(|kind| kind.is_dir());
            is_wanted(&below(entry)) && !(is_folder && entry.path().join(".git").exists())
        };
        let mut walk = WalkBuilder::new(&self.0);
        walk.hidden(false).ignore(false).parents(false).require_git(false).filter_entry(is_own);
        // A folder that cannot be read holds nothing that this user could repair.
        let files = walk
            .build()
            .flatten()
            .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        let mut paths: Vec<String> = files.map(|entry| path_of(&entry)).collect();
        paths.sort_unstable();
        paths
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
                if searcher.search_path(&matcher, self.0.join(path), sink).is_err() {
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

/// The folders that hold the documents of the project at `root`, best first, from that root.
pub fn find_docs(root: &std::path::Path) -> Vec<String> {
    wikismith_flavours::find_docs(Arc::new(OnDisk(root.to_owned())))
}
