//! What is known of all pages of a wiki, kept in step with its store and shared between threads.

mod analyse;
pub(crate) mod cache;
mod key_index;
pub(crate) mod pages;

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};
use std::thread::JoinHandle;

use parking_lot::{Mutex, RwLockReadGuard};
use wikismith_markup::front_matter::Metadata;
use wikismith_markup::{Link, Survey, Syntax};
use wikismith_search::Document;

use self::analyse::{Analysis, describe, under_rules};
use self::cache::{Cache, IndexFolder};
use self::pages::Pages;
use crate::workers::Workers;
use crate::{
    Change, Changed, Error, Feed, IndexedPage, LinkRules, Listed, Listing, OnProgress, PageId,
    Result, SourceFile, Stamp, Symlink,
};

/// How many pages are analysed between two reports of progress.
const BATCH: usize = 1_024;
/// Fewer pages than this are not worth handing to other threads.
const SMALL_BATCH: usize = 16;

/// Up to this many pages, following their links is quicker without building the search index.
const SMALL_WIKI: usize = 5_000;

pub struct Catalog {
    feed: Arc<dyn Feed>,
    rules: Arc<dyn LinkRules>,
    cache: Arc<Cache>,
    progress: OnceLock<OnProgress>,
    /// Held through an update, so that an older reading never replaces a newer one.
    updates: Mutex<Updates>,
}

#[derive(Default)]
struct Updates {
    /// Whether the last update ran to its end, so that only later changes are missing.
    is_in_step: bool,
    saver: Option<JoinHandle<()>>,
}

impl Catalog {
    /// The index is kept in `folder` whenever that can be made.
    pub fn new(
        feed: Arc<dyn Feed>,
        rules: Arc<dyn LinkRules>,
        folder: Option<IndexFolder>,
    ) -> Self {
        let cache = Arc::new(Cache::new(folder));
        Self { feed, rules, cache, progress: OnceLock::new(), updates: Mutex::default() }
    }

    /// The first listener stays.
    pub fn on_progress(&self, progress: OnProgress) {
        self.progress.get_or_init(|| progress);
    }

    /// How many pages there were when the catalog was last used, if it has been.
    pub fn last_count(&self) -> Option<usize> {
        self.is_loaded().then(|| self.cache.pages().read().count())
    }

    /// Whether this process has needed the catalog yet.
    pub fn is_loaded(&self) -> bool {
        self.cache.is_loaded()
    }

    pub(crate) fn rules(&self) -> &dyn LinkRules {
        &*self.rules
    }

    pub(crate) fn feed(&self) -> &dyn Feed {
        &*self.feed
    }

    pub(crate) fn workers(&self) -> Workers {
        if self.feed.is_on_this_machine() { Workers::SharedPool } else { Workers::OwnPool }
    }

