//! What is known of all pages of a wiki, kept in step with its store and shared between threads.

mod analyse;
pub(crate) mod cache;
pub(crate) mod pages;

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::{Arc, Barrier, OnceLock};
use std::thread::JoinHandle;
use std::time::Duration;

use parking_lot::{Mutex, RwLockReadGuard};
use wikismith_markup::front_matter::Metadata;
use wikismith_markup::{Link, Outline, SectionMap, Survey, Syntax};
use wikismith_search::{Damaged, Document};

use self::analyse::{Analysis, describe, under_rules};
use self::cache::{Cache, IndexFolder};
use self::pages::Pages;
use crate::workers::{Workers, drop_later};
use crate::{
    Change, Changed, Error, Feed, IndexedPage, LinkRules, Listed, Listing, Loaded, OnProgress,
    PageId, Result, SourceFile, Stamp, Symlink,
};

/// How many pages are analysed between two reports of progress.
const BATCH: usize = 1_024;
/// Fewer pages than this are not worth handing to other threads.
const SMALL_BATCH: usize = 16;

/// Lets the call that has filled the index answer first.
const PAUSE_BEFORE_SAVING: Duration = Duration::from_millis(20);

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

impl Updates {
    fn wait_for_saver(&mut self) {
        let saver = self.saver.take().inspect(|saver| saver.thread().unpark());
        if saver.is_some_and(|saver| saver.join().is_err()) {
            tracing::warn!("saving the search index failed");
        }
    }
}

impl Catalog {
    /// The index is kept in `folder` whenever that can be made.
    pub fn new(
        feed: Arc<dyn Feed>,
        rules: Arc<dyn LinkRules>,
        folder: Option<IndexFolder>,
    ) -> Self {
        let cache = Arc::new(Cache::new(folder, Arc::clone(&feed), Arc::clone(&rules)));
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
        self.clear_if_damaged(&mut updates);
        let list_all = !std::mem::take(&mut updates.is_in_step);
        let changed = if self.is_new() {
            self.cache.start_empty();
            self.feed.first_listing()?
        } else {
            self.changed(list_all)?
        };
        self.reload(&changed)?;
        updates.is_in_step = true;
        let is_saving = updates.saver.as_ref().is_some_and(|saver| !saver.is_finished());
        if !is_saving && self.cache.is_worth_saving_now() {
            let cache = Arc::clone(&self.cache);
            updates.saver = Some(std::thread::spawn(move || {
                std::thread::park_timeout(PAUSE_BEFORE_SAVING);
                cache.save();
            }));
        }
        // Taken before the next update can start, which may begin by clearing the pages.
        Ok(self.cache.pages().read())
    }

    /// Whether no process has indexed the pages yet.
    fn is_new(&self) -> bool {
        !self.cache.is_loaded() && !self.cache.is_stored()
    }

    /// The pages that have to be read again.
    fn changed(&self, list_all: bool) -> Result<Vec<Listed>> {
        let started = Barrier::new(2);
        let changed = std::thread::scope(|threads| {
            if !self.cache.is_loaded() {
                // The snapshot is opened while the store lists its pages.
                threads.spawn(|| {
                    started.wait();
                    self.cache.pages();
                });
                // Wait until it runs. Otherwise it often queues for this thread's core, while
                // another core is idle.
                started.wait();
            }
            self.feed.changed(list_all)
        })?;
        let ids = match changed {
            Changed::Pages(ids) => ids,
            Changed::Listing(listing) => self.compare_with(listing),
        };
        Ok(ids.into_iter().map(Listed::from).collect())
    }

    /// What `search` finds in the pages as they are now. If it comes upon damage in the saved
    /// index, it runs again on one that is built anew.
    pub(crate) fn search<T>(
        &self,
        search: impl Fn(&Pages) -> std::result::Result<T, Damaged>,
    ) -> Result<T> {
        if let Ok(found) = search(&*self.pages()?) {
            return Ok(found);
        }
        search(&*self.pages()?)
            .map_err(|cause| Error::io("read the search index", &std::io::Error::other(cause)))
    }

    fn clear_if_damaged(&self, updates: &mut Updates) {
        if self.cache.is_damaged() {
            updates.wait_for_saver();
            updates.is_in_step = false;
            self.cache.clear();
        }
    }

