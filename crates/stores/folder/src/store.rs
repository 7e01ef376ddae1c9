//! The [`Store`] over a folder.

mod feed;
mod locking;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use wikismith_wiki::{
    Capabilities, ChangeId, ChangeRecord, Commit, Deadline, Error, ErrorKind, FilePath, FolderMove,
    History, IndexFolder, Layout, Notice, Outcome, Page, PageId, PageOrFile, PageRef, PageState,
    Queries, Reader, Result, Revision, RevisionId, Space, Stamp, Store, Writer, decode,
};

use crate::identity::ProjectFolder;
use crate::ignored::{BadPattern, Ignored};
use crate::logged_change::LoggedChange;
use crate::ownership::{create_private_folders, is_more_private, is_private};
use crate::past::{Bookmarks, Past};
use crate::prepare::prepare;
use crate::settle::Findings;
use crate::shelved::present_part;
use crate::state::{Reach, State, key_of};
use crate::tree::Tree;
use crate::watch::Watcher;
use crate::writers::{Purpose, Writers};
use crate::{adopt, change_log, paths};

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// How long a write waits for the lock.
    pub lock_wait: Duration,
    /// Then no read creates the state folder, or rolls back an interrupted change.
    pub is_read_only: bool,
    /// Whether to watch the folder for changes, which pays only in a process that serves many calls.
    pub watches: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { lock_wait: Duration::from_secs(20), is_read_only: false, watches: true }
    }
}

/// A folder of the user's, in which nothing of ours stays. All paths are canonical.
#[derive(Debug, Clone, Copy)]
pub struct Plain<'a> {
    pub folder: &'a Path,
    /// The folder around it in which other files than pages are in reach.
    pub project: &'a Path,
    /// Where this user's histories are kept. Pages can be read without that.
    pub states: &'a Result<PathBuf>,
    /// Patterns as in `.gitignore`, for files that are no pages.
    pub ignore: &'a [String],
}

pub struct FolderStore {
    tree: Tree,
    state: State,
    options: Options,
    writers: Writers,
    /// Starts the names of this store's journals.
    writer: String,
    findings: Mutex<Findings>,
    /// The stamp that the folder of the journals had when it was last found empty.
    no_records_at: Mutex<Stamp>,
    bookmarks: Bookmarks,
    watcher: Mutex<Option<Watcher>>,
    /// Without a watcher, one listing serves until a call starts or a change is made.
    is_listing_due: AtomicBool,
    /// Whether git has come to ignore other files since the last listing.
    has_new_patterns: AtomicBool,
    /// The links in the wiki, each with the stamp of its file if it could be a page.
    symlinks: Mutex<BTreeMap<String, Option<Stamp>>>,
    /// The pages whose last reading failed. No event will say when that has passed.
    unread: Mutex<Vec<PageId>>,
}

impl FolderStore {
    /// A wiki at `path` in the folder `project`, which has its state in its own folder. Reads and
    /// creates nothing yet.
    pub fn open(project: &Path, path: PathBuf, layout: Arc<dyn Layout>, options: Options) -> Self {
        let state = State::inside(&path, ProjectFolder::open(project, !options.is_read_only));
        let project = path.clone();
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
        let project = ProjectFolder::open(plain.project, !options.is_read_only);
        let state = State::outside(plain.folder, project, plain.states);
        if !options.is_read_only
            && let Err(cause) = state.claim()
        {
            tracing::debug!("cannot note whose {} is: {cause}", state.path.display());
        }
        Ok(Self::new(tree, state, options))
    }

    fn new(tree: Tree, state: State, options: Options) -> Self {
        Self {
            tree,
            state,
            options,
            writers: Writers::default(),
            writer: format!("{:016x}", fastrand::u64(..)),
            findings: Mutex::default(),
            no_records_at: Mutex::new(Stamp::UNKNOWN),
            bookmarks: Bookmarks::default(),
            has_new_patterns: AtomicBool::new(false),
            symlinks: Mutex::default(),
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

    /// Whether the project's folder is still the one that this was opened in.
    pub fn is_in_place(&self) -> bool {
        self.state.project.check_in_place().is_ok()
    }

    /// A folder in `caches` for the search index of the wiki at `path`.
    pub fn index_folder_in(caches: &Path, path: &Path) -> IndexFolder {
        IndexFolder { path: caches.join(key_of(path)), make_parent: Some(create_private_folders) }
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
            crate::files::if_found(access).map_err(denied)?;
        }
        match self.state.lock_pages(Reach::Wiki, &Deadline::after(Duration::ZERO)) {
            // A writer that is at work shows that the lock can be had.
            Err(error) if error.kind != ErrorKind::Locked => Err(error),
            _ => Ok(()),
        }
    }

    /// Takes over the history that this folder had when it was at the path `old`.
    pub fn adopt(&self, old: &Path) -> Result<()> {
        self.locked(Purpose::Anything(Reach::Wiki), &self.lock_deadline(), |holder| {
            adopt::adopt(&self.state, old, &holder.lock)
        })
    }

    fn expire(&self) {
        self.is_listing_due.store(true, Ordering::SeqCst);
    }

    fn past(&self) -> Past<'_> {
        Past { tree: &self.tree, state: &self.state }
    }