    /// The pages as they are now. Drop the result before calling this again.
    pub fn pages(&self) -> Result<RwLockReadGuard<'_, Pages>> {
        let mut updates = self.updates.lock();
        let list_all = !std::mem::take(&mut updates.is_in_step);
        let changed = std::thread::scope(|threads| {
            if !self.cache.is_loaded() {
                // The snapshot is read while the store lists its pages.
                threads.spawn(|| self.cache.pages());
            }
            self.feed.changed(list_all)
        })?;
        self.reload(&match changed {
            Changed::Pages(ids) => ids,
            Changed::Listing(listing) => self.compare_with(listing),
        })?;
        updates.is_in_step = true;
        let is_saving = updates.saver.as_ref().is_some_and(|saver| !saver.is_finished());
        if !is_saving && self.cache.is_worth_saving_now() {
            let cache = Arc::clone(&self.cache);
            updates.saver = Some(std::thread::spawn(move || cache.save()));
        }
        drop(updates);
        Ok(self.cache.pages().read())
    }

    /// The entries of all pages as they are now, for a job that needs no search.
    pub fn entries(&self) -> Result<Listing<Arc<IndexedPage>>> {
        if !self.cache.is_loaded() && !self.cache.is_stored() {
            let Listing { pages, files } = self.feed.listing()?;
            if pages.len() <= SMALL_WIKI {
                // Pages differ widely in size, so each is handed out by itself.
                let entries = self.workers().map(&pages, 1, |page| self.entry_of(page));
                let pages =
                    entries.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?;
                return Ok(Listing { pages, files });
            }
        }
        Ok(Listing { pages: self.pages()?.entries().cloned().collect(), files: None })
    }

    fn entry_of(&self, page: &Listed) -> Result<Option<Arc<IndexedPage>>> {
        let path = page.plain_file.clone().unwrap_or_else(|| self.feed.path_of(&page.id, None));
        let analysis = Analysis::of(&*self.rules, &page.id, &path, self.feed.load_listed(page)?);
        Ok(analysis.map(|page| Arc::new(page.entry)))
    }

    /// The symbolic links in and around the wiki, as they are now.
    pub(crate) fn symlinks(&self) -> Result<Vec<Symlink>> {
        self.pages().map(|_in_step| self.feed.symlinks())
    }

    /// The entry that a page would have with this text, in the file that it has or would get.
    pub(crate) fn entry_for(&self, id: &PageId, text: &str) -> IndexedPage {
        self.entry_at(id, &self.feed.path_of(id, None), text)
    }

    /// The entry that a change gives its page. `None` if it deletes that.
    pub(crate) fn entry_after(&self, change: &Change) -> Option<IndexedPage> {
        Some(self.entry_at(change.id(), &self.path_after(change), change.new_text()?))
    }

    /// The path of the file in which a change leaves its page.
    pub(crate) fn path_after(&self, change: &Change) -> String {
        match change.place().and_then(|place| place.file.as_ref()) {
            Some(file) => file.path.to_string(),
            None => self.feed.path_of(change.id(), change.old().map(|page| &page.id)),
        }
    }

    pub(crate) fn entry_at(&self, id: &PageId, path: &str, text: &str) -> IndexedPage {
        let syntax = self.feed.syntax_of(path);
        describe(&*self.rules, id, path, syntax, text, &syntax.metadata(text)).0
    }

    /// An entry for a file that is no page. It serves only to follow the file's `links`, and has its
    /// path for an id.
    pub(crate) fn entry_outside(&self, file: &SourceFile, links: &[Link]) -> Result<IndexedPage> {
        let (id, metadata) = (PageId::new(&*file.path)?, Metadata::parse(&file.text));
        let (mut entry, _) = describe(&*self.rules, &id, &file.path, Syntax::Other, "", &metadata);
        let survey = Survey { links: links.to_vec(), ..Survey::default() };
        entry.links = analyse::links(&*self.rules, entry.node(), &survey, &file.text).into();
        Ok(IndexedPage { is_published: true, hidden_by: Box::default(), ..entry })
    }

    /// Whether a page at `path` would be built, among the pages that there are now.
    pub(crate) fn is_built(&self, path: &str, metadata: &Metadata) -> Result<bool> {
        let hidden_by = crate::LinkKey::all(&self.rules.hidden_by(path));
        let is_hidden = !hidden_by.is_empty() && {
            let pages = self.pages()?;
            hidden_by.into_iter().any(|key| pages.named(key).next().is_some())
        };
        Ok(!is_hidden && self.rules.is_published(path, metadata))
    }

    fn analyse(&self, id: &PageId) -> Result<Option<Analysis>> {
        Ok(Analysis::of(&*self.rules, id, &self.feed.path_of(id, None), self.feed.load(id)?))
    }

    /// Saves the index if that is worth the time.
    pub(crate) fn close(&self) {
        let mut updates = self.updates.lock();
        if updates.saver.take().is_some_and(|saver| saver.join().is_err()) {
            tracing::warn!("saving the search index failed");
        }
        if self.cache.is_worth_saving_at_exit() {
            self.cache.save();
        }
    }

    /// Drops the pages that `listing` lacks, and returns those whose stamp differs.
    fn compare_with(&self, listing: Vec<(PageId, Stamp)>) -> Vec<PageId> {
        let pages = self.cache.pages().read();
        let mut gone = Vec::new();
        if listing.iter().filter(|(id, _)| pages.get(id).is_some()).count() != pages.count() {
            let listed: HashSet<&PageId> = listing.iter().map(|(id, _)| id).collect();
            let ids = pages.entries().map(|entry| &entry.id);
            gone.extend(ids.filter(|id| !listed.contains(id)).cloned());
        }
        let is_current = |(id, stamp): &(PageId, Stamp)| {
            *stamp != Stamp::UNKNOWN
                && pages
                    .get(id)
                    .is_some_and(|entry| entry.stamp == under_rules(*stamp, &*self.rules))
        };
        let changed =
            listing.into_iter().filter(|page| !is_current(page)).map(|(id, _)| id).collect();
        drop(pages);
        for id in gone {
            self.cache.pages().write().remove(&id);
        }
        changed
    }

    fn reload(&self, ids: &[PageId]) -> Result<()> {
        let analyser = self.cache.pages().read().index.analyser();
        let load = |id: &PageId| {
            Ok(self.analyse(id)?.map(|page| page.with_words(&*self.rules, &analyser)))
        };
        if ids.len() < SMALL_BATCH {
            self.put(ids, ids.iter().map(load).collect::<Result<_>>()?);
            return Ok(());
        }
        std::thread::scope(|threads| {
            // Only one thread can fill the index, so it does that while the next batch is analysed.
            let (analysed, waiting) = std::sync::mpsc::sync_channel::<(&[PageId], _)>(1);
            threads.spawn(move || {
                for (done, (batch, pages)) in (0..).step_by(BATCH).zip(waiting) {
                    self.put(batch, pages);
                    if let Some(progress) = self.progress.get().filter(|_| ids.len() > BATCH) {
                        progress(done + batch.len(), ids.len());
                    }
                }
            });
            ids.chunks(BATCH).try_for_each(move |batch| {
                let pages =
                    self.workers().map(batch, 4, load).into_iter().collect::<Result<_>>()?;
                analysed.send((batch, pages)).map_err(|cause| {
                    Error::io("fill the index", &std::io::Error::other(cause.to_string()))
                })
            })
        })
    }

    /// `None` stands for a page that is gone.
    fn put(&self, ids: &[PageId], analysed: Vec<Option<(IndexedPage, Document)>>) {
        if ids.is_empty() {
            return;
        }
        let mut pages = self.cache.pages().write();
        for (id, page) in ids.iter().zip(analysed) {
            match page {
                Some((entry, document)) => pages.put(entry, &document),
                None => pages.remove(id),
            }
        }
    }
}
