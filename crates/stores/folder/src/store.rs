//! The [`Store`] over a folder.

use std::fs::File;
use std::io::Read;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rayon::prelude::*;
use wikismith_markup::Syntax;
use wikismith_wiki::{
    Capabilities, ChangeId, ChangeRecord, Changed, Commit, Deadline, Error, ErrorKind, Feed,
    FilePath, FileState, History, Layout, Listed, Loaded, Outcome, Page, PageId, PageOrFile,
    PageRef, PageState, Queries, Reader, Result, Revision, RevisionId, Space, Stamp, Store, Writer,
    decode, limits,
};

use crate::commit::{self, Holder};
use crate::files::if_found;
use crate::ignored::{BadPattern, Ignored};
use crate::ownership::{create_private_folders, is_private};
use crate::past::Past;
use crate::stamp::stamp;
use crate::state::{State, key_of};
use crate::tree::Tree;
use crate::watch::Watcher;
use crate::writers::{Purpose, Writers};
use crate::{adopt, change_log, paths};

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// How long a write waits for the lock.
    pub lock_wait: Duration,
    /// Whether a read may create the state folder, to keep the search index in.
    pub creates_state: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { lock_wait: Duration::from_secs(20), creates_state: true }
    }
}

/// A folder of the user's, in which nothing of ours stays. All paths are canonical.
#[derive(Debug, Clone, Copy)]
pub struct Plain<'a> {
    pub folder: &'a Path,
    /// The folder around it in which other files than pages are in reach.
    pub project: &'a Path,
    /// Where this user's histories are kept.
    pub states: &'a Path,
    /// Patterns as in `.gitignore`, for files that are no pages.
    pub ignore: &'a [String],
}

pub struct FolderStore {
    tree: Tree,
    state: State,
    options: Options,
    writers: Writers,
    /// Whether the staged files of a process that was killed have been looked for.
    is_tidy: AtomicBool,
    watcher: Mutex<Option<Watcher>>,
    /// Without a watcher, one listing serves until a call starts or a change is made.
    is_listing_due: AtomicBool,
    /// The pages whose last reading failed. No event will say when that has passed.
    unread: Mutex<Vec<PageId>>,
}

impl FolderStore {
    /// A wiki that has its state in its own folder. Reads and creates nothing yet.
    pub fn open(path: PathBuf, layout: Arc<dyn Layout>, options: Options) -> Self {
        let (state, project) = (State::inside(&path), path.clone());
        let tree = Tree { path, layout, project, ignored: None, spellings: Default::default() };
        Self::new(tree, state, options)
    }

    pub fn open_plain(
        plain: Plain<'_>,
        layout: Arc<dyn Layout>,
        options: Options,
    ) -> std::result::Result<Self, BadPattern> {
        let tree = Tree {
            path: plain.folder.to_owned(),
            layout,
            project: plain.project.to_owned(),
            ignored: Some(Ignored::new(plain.folder, plain.ignore)?),
            spellings: Default::default(),
        };
        Ok(Self::new(tree, State::outside(plain.folder, plain.states), options))
    }

    fn new(tree: Tree, state: State, options: Options) -> Self {
        Self {
            tree,
            state,
            options,
            writers: Writers::default(),
            is_tidy: AtomicBool::new(false),
            watcher: Mutex::default(),
            is_listing_due: AtomicBool::new(true),
            unread: Mutex::default(),
        }
    }

    pub fn path(&self) -> &Path {
        &self.tree.path
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn options(&self) -> Options {
        self.options
    }

    /// A folder in `caches` for this wiki's search index. `None` if it cannot be made.
    pub fn index_folder_in(&self, caches: &Path) -> Option<PathBuf> {
        let created = create_private_folders(caches);
        created
            .inspect_err(|cause| tracing::debug!("the search index stays in memory: {cause}"))
            .ok()?;
        Some(caches.join(key_of(self.path())))
    }

    /// The title that a deleted page had. `None` unless Wikismith deleted the last page of this id.
    pub fn deleted_title(&self, id: &PageId) -> Result<Option<String>> {
        self.past().deleted_title(id)
    }

    /// Whether some who can read the wiki's other files cannot read this page.
    pub fn is_private(&self, id: &PageId) -> bool {
        self.tree.file(id).is_ok_and(|file| is_private(&file, self.path()))
    }

    /// Whether a page could be written, as far as that shows without writing one.
    pub fn check_access(&self) -> Result<()> {
        self.tree.check_writable("page", &self.path().join("page"))?;
        if !self.state.check()? && self.state.is_inside() {
            return Ok(());
        }
        #[cfg(unix)]
        for path in [
            self.state.path.clone(),
            self.state.old_history(),
            self.state.history(),
            self.state.change_log(),
        ] {
            let access =
                rustix::fs::access(&path, rustix::fs::Access::WRITE_OK).map_err(Into::into);
            let denied = |cause| Error::io(format_args!("write {}", path.display()), &cause);
            if_found(access).map_err(denied)?;
        }
        match self.state.lock_pages(&Deadline::after(Duration::ZERO)) {
            // A writer that is at work shows that the lock can be had.
            Err(error) if error.kind != ErrorKind::Locked => Err(error),
            _ => Ok(()),
        }
    }

    /// Takes over the history that this folder had when it was at the path `old`.
    pub fn adopt(&self, old: &Path) -> Result<()> {
        self.locked(Purpose::Anything, &Deadline::after(self.options.lock_wait), |holder| {
            adopt::adopt(&self.state, old, &holder.lock)
        })
    }

    fn expire(&self) {
        self.is_listing_due.store(true, Ordering::SeqCst);
    }

    fn past(&self) -> Past<'_> {
        Past { tree: &self.tree, state: &self.state }
    }

