//! A store's index: kept in step with its pages, shared between threads and saved now and then.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;

use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use rayon::prelude::*;
use wikismith_index::{
    Document, Entry, Index, Key, LinkRef, Problem, Snapshot, SnapshotError, Stamp,
};
use wikismith_markup::front_matter::{self, Key as Field, Metadata};
use wikismith_markup::markdown;

use crate::{LinkRules, PageId, PageRef, Result};

/// A page's stamp and text, or `None` if it is gone.
pub type Loaded = Option<(Stamp, Result<String>)>;

/// Told how many pages are indexed, and of how many.
pub type Progress = Box<dyn Fn(usize, usize) + Send + Sync>;

type Load<'a> = &'a (dyn Fn(&str) -> Loaded + Sync);

/// Pages analysed between two reports of progress.
const BATCH: usize = 1_024;
/// Fewer changes than this are quicker to read again at the next start than to save.
const WORTH_SAVING: usize = 64;

pub struct Catalog {
    shared: Arc<Shared>,
    rules: Arc<dyn LinkRules>,
    progress: OnceLock<Progress>,
    /// Held through an update, so that an older reading never replaces a newer one.
    saver: Mutex<Option<JoinHandle<()>>>,
}

struct Shared {
    folder: Option<PathBuf>,
    index: OnceLock<RwLock<Index>>,
}

impl Catalog {
    /// The index is kept in `folder` whenever that can be made; its parent is never created.
    pub fn new(folder: Option<PathBuf>, rules: Arc<dyn LinkRules>) -> Self {
        let shared = Arc::new(Shared { folder, index: OnceLock::new() });
        Self { shared, rules, progress: OnceLock::new(), saver: Mutex::default() }
    }

    /// The first listener stays.
    pub fn on_progress(&self, progress: Progress) {
        self.progress.get_or_init(|| progress);
    }

    pub fn is_loaded(&self) -> bool {
        self.shared.index.get().is_some()
    }

    pub fn rules(&self) -> &dyn LinkRules {
        &*self.rules
    }

    /// Do not call the store's `catalog` while holding this.
    pub fn index(&self) -> RwLockReadGuard<'_, Index> {
        self.shared.index().read()
    }

    /// Makes the catalog list just the pages of `listing`, loading those whose stamp differs.
    pub fn reconcile(&self, listing: Vec<(String, Stamp)>, load: Load<'_>) {
        let mut saver = self.saver.lock();
        let index = self.index();
        let mut gone = Vec::new();
        if listing.iter().filter(|(id, _)| index.get(id).is_some()).count() != index.len() {
            let listed: HashSet<&str> = listing.iter().map(|(id, _)| id.as_str()).collect();
            gone.extend(
                index
                    .entries()
                    .filter(|entry| !listed.contains(&*entry.id))
                    .map(|entry| entry.id.clone()),
            );
        }
        let is_current = |id: &str, stamp| {
            stamp != Stamp::UNKNOWN && index.get(id).is_some_and(|entry| entry.stamp == stamp)
        };
        let changed: Vec<String> = listing
            .into_iter()
            .filter(|(id, stamp)| !is_current(id, *stamp))
            .map(|(id, _)| id)
            .collect();
        drop(index);
        self.reload(&gone, &|_| None);
        self.reload(&changed, load);
        self.save_in_background(&mut saver);
    }

    /// Loads these pages again.
    pub fn update(&self, ids: &[String], load: Load<'_>) {
        let mut saver = self.saver.lock();
        self.reload(ids, load);
        self.save_in_background(&mut saver);
    }

    /// Saves the index if that is worth the time.
    pub fn close(&self) {
        let mut saver = self.saver.lock();
        if saver.take().is_some_and(|saver| saver.join().is_err()) {
            tracing::warn!("saving the search index failed");
        }
        let Some(index) = self.shared.index.get().map(RwLock::read) else { return };
        let enough = if index.has_snapshot() { WORTH_SAVING } else { 1 };
        if index.unsaved_count() >= enough {
            drop(index);
            self.shared.save();
        }
    }

    fn reload(&self, ids: &[String], load: Load<'_>) {
        let analyse =
            |id: &String| load(id).map(|(stamp, text)| document(&*self.rules, id, stamp, text));
        for (done, batch) in (0..).step_by(BATCH).zip(ids.chunks(BATCH)) {
            let documents: Vec<_> = match batch.len() {
                ..16 => batch.iter().map(analyse).collect(),
                _ => batch.par_iter().map(analyse).collect(),
            };
            let mut index = self.shared.index().write();
            for (id, document) in batch.iter().zip(documents) {
                match document {
                    Some(document) => index.put(document),
                    None => index.remove(id),
                }
            }
            if let Some(progress) = self.progress.get().filter(|_| ids.len() > BATCH) {
                progress(done + batch.len(), ids.len());
            }
        }
    }

    /// A save takes time in step with the wiki's size, so a larger wiki waits for more changes.
    fn save_in_background(&self, saver: &mut Option<JoinHandle<()>>) {
        let index = self.index();
        if index.unsaved_count() >= 4 * WORTH_SAVING + index.len() / 100
            && saver.as_ref().is_none_or(JoinHandle::is_finished)
        {
            let shared = Arc::clone(&self.shared);
            *saver = Some(std::thread::spawn(move || shared.save()));
        }
    }
}

