//! A project's files, with a note of each that was looked at while a site was opened.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use wikismith_wiki::{Error, Result, Stamp, paths};

use crate::project_files::ProjectFiles;
use crate::settings::Document;

/// A folder is listed once it has been asked for this many names, unless it has more than a few.
const FEW_QUESTIONS: usize = 3;
const FEW_NAMES: usize = 100;

#[derive(Clone)]
pub(crate) struct Files {
    /// What is asked here is not noted.
    pub unwatched: Arc<dyn ProjectFiles>,
    /// `None` once the site is open.
    seen: Arc<Mutex<Option<Seen>>>,
    /// By path, the settings that were parsed last.
    parsed: Arc<Mutex<HashMap<String, Document>>>,
}

/// What a site's rules were made from.
#[derive(Default)]
pub(crate) struct Seen {
    /// The files that were read, and the folders that were listed.
    read: HashMap<String, Option<Stamp>>,
    /// By folder: its stamp, and whether each path that was asked for in it was there.
    asked: HashMap<String, (Option<Stamp>, HashMap<String, bool>)>,
    /// The names in those of these folders that are small.
    names: HashMap<String, Vec<String>>,
}

impl Seen {
    /// It costs one look at each file and folder, while nothing changes in those.
    pub fn still_holds(&mut self, files: &dyn ProjectFiles) -> bool {
        let is_same = |now, then| now == then && now != Some(Stamp::UNKNOWN);
        self.read.iter().all(|(path, then)| is_same(files.stamp(path), *then))
            && self.asked.iter_mut().all(|(folder, (then, answers))| {
                let now = files.stamp(folder);
                let holds = is_same(now, *then)
                    || answers.iter().all(|(path, was)| files.exists(path) == *was);
                *then = if holds { now } else { Some(Stamp::UNKNOWN) };
                holds
            })
    }
}

impl Files {
    pub fn new(files: Arc<dyn ProjectFiles>) -> Self {
        let seen = Arc::new(Mutex::new(Some(Seen::default())));
        Self { unwatched: files, seen, parsed: Arc::default() }
    }

    /// Stops taking notes.
    pub fn take_seen(&self) -> Seen {
        self.seen.lock().take().unwrap_or_default()
    }

    pub fn exists(&self, path: &str) -> bool {
        let mut seen = self.seen.lock();
        let Some(Seen { asked, names, .. }) = &mut *seen else {
            drop(seen);
            return self.unwatched.exists(path);
        };
        let folder = paths::folder(path);
        let (stamp, answers) = asked
            .entry(folder.to_owned())
            .or_insert_with(|| (self.unwatched.stamp(folder), HashMap::new()));
        // Nearly all markers are missing, and one listing shows that of them all.
        if answers.len() == FEW_QUESTIONS && stamp.is_some() {
            let entries = self.unwatched.entries(folder, FEW_NAMES);
            let all = (1..FEW_NAMES)
                .contains(&entries.len())
                .then(|| entries.into_iter().map(|entry| entry.name).collect());
            names.extend(all.map(|all| (folder.to_owned(), all)));
        }
        let is_named =
            |all: &Vec<String>| all.iter().any(|name| name.eq_ignore_ascii_case(paths::name(path)));
        let may_exist = || {
            stamp.is_some()
                && (!path.is_ascii() || path.is_empty() || names.get(folder).is_none_or(is_named))
        };
        *answers
            .entry(path.to_owned())
            .or_insert_with(|| may_exist() && self.unwatched.exists(path))
    }

    fn note(&self, path: &str) {
        if let Some(Seen { read, .. }) = &mut *self.seen.lock() {
            read.entry(path.to_owned()).or_insert_with(|| self.unwatched.stamp(path));
        }
    }

    /// Whether one of the files that have been read so far has this word in it.
    pub fn have_named(&self, word: &str) -> bool {
        let seen = self.seen.lock();
        let mut paths = seen.iter().flat_map(|seen| seen.read.keys());
        paths.any(|path| self.unwatched.read(path).is_some_and(|text| text.contains(word)))
    }

    /// The names in a folder, in order.
    pub fn list(&self, folder: &str) -> Vec<String> {
        self.note(folder);
        let entries = self.unwatched.entries(folder, usize::MAX).into_iter();
        let mut names: Vec<String> = entries.map(|entry| entry.name).collect();
        names.sort_unstable();
        names
    }

    pub fn read(&self, path: &str) -> Option<String> {
        self.exists(path).then(|| self.note(path))?;
        self.unwatched.read(path)
    }

    /// Every call asks for the same few files, so a text is not parsed twice in a row.
    pub fn parse(&self, path: &str, text: &str) -> Result<Document> {
        if let Some(known) = self.parsed.lock().get(path).filter(|known| known.text == text) {
            return Ok(known.clone());
        }
        let document = Document::parse(path, text.to_owned())?;
        self.parsed.lock().insert(path.to_owned(), document.clone());
        Ok(document)
    }

    /// `None` if there is no such file.
    pub fn settings(&self, path: &str) -> Result<Option<Document>> {
        match self.read(path) {
            Some(text) => {
                // A change has to be made in the file that a link leads to.
                let real = Some(self.unwatched.behind_link(path));
                let real = real.filter(|real| paths::name(real) == paths::name(path));
                self.parse(real.as_deref().unwrap_or(path), &text).map(Some)
            }
            None if self.exists(path) => {
                let message = format!("{path}: these settings cannot be read as text");
                Err(Error::invalid(message, "Make that file readable, and save it as UTF-8."))
            }
            None => Ok(None),
        }
    }

    /// The first of these files that is in the folder `home`.
    pub fn first_settings(
        &self,
        home: &str,
        names: &[impl AsRef<str>],
    ) -> Result<Option<Document>> {
        let mut found = names.iter().map(|name| self.settings(&paths::join(home, name.as_ref())));
        found.find_map(Result::transpose).transpose()
    }
}