    /// Runs `work` under the lock among writers, and after any unfinished change.
    fn locked<T>(
        &self,
        purpose: Purpose<'_>,
        deadline: &Deadline,
        work: impl FnOnce(&Holder<'_>) -> Result<T>,
    ) -> Result<T> {
        let deadline = deadline.within(self.options.lock_wait);
        let holder = |lock| Holder { tree: &self.tree, state: &self.state, lock };
        let take = || {
            let holder = holder(self.state.lock_pages(&deadline)?);
            if !self.is_tidy.swap(true, Ordering::Relaxed)
                && let Err(cause) = holder.lock.clear_staging()
            {
                tracing::debug!("a staged file stays for now: {cause}");
            }
            holder.settle().map(|()| holder.lock)
        };
        let done = self.writers.with_lock(purpose, &deadline, take, |lock| {
            // Other writers may have been at work until now, and this one is next.
            self.expire();
            work(&holder(lock))
        });
        self.expire();
        done
    }

    /// It is another after each change of several files, and `None` during one.
    fn generation(&self) -> Option<[Stamp; 2]> {
        let journal = self.state.journal();
        let stamp_of = |path: &Path| path.metadata().map_or(Stamp::UNKNOWN, |found| stamp(&found));
        let stamps = [stamp_of(journal.parent()?), stamp_of(&self.state.change_log())];
        journal.symlink_metadata().is_err().then_some(stamps)
    }

    /// Lists every page, and watches each folder from before it is read.
    fn list_and_watch(&self) -> Result<(Changed, Option<Watcher>)> {
        let watcher = Mutex::new(Watcher::new(self.path()));
        let watch = |path: &Path, folder: &str| {
            let mut watcher = watcher.lock();
            *watcher = watcher.take().and_then(|watcher| watcher.watching(path, folder));
        };
        let listing = self.tree.pages(&watch, |id, file| {
            (id, file.metadata().map_or(Stamp::UNKNOWN, |file| stamp(&file)))
        })?;
        if self.options.creates_state
            && self.state.is_inside()
            && !listing.is_empty()
            && let Err(error) = self.state.ensure()
        {
            tracing::debug!("the search index stays in memory: {error}");
        }
        Ok((Changed::Listing(listing), watcher.into_inner()))
    }
}

impl Store for FolderStore {
    fn capabilities(&self) -> Capabilities {
        Capabilities::OF_FILES
    }
}

impl Queries for FolderStore {}

impl Reader for FolderStore {
    /// Waits for a change of several files that is under way, or finishes it after a crash.
    fn refresh(&self, _started: Instant) -> Result<()> {
        self.expire();
        if self.state.journal().symlink_metadata().is_err() {
            return Ok(());
        }
        self.locked(Purpose::Anything, &Deadline::after(self.options.lock_wait), |_| Ok(()))
    }

    /// Readers take the lock only when a writer has come between, so that they never delay one
    /// for nothing.
    fn read_together(&self, read: &mut dyn FnMut()) -> Result<()> {
        let before = self.generation();
        if before.is_some() {
            read();
            if self.generation() == before {
                return Ok(());
            }
        }
        self.locked(Purpose::Read, &Deadline::after(self.options.lock_wait), |_| {
            read();
            Ok(())
        })
    }

    fn read(&self, id: &PageId) -> Result<Option<Page>> {
        self.tree.read(id)
    }

    fn real_id(&self, id: &PageId) -> Result<PageId> {
        self.tree.real_id(&self.tree.respelled(id)?)
    }

    fn is_link(&self, id: &PageId) -> bool {
        self.tree.file(id).is_ok_and(|file| file.is_symlink())
    }

    fn folder(&self) -> Option<&Path> {
        Some(self.path())
    }

    fn has_file(&self, path: &str) -> bool {
        self.tree.has_file(path)
    }

    fn list_files(&self, folder: &str) -> Result<Vec<String>> {
        if !folder.is_empty() {
            self.tree.path_to_write(paths::inside(folder)?)?;
        }
        self.tree.files(folder)
    }

    fn modified(&self, path: &str) -> Option<jiff::Timestamp> {
        self.tree.state_of(path).map(|file| file.modified)
    }

    fn is_ignored(&self, path: &str) -> bool {
        self.tree.is_ignored_in_project(path)
    }

    fn read_file(&self, path: &FilePath) -> Result<Option<Vec<u8>>> {
        self.tree.path_to_write(path.as_str())?;
        self.tree.read_file(path.as_str())
    }
}

impl History for FolderStore {
    fn revisions(&self, id: &PageId, skip: usize, limit: usize) -> Result<Vec<Revision>> {
        self.past().revisions(id, skip, limit)
    }