    /// The changes that a crash has kept out of the list, newest first. Only a process that may
    /// not write has any.
    fn unlisted(&self) -> Result<Vec<LoggedChange>> {
        let mut entries = self.findings.lock().unlisted.clone();
        if !entries.is_empty() {
            let first = change_log::next_number(&self.state).map_err(unreadable_log)?;
            entries.iter_mut().zip(first..).for_each(|(entry, number)| entry.number = number);
        }
        Ok(entries.into_iter().rev().collect())
    }
}

impl Store for FolderStore {
    fn capabilities(&self) -> Capabilities {
        Capabilities::OF_FILES
    }
}

impl Queries for FolderStore {}

impl Reader for FolderStore {
    fn refresh(&self, _started: Instant) -> Result<Notice> {
        self.state.project.check_in_place()?;
        if self.tree.ignored.as_ref().is_some_and(Ignored::refresh) {
            self.has_new_patterns.store(true, Ordering::SeqCst);
        }
        self.expire();
        self.settle()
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
        self.locked(Purpose::Read, &self.lock_deadline(), |_| {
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

    fn linked_file(&self, id: &PageId) -> Option<FilePath> {
        FilePath::new(self.tree.linked_file(&self.tree.file_name(id)?)?).ok()
    }

    fn read_link(&self, path: &FilePath) -> Option<String> {
        self.tree.path_of_link(path.as_str()).ok().and_then(|_| self.tree.read_link(path.as_str()))
    }

    fn is_more_private(&self, file: &FilePath, other: Option<&FilePath>) -> bool {
        // The file of a page that is a symbolic link lies beside the wiki, so the way starts above both.
        let real = |path: &FilePath| {
            let path = self.path().join(path.as_str());
            if path.is_symlink() { path.canonicalize().unwrap_or(path) } else { path }
        };
        let (file, other) = (real(file), other.map(real));
        let is_inside = file.starts_with(self.path())
            && other.as_ref().is_none_or(|other| other.starts_with(self.path()));
        match (other, is_inside) {
            (None, true) => is_private(&file, self.path()),
            (Some(other), true) => is_more_private(&file, &other, self.path()),
            (other, false) => {
                is_more_private(&file, other.as_deref().unwrap_or(self.path()), &self.tree.project)
            }
        }
    }

    fn folder_move(&self, from: &str, to: &str) -> Result<FolderMove> {
        for folder in [from, to].into_iter().filter(|folder| !folder.is_empty()) {
            self.tree.path_to_write(paths::inside(folder)?)?;
        }
        self.tree.folder_move(from, to)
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
        if self.unlisted()?.into_iter().any(|entry| visit(entry.into_record()).is_break()) {
            return Ok(());
        }
        let mut fault = None;
        let listed = change_log::visit(&self.state, |entry| {
            match present_part(&self.tree, &self.state, entry) {
                Ok(entry) => {
                    entry.map_or(ControlFlow::Continue(()), |entry| visit(entry.into_record()))
                }
                Err(cause) => {
                    fault = Some(cause);
                    ControlFlow::Break(())
                }
            }
        });
        fault.map_or(listed, Err).map_err(unreadable_log)
    }

    fn change(&self, id: &ChangeId) -> Result<Option<ChangeRecord>> {
        self.state.check()?;
        let listed = change_log::find(&self.state, id)
            .and_then(|entry| {
                entry.map_or(Ok(None), |entry| present_part(&self.tree, &self.state, entry))
            })
            .map_err(unreadable_log)?;
        let unlisted = self.unlisted()?.into_iter().find(|entry| entry.id() == *id);
        Ok(listed.or(unlisted).map(LoggedChange::into_record))
    }

    fn recorded_page(&self, state: &PageState) -> Result<Page> {
        let text = self.recorded_bytes(&PageOrFile::Page(state.id.clone()), &state.revision)?;
        Ok(self.tree.page(&state.id, decode(state.id.as_str(), text)?))
    }

    fn recorded_bytes(&self, name: &PageOrFile, revision: &RevisionId) -> Result<Vec<u8>> {
        self.past().recorded(name, revision, &self.bookmarks)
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
        self.commit_steps(commit, prepare(&self.tree, commit)?)
    }
}