impl Shared {
    fn index(&self) -> &RwLock<Index> {
        self.index.get_or_init(|| {
            let snapshot =
                self.folder.as_deref().filter(|folder| !folder.is_symlink()).and_then(|folder| {
                    Snapshot::read(folder)
                        .inspect_err(|cause| tracing::debug!("building the search index: {cause}"))
                        .ok()
                });
            RwLock::new(snapshot.map(Index::from_snapshot).unwrap_or_default())
        })
    }

    /// The index is a cache, so a failure costs only time at the next start.
    fn save(&self) {
        let save = || -> std::result::Result<(), SnapshotError> {
            let unsaved = self.index().read().unsaved();
            let snapshot = unsaved.build()?;
            let written = self.folder.as_deref().map_or(Ok(()), |folder| snapshot.write(folder));
            self.index().write().adopt(snapshot);
            written
        };
        if let Err(cause) = save() {
            tracing::debug!("the search index stays in memory: {cause}");
        }
    }
}

pub(crate) fn keys(names: &[String]) -> Vec<Key> {
    names.iter().map(|name| Key::new(name)).collect()
}

fn document(rules: &dyn LinkRules, id: &str, stamp: Stamp, text: Result<String>) -> Document {
    let (text, unreadable) = match text {
        Ok(text) => (text, None),
        Err(error) => {
            (String::new(), Some(Problem::Unreadable(format!("{}. {}", error.message, error.hint))))
        }
    };
    let (metadata, survey) = (Metadata::parse(&text), markdown::survey(&text));
    let id = PageId::new(id);
    let page = PageRef {
        title: rules.title(&id, metadata.text(Field::Title), survey.title.as_deref()),
        id,
    };
    let mut seen = HashSet::new();
    let links = survey.links.iter().filter(|link| seen.insert(&link.target)).filter_map(|link| {
        let keys = keys(&rules.link_keys(&page.id, link));
        (!keys.is_empty()).then(|| LinkRef {
            keys,
            wanted: rules.wanted(&page.id, link),
            files: rules.files(&page.id, link),
        })
    });
    let updated =
        metadata.text(Field::Updated).map(|date| front_matter::parse_date(date).ok_or(date));
    let problem = match (&metadata.problem, updated) {
        (Some(cause), _) => {
            Some(format!("it is not valid YAML and was read line by line: {cause}"))
        }
        (_, Some(Err(date))) => Some(format!(
            "`updated: {date}` is no date, or could be read in two ways; write it as 2026-01-31"
        )),
        _ => None,
    };
    let body = &text[front_matter::body_start(&text)..];
    let entry = Entry {
        links: links.collect(),
        keys: keys(&rules.page_keys(&page)),
        id: page.id.to_string(),
        title: page.title,
        stamp,
        tags: metadata.list(Field::Tags).to_vec(),
        category: metadata.word(Field::Category),
        confidence: metadata.word(Field::Confidence),
        updated: updated.and_then(|date| Some(date.ok()?.as_second())),
        summary: survey.summary,
        body_bytes: body.len() as u64,
        problem: unreadable.or(problem.map(Problem::FrontMatter)),
    };
    Document::new(entry, &survey.headings, body)
}
