//! Telling the catalog which pages may have changed, and loading them.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::SystemTime;

use parking_lot::Mutex;
use rayon::prelude::*;
use wikismith_markup::Syntax;
use wikismith_wiki::{
    Changed, ErrorKind, Feed, FileState, Listed, Listing, Loaded, PageId, Result, Stamp, Symlink,
    limits,
};

use super::FolderStore;
use crate::files::if_found;
use crate::stamp::settled_stamp;
use crate::tree::listing::Entry;
use crate::watch::Watcher;

impl FolderStore {
    /// Lists every page, and watches each folder from before it is read.
    fn list_and_watch<T: Send>(
        &self,
        describe: impl Fn(PageId, &str, &Entry<'_>) -> T + Sync,
    ) -> Result<(Vec<T>, Option<Watcher>)> {
        let watcher = self.options.watches.then(|| Watcher::new(self.path())).flatten();
        let (watcher, links) = (Mutex::new(watcher), Mutex::new(BTreeMap::new()));
        let watch = |path: &Path, folder: &str| {
            let mut watcher = watcher.lock();
            *watcher = watcher.take().and_then(|watcher| watcher.watching(path, folder));
        };
        let note_link = |path: &str, file: &Entry<'_>| {
            if file.is_symlink() {
                links.lock().insert(path.to_owned(), self.stamp_behind(path));
            }
        };
        let listing = self.tree.survey(&watch, &note_link, describe)?;
        *self.symlinks.lock() = links.into_inner();
        if !self.options.is_read_only
            && self.state.is_inside()
            && !listing.is_empty()
            && let Err(error) = self.state.ensure()
        {
            tracing::debug!("the search index stays in memory: {error}");
        }
        Ok((listing, watcher.into_inner()))
    }

    fn listed(&self, id: PageId, path: &str, entry: &Entry<'_>) -> Listed {
        // Where two files could be the page, the first one is.
        let layout = &self.tree.layout;
        let is_first = layout.is_first_file(path)
            || layout.files_of(&id).first().is_some_and(|first| first == path);
        Listed { plain_file: (is_first && entry.is_file()).then(|| path.to_owned()), id }
    }

    fn note_if_unread(&self, id: &PageId, loaded: Loaded) -> Loaded {
        if matches!(&loaded, Loaded::Unreadable { cause, .. } if cause.kind == ErrorKind::Unavailable)
        {
            let mut unread = self.unread.lock();
            if !unread.contains(id) {
                unread.push(id.clone());
            }
        }
        loaded
    }

    /// The stamp of the file that the link at `path` leads to, if that could be a page.
    fn stamp_behind(&self, path: &str) -> Option<Stamp> {
        self.tree.layout.page_of(path)?;
        let started = SystemTime::now();
        self.path().join(path).metadata().ok().map(|file| settled_stamp(&file, started))
    }

    /// Notes which of the `changed` files are links. Returns the links whose file has changed,
    /// which no watcher sees where it lies outside the wiki.
    fn follow_links(&self, changed: &[String], is_new_call: bool) -> Vec<String> {
        let mut links = self.symlinks.lock();
        for path in changed {
            if self.path().join(path).is_symlink() {
                links.insert(path.clone(), self.stamp_behind(path));
            } else {
                links.remove(path);
            }
        }
        let mut stale = Vec::new();
        for (path, known) in links.iter_mut().filter(|_| is_new_call) {
            let now = self.stamp_behind(path);
            if now != *known || now == Some(Stamp::UNKNOWN) {
                stale.push(path.clone());
            }
            *known = now;
        }
        stale
    }
}

impl Feed for FolderStore {
    fn is_on_this_machine(&self) -> bool {
        true
    }