    fn read_revision(&self, id: &PageId, revision: &RevisionId) -> Result<Page> {
        self.past().read(id, revision)
    }

    fn list_deleted(&self, space: &Space) -> Result<Vec<PageRef>> {
        self.past().deleted(space)
    }

    fn changes(&self, visit: &mut dyn FnMut(ChangeRecord) -> ControlFlow<()>) -> Result<()> {
        self.state.check()?;
        change_log::visit(&self.state, |entry| visit(entry.into_record())).map_err(unreadable_log)
    }

    fn change(&self, id: &ChangeId) -> Result<Option<ChangeRecord>> {
        self.state.check()?;
        Ok(change_log::find(&self.state, id)
            .map_err(unreadable_log)?
            .map(|entry| entry.into_record()))
    }

    fn recorded_page(&self, state: &PageState) -> Result<Page> {
        let text = self.recorded_bytes(&PageOrFile::Page(state.id.clone()), &state.revision)?;
        Ok(self.tree.page(&state.id, decode(state.id.as_str(), text)?))
    }

    fn recorded_bytes(&self, name: &PageOrFile, revision: &RevisionId) -> Result<Vec<u8>> {
        self.past().recorded(name, revision)
    }
}

fn unreadable_log(cause: std::io::Error) -> Error {
    Error::io("read the list of changes", &cause)
}

impl Writer for FolderStore {
    fn check_file(&self, path: &FilePath) -> Result<()> {
        self.tree.check_writable(path.as_str(), &self.tree.path_to_write(path.as_str())?)
    }

    fn commit(&self, commit: &Commit<'_>) -> Result<Outcome> {
        let steps = commit::prepare(&self.tree, commit)?;
        let replaced = commit::only_replaced_file(&steps).map(str::to_owned);
        let purpose = replaced.as_deref().map_or(Purpose::Anything, Purpose::Replace);
        self.locked(purpose, commit.deadline, |holder| holder.commit(commit, steps))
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
        if watcher.is_none() && !is_due && !list_all {
            return Ok(Changed::Pages(unread));
        }
        let paths =
            watcher.as_ref().filter(|_| !list_all).and_then(|watcher| watcher.changes(self.path()));
        // New patterns can hide or show any page, and an event may spell a name as the disk does not.
        let is_plain = |path: &String| {
            !path.ends_with(".gitignore") && self.tree.spellings.of(self.path(), path) == *path
        };
        if let Some(paths) = paths.filter(|paths| paths.iter().all(is_plain)) {
            let pages = paths
                .iter()
                .filter_map(|path| self.tree.page_of(path).filter(|_| !self.tree.is_ignored(path)));
            return Ok(Changed::Pages(pages.chain(unread).collect()));
        }
        *watcher = None;
        let (listing, new_watcher) = self.list_and_watch()?;
        *watcher = new_watcher;
        Ok(listing)
    }

    fn load(&self, id: &PageId) -> Result<Loaded> {
        let loaded = self.tree.load(id);
        if matches!(&loaded, Loaded::Unreadable { cause, .. } if cause.kind == ErrorKind::Unavailable)
        {
            let mut unread = self.unread.lock();
            if !unread.contains(id) {
                unread.push(id.clone());
            }
        }
        Ok(loaded)
    }

    /// A listing has just shown each file, so this leaves out the checks that a read by id needs.
    fn scan(
        &self,
        is_wanted: &(dyn Fn(&PageId) -> bool + Sync),
        visit: &(dyn Fn(PageId, Option<&str>) + Sync),
    ) -> Result<()> {
        let files = self.tree.pages(&|_, _| {}, |id, entry| {
            (is_file(entry) && is_wanted(&id)).then(|| (id, entry.path()))
        })?;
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
        self.tree.pages(&|_, _| {}, |id, _| id)
    }

    fn listing(&self) -> Result<Vec<Listed>> {
        self.tree.pages(&|_, _| {}, |id, entry| {
            // Where two files could be the page, the first one is.
            let first = self.tree.layout.files_of(&id).into_iter().next();
            let is_this = |path: &String| Path::new(path).file_name() == Some(&entry.file_name());
            Listed { plain_file: first.filter(|path| is_file(entry) && is_this(path)), id }
        })
    }

    fn load_listed(&self, page: &Listed) -> Result<Loaded> {
        let plain = page.plain_file.as_ref().map(|path| self.tree.load_plain_file(path));
        plain.map_or_else(|| self.load(&page.id), Ok)
    }

    fn path_of(&self, id: &PageId, old_id: Option<&PageId>) -> String {
        self.tree.name_to_write(id, old_id).unwrap_or_default()
    }

    fn syntax_of(&self, path: &str) -> Syntax {
        self.tree.layout.syntax(path)
    }

    fn file_state(&self, id: &PageId) -> Option<FileState> {
        self.tree.file_state(id)
    }
}

fn is_file(entry: &std::fs::DirEntry) -> bool {
    entry.file_type().is_ok_and(|kind| kind.is_file())
}