    /// The entries of all pages as they are now, for a job that needs no search.
    pub fn entries(&self) -> Result<Listing<Arc<IndexedPage>>> {
        if self.is_new() {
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
        Ok(self.analyse(page)?.map(|page| Arc::new(page.entry)))
    }

    /// The text of a page that [`Catalog::pages`] has just shown. `None` if it is gone.
    pub(crate) fn text_with_sections<'a>(
        &self,
        entry: &'a IndexedPage,
    ) -> Result<Option<(String, Cow<'a, SectionMap>)>> {
        let listed = Listed { id: entry.id.clone(), plain_file: Some(entry.path.clone()) };
        let (stamp, syntax, text) = match self.feed.load_listed(&listed)? {
            Loaded::Gone => return Ok(None),
            Loaded::Unreadable { cause, .. } => return Err(cause),
            Loaded::Text { stamp, syntax, text } => (stamp, syntax, text),
        };
        let is_same =
            stamp != Stamp::UNKNOWN && under_rules(stamp, self.rules.fingerprint()) == entry.stamp;
        let known = entry.sections.as_ref().filter(|map| is_same && map.fits(&text));
        let parsed = || Cow::Owned(SectionMap::of(&Outline::parse(&*text, syntax)));
        let map = known.map_or_else(parsed, Cow::Borrowed);
        Ok(Some((text, map)))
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

    fn analyse(&self, page: &Listed) -> Result<Option<Analysis>> {
        let path = page.plain_file.clone().unwrap_or_else(|| self.feed.path_of(&page.id, None));
        Ok(Analysis::of(&*self.rules, &page.id, &path, self.feed.load_listed(page)?))
    }

    /// Saves the index if that is worth the time.
    pub(crate) fn close(&self) {
        let mut updates = self.updates.lock();
        updates.wait_for_saver();
        if self.cache.is_worth_saving_at_exit() {
            self.cache.save();
        }
        self.clear_if_damaged(&mut updates);
    }

    /// Drops the pages that `listing` lacks, and returns those whose stamp differs.
    fn compare_with(&self, listing: Vec<(PageId, Stamp)>) -> Vec<PageId> {
        let (pages, fingerprint) = (self.cache.pages().read(), self.rules.fingerprint());
        let (index, mut known, mut changed) = (&pages.index, 0, Vec::new());
        for (id, stamp) in &listing {
            let status = index.slot_of(id.as_str()).map(|slot| index.status(slot));
            known += usize::from(status.is_some());
            let is_current = *stamp != Stamp::UNKNOWN
                && status.is_some_and(|status| status.stamp() == under_rules(*stamp, fingerprint));
            changed.extend((!is_current).then(|| id.clone()));
        }
        let mut gone = Vec::new();
        if known != pages.count() {
            let listed: HashSet<&str> = listing.iter().map(|(id, _)| id.as_str()).collect();
            let ids = index.slots().map(|slot| index.id(slot));
            gone.extend(ids.filter(|id| !listed.contains(id)).map(str::to_owned));
        }
        drop(pages);
        drop_later(listing);
        for id in gone {
            self.cache.pages().write().remove(&id);
        }
        changed
    }

    fn reload(&self, listed: &[Listed]) -> Result<()> {
        let analyser = self.cache.pages().read().index.analyser();
        let load = |page: &Listed| {
            Ok(self.analyse(page)?.map(|page| page.with_words(&*self.rules, &analyser)))
        };
        if listed.len() < SMALL_BATCH {
            self.put(listed, listed.iter().map(load).collect::<Result<_>>()?);
            return Ok(());
        }
        std::thread::scope(|threads| {
            // Only one thread can fill the index, so it does that while the next batch is analysed.
            let (analysed, waiting) = std::sync::mpsc::sync_channel::<(&[Listed], _)>(1);
            threads.spawn(move || {
                for (done, (batch, pages)) in (0..).step_by(BATCH).zip(waiting) {
                    self.put(batch, pages);
                    if let Some(progress) = self.progress.get().filter(|_| listed.len() > BATCH) {
                        progress(done + batch.len(), listed.len());
                    }
                }
            });
            listed.chunks(BATCH).try_for_each(move |batch| {
                let pages =
                    self.workers().map(batch, 4, load).into_iter().collect::<Result<_>>()?;
                analysed.send((batch, pages)).map_err(|cause| {
                    Error::io("fill the index", &std::io::Error::other(cause.to_string()))
                })
            })
        })
    }

    /// `None` stands for a page that is gone.
    fn put(&self, listed: &[Listed], analysed: Vec<Option<(Arc<IndexedPage>, Document)>>) {
        if listed.is_empty() {
            return;
        }
        let mut pages = self.cache.pages().write();
        for (gone, _) in listed.iter().zip(&analysed).filter(|(_, page)| page.is_none()) {
            pages.remove(gone.id.as_str());
        }
        pages.put_all(analysed.into_iter().flatten().collect());
    }
}