    fn changed(&self, list_all: bool) -> Result<Changed> {
        let mut watcher = self.watcher.lock();
        let unread = std::mem::take(&mut *self.unread.lock());
        let is_due = self.is_listing_due.swap(false, Ordering::SeqCst);
        let list_all = self.has_new_patterns.swap(false, Ordering::SeqCst) || list_all;
        if watcher.is_none() && !is_due && !list_all {
            return Ok(Changed::Pages(unread));
        }
        let paths =
            watcher.as_ref().filter(|_| !list_all).and_then(|watcher| watcher.changes(self.path()));
        // New patterns can hide or show any page, and an event may spell a name as the disk does not.
        let is_plain = |path: &String| {
            !path.ends_with(".gitignore") && self.tree.spellings.of(self.path(), path) == *path
        };
        if let Some(mut paths) = paths.filter(|paths| paths.iter().all(is_plain)) {
            paths.extend(self.follow_links(&paths, is_due));
            let pages = paths.iter().flat_map(|path| self.tree.pages_around(path));
            let is_shown = |id: &PageId| {
                self.tree.file_name(id).is_some_and(|file| !self.tree.is_ignored(&file))
            };
            return Ok(Changed::Pages(pages.filter(is_shown).chain(unread).collect()));
        }
        *watcher = None;
        let (listing, new_watcher) = self.list_and_watch(|id, _, entry| (id, entry.stamp()))?;
        *watcher = new_watcher;
        Ok(Changed::Listing(listing))
    }

    fn first_listing(&self) -> Result<Vec<Listed>> {
        let mut watcher = self.watcher.lock();
        self.is_listing_due.store(false, Ordering::SeqCst);
        self.has_new_patterns.store(false, Ordering::SeqCst);
        let (listing, new_watcher) =
            self.list_and_watch(|id, path, entry| self.listed(id, path, entry))?;
        *watcher = new_watcher;
        Ok(listing)
    }

    fn load(&self, id: &PageId) -> Result<Loaded> {
        Ok(self.note_if_unread(id, self.tree.load(id)))
    }

    /// A listing has just shown each file, so this leaves out the checks that a read by id needs.
    fn scan(
        &self,
        is_wanted: &(dyn Fn(&PageId) -> bool + Sync),
        visit: &(dyn Fn(PageId, Option<&str>) + Sync),
    ) -> Result<()> {
        let files = self.tree.pages(|id, entry| is_wanted(&id).then(|| (id, entry.path())))?;
        files.into_par_iter().flatten().for_each_init(Vec::new, |bytes, (id, path)| {
            bytes.clear();
            let read = File::open(path)
                .and_then(|file| file.take(limits::PAGE_BYTES + 1).read_to_end(bytes));
            match if_found(read) {
                Ok(None) => {}
                Ok(Some(length)) if length as u64 <= limits::PAGE_BYTES => {
                    visit(id, std::str::from_utf8(bytes).ok())
                }
                _ => visit(id, None),
            }
        });
        Ok(())
    }

    fn ids(&self) -> Result<Vec<PageId>> {
        self.tree.pages(|id, _| id)
    }

    fn listing(&self) -> Result<Listing<Listed>> {
        let files = Mutex::new(Vec::new());
        let note = |path: &str, _: &Entry<'_>| files.lock().push(path.to_owned());
        let pages =
            self.tree.survey(&|_, _| {}, &note, |id, path, entry| self.listed(id, path, entry))?;
        Ok(Listing { pages, files: Some(files.into_inner()) })
    }

    fn load_listed(&self, page: &Listed) -> Result<Loaded> {
        let Some(path) = &page.plain_file else { return self.load(&page.id) };
        Ok(self.note_if_unread(&page.id, self.tree.load_plain_file(path)))
    }

    fn path_of(&self, id: &PageId, old_id: Option<&PageId>) -> String {
        self.tree.name_to_write(id, old_id).unwrap_or_default()
    }

    fn symlinks(&self) -> Vec<Symlink> {
        let inside: Vec<String> = self.symlinks.lock().keys().cloned().collect();
        let all = inside.into_iter().chain(self.tree.links_above());
        all.filter_map(|path| self.tree.symlink(&path)).collect()
    }

    fn syntax_of(&self, path: &str) -> Syntax {
        self.tree.layout.syntax(path)
    }

    fn file_state(&self, id: &PageId) -> Option<FileState> {
        self.tree.file_state(id)
    }
}
