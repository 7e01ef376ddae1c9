//! The [`Store`] over a mirror.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use parking_lot::Mutex;
use wikismith_wiki::{
    Backend, Capabilities, Catalog, Change, ChangeId, ChangeRecord, ChangeSet, Commit, Deadline,
    Error, ErrorKind, FileChange, FilePath, FolderMove, History, LinkRules, ListedPage, Notice,
    Outcome, Page, PageFile, PageId, PageOrFile, PageRef, PageState, Person, Provider, Queries,
    Reader, Result, Revision, RevisionId, Saved, SavedPage, Space, Store, Version, WRITE_TIMEOUT,
    Writer, digest, limits, paths,
};

use crate::contents::{Base, Contents, Write};
use crate::feed::MirrorFeed;
use crate::filters::Filters;
use crate::finder::Finder;
use crate::host::{Committer, FirstPage, Host};
use crate::log::Log;
use crate::mirror::Mirror;
use crate::names::{Naming, long_name_notice};
use crate::remote::Remote;
use crate::tree::{File, Tree};
use crate::write::{self, Landed};
use crate::{changes, history};

pub struct GitStore {
    mirror: Arc<Mirror>,
    committer: OnceLock<Committer>,
    /// Why nothing may be written, if that is so.
    read_only: OnceLock<Error>,
    /// When the last fetch began that has ended. All that was pushed before then is here.
    fetched_up_to: Mutex<Option<Instant>>,
}

impl GitStore {
    /// `folder` will hold the mirror and its search index. Nothing is fetched or written yet.
    pub fn new(
        remote: Remote,
        host: Arc<dyn Host>,
        naming: Arc<dyn Naming>,
        folder: PathBuf,
    ) -> Self {
        let mirror = Arc::new(Mirror::new(remote, host, naming, folder));
        Self {
            mirror,
            committer: OnceLock::new(),
            read_only: OnceLock::new(),
            fetched_up_to: Mutex::default(),
        }
    }

    /// This store as a whole wiki, with a catalog by these rules for links.
    pub fn backend(self: &Arc<Self>, rules: Arc<dyn LinkRules>) -> Backend {
        let catalog = Arc::new(Catalog::new(self.feed(), rules, Some(self.index_folder().into())));
        let names = Finder { mirror: Arc::clone(&self.mirror), catalog: Arc::clone(&catalog) };
        Backend::new(self.clone(), Arc::new(names)).with_catalog(catalog)
    }

    pub(crate) fn feed(&self) -> Arc<MirrorFeed> {
        Arc::new(MirrorFeed::new(Arc::clone(&self.mirror)))
    }

    pub(crate) fn index_folder(&self) -> PathBuf {
        self.mirror.git.folder.join("index")
    }

    /// Takes the rules that the files of the first fetch call for.
    pub(crate) fn adopt(&self, naming: Arc<dyn Naming>) -> Result<()> {
        self.mirror.adopt(naming)
    }

    /// From now on every write fails with `cause`, and every call is told of that.
    pub(crate) fn refuse_writes(&self, cause: Error) {
        self.read_only.get_or_init(|| cause);
    }

    fn check_not_read_only(&self) -> Result<()> {
        self.read_only.get().cloned().map_or(Ok(()), Err)
    }

    /// Whether any commit up to `tree` has touched this path from the repository's root.
    pub(crate) fn has_ever_had(&self, tree: &Tree, path: &str) -> Result<bool> {
        Ok(self.mirror.newest(None, tree, &["--", path])?.is_some())
    }

    /// The files as of the last fetch.
    pub(crate) fn tree(&self) -> Arc<Tree> {
        self.mirror.tree()
    }

    /// Whether a fetch has shown that the wiki exists and has had a page.
    pub fn has_fetched(&self) -> bool {
        self.mirror.tree().head.is_some()
    }

    /// Catches up with the server, and returns the pages as they are now.
    pub fn fetch(&self) -> Result<Arc<Tree>> {
        let began = Instant::now();
        self.mirror.refresh(None).inspect(|_| *self.fetched_up_to.lock() = Some(began))
    }

    pub fn text(&self, id: &PageId, file: &File) -> Result<String> {
        self.mirror.text(id, &file.blob)
    }

    /// Fetches those of these files of `tree` that the mirror lacks, in one request.
    pub fn prefetch<'a>(
        &self,
        tree: &Tree,
        files: impl Iterator<Item = &'a File> + Clone,
    ) -> Result<()> {
        let Some(commit) = tree.commit() else { return Ok(()) };
        let blobs = files.map(|file| &*file.blob);
        let fetch = || self.mirror.fetch_missing(&["--no-walk", commit], blobs.clone());
        self.mirror.or_rebuild(None, fetch)
    }

    /// The history up to `tree`.
    pub fn log(&self, tree: &Tree) -> Result<Arc<Log>> {
        self.mirror.log(tree)
    }

    /// The newest commit up to `tree` that touched `file`.
    pub fn last_commit(&self, tree: &Tree, file: &File) -> Result<Option<String>> {
        self.mirror.newest(None, tree, &["--", &self.mirror.git.remote.in_repository(&file.path)])
    }

    /// Refuses what would reach a path of `tree` that has a `filter` attribute.
    pub fn check_filters(
        &self,
        tree: &Tree,
        writes: &[Write<'_>],
        files: &[FileChange],
    ) -> Result<()> {
        let mirror = &*self.mirror;
        let Some(filters) = Filters::of(mirror, None, tree)? else { return Ok(()) };
        let contents = Contents { writes, files, is_undo: false, person: None };
        filters.check(&contents.edits(&Base { mirror, lock: None, tree })?)
    }

    /// Makes one commit of all the writes. `None` if a page was not as expected.
    pub fn write(
        &self,
        writes: &[Write<'_>],
        message: &str,
        person: Option<&Person>,
        deadline: &Deadline,
    ) -> Result<Option<Landed>> {
        self.push(Contents { writes, files: &[], is_undo: false, person }, message, deadline)
    }

    fn push(
        &self,
        contents: Contents<'_>,
        message: &str,
        deadline: &Deadline,
    ) -> Result<Option<Landed>> {
        self.check_not_read_only()?;
        self.mirror.git.host.check_push()?;
        write::commit(&self.mirror, contents, self.committer()?, message, deadline)
    }

    /// The second commit of a change whose page is saved already.
    fn add_files(
        &self,
        files: &[FileChange],
        message: &str,
        person: Option<&Person>,
    ) -> Result<ChangeId> {
        let pushed = self.push(
            Contents { writes: &[], files, is_undo: false, person },
            message,
            &Deadline::after(WRITE_TIMEOUT),
        );
        let taken =
            || Error::new(ErrorKind::AlreadyExists, "Someone has just added such a file", "");
        let hint = "The page is saved, but not its files. Attach those.";
        let landed = pushed.and_then(|landed| landed.ok_or_else(taken));
        Ok(ChangeId::new(landed.map_err(|cause| cause.with_hint(hint).after_writing())?.commit))
    }

    fn committer(&self) -> Result<&Committer> {
        if let Some(committer) = self.committer.get() {
            return Ok(committer);
        }
        let committer = self.mirror.git.host.committer()?.unwrap_or_default();
        Ok(self.committer.get_or_init(|| committer))
    }

    fn page(&self, tree: &Tree, id: &PageId, path: &str, blob: &str) -> Result<Page> {
        let (text, syntax) = (self.mirror.text(id, blob)?, tree.naming.syntax(path));
        let is_its_file = |path: &FilePath| tree.id_of_path(path.as_str()).as_ref() == Some(id);
        let file = FilePath::new(path).ok().filter(is_its_file).map(|path| PageFile {
            path,
            mode: None,
            owner: None,
            like: None,
        });
        Ok(Page {
            id: id.clone(),
            title: tree.naming.title(id, path, &text),
            syntax,
            syntax_name: tree.naming.syntax_name(path),
            version: version(&text),
            facts: Default::default(),
            text,
            file,
        })
    }
}

impl Store for GitStore {
    fn capabilities(&self) -> Capabilities {
        let naming = &self.mirror.tree().naming;
        let list = if naming.has_titles_in_text() { Provider::Catalog } else { Provider::Store };
        Capabilities { spaces: naming.has_spaces(), list, ..Capabilities::OF_FILES }
    }
}

impl Reader for GitStore {
    fn refresh(&self, started: Instant) -> Result<Notice> {
        let is_fresh = *self.fetched_up_to.lock() > Some(started);
        if !is_fresh {
            self.fetch()?;
        }
        let mut notice = Notice::default();
        notice.extend(self.read_only.get().map(|cause| format!("{}.", cause.message)));
        Ok(notice)
    }

    fn read(&self, id: &PageId) -> Result<Option<Page>> {
        let tree = self.mirror.tree();
        tree.get(id).map(|file| self.page(&tree, id, &file.path, &file.blob)).transpose()
    }

    fn has_file(&self, path: &str) -> bool {
        let tree = self.mirror.tree();
        // A host without folders serves a page's file, or a folder, under no address.
        if tree.naming.has_spaces() { tree.has_path(path) } else { tree.other_file(path).is_some() }
    }

    fn list_files(&self, folder: &str) -> Result<Vec<String>> {
        let tree = self.mirror.tree();
        Ok(tree.paths_in(folder).map(str::to_owned).collect())
    }

    /// Where a folder joins one that exists, their lists of pages are joined by the commit.
    fn folder_move(&self, from: &str, to: &str) -> Result<FolderMove> {
        let tree = self.mirror.tree();
        let is_joined = |path: &str| {
            let inner = paths::inside(from, paths::folder(path)).unwrap_or_default();
            tree.naming.lists_its_folder(path) && tree.has_path(&paths::join(to, inner))
        };
        let moving = tree.paths_in(from).filter(|path| !is_joined(path)).map(str::to_owned);
        Ok(FolderMove { moving: moving.collect(), staying: Vec::new() })
    }

    fn read_file(&self, path: &FilePath) -> Result<Option<Vec<u8>>> {
        self.mirror.file(None, &self.mirror.tree(), path.as_str())
    }
}

impl Queries for GitStore {
    fn list(&self, space: &Space) -> Result<Vec<ListedPage>> {
        let pages = self.mirror.tree().list().into_iter();
        Ok(pages.filter(|page| space.contains(&page.id)).map(ListedPage::from).collect())
    }
}

impl History for GitStore {
    fn revisions(&self, id: &PageId, skip: usize, limit: usize) -> Result<Vec<Revision>> {
        history::revisions(&self.mirror, id, skip, limit)
    }

    fn read_revision(&self, id: &PageId, revision: &RevisionId) -> Result<Page> {
        let tree = self.mirror.tree();
        let log = self.mirror.log(&tree)?;
        let (path, blob) = history::file_at(&log, &tree, id, revision)?;
        let has_moved = tree.get(id).is_none_or(|file| file.path != path);
        let id_then = tree.id_of_path(path).filter(|_| has_moved).unwrap_or_else(|| id.clone());
        Ok(Page { id: id_then, ..self.page(&tree, id, path, blob)? })
    }

    fn changes(&self, visit: &mut dyn FnMut(ChangeRecord) -> ControlFlow<()>) -> Result<()> {
        let tree = self.mirror.tree();
        let log = self.mirror.log(&tree)?;
        let _stopped =
            log.commits().iter().try_for_each(|commit| visit(changes::record(&tree, commit)));
        Ok(())
    }

    /// A commit that is rebased, picked or merged keeps its author's date.
    fn is_ordered_by_date(&self) -> bool {
        false
    }

    fn change(&self, id: &ChangeId) -> Result<Option<ChangeRecord>> {
        let tree = self.mirror.tree();
        let log = self.mirror.log(&tree)?;
        let found =
            log.commits().iter().find(|commit| history::names_commit(id.as_str(), &commit.id));
        Ok(found.map(|commit| changes::record(&tree, commit)))
    }

    fn recorded_page(&self, state: &PageState) -> Result<Page> {
        let tree = self.mirror.tree();
        let path = state.file.as_ref().map_or("", |file| file.path.as_str());
        self.page(&tree, &state.id, path, state.revision.as_str())
    }

    fn recorded_bytes(&self, name: &PageOrFile, blob: &RevisionId) -> Result<Vec<u8>> {
        self.mirror.blob(None, name.as_ref(), blob.as_str(), limits::check_file)
    }

    fn list_deleted(&self, space: &Space) -> Result<Vec<PageRef>> {
        let tree = self.mirror.tree();
        let deleted = self.mirror.log(&tree)?.deleted(&tree);
        Ok(deleted.iter().filter(|id| space.contains(id)).map(|id| tree.page_ref(id)).collect())
    }
}

impl Writer for GitStore {
    fn check_file(&self, path: &FilePath) -> Result<()> {
        self.mirror.tree().check_free(path.as_str())
    }

    /// The push checks all of this again, but a preview and a proposal make none.
    fn check_changes(&self, changes: &ChangeSet) -> Result<()> {
        self.check_not_read_only()?;
        let tree = self.mirror.tree();
        let writes: Vec<Write<'_>> =
            changes.pages().iter().flat_map(|change| Write::all_for(&tree, change)).collect();
        self.check_filters(&tree, &writes, changes.files())
    }

    fn shows_messages_alone(&self) -> bool {
        true
    }

    fn commit(&self, commit: &Commit<'_>) -> Result<Outcome> {
        let (changes, before) = (commit.changes.pages(), self.mirror.tree());
        for change in changes {
            if change.moved_from().is_some() && before.get(change.id()).is_some() {
                return Err(Error::already_exists(change.id()));
            }
        }
        let writes: Vec<Write<'_>> =
            changes.iter().flat_map(|change| Write::all_for(&before, change)).collect();
        let (files, message) = (commit.changes.files(), changes::message(&before, commit));
        // A host that starts a wiki by itself takes only a page, so the files follow that.
        let is_by_host = matches!(self.mirror.git.host.first_page(), FirstPage::ByHost);
        let (files, later) =
            files.split_at(if is_by_host && before.head.is_none() { 0 } else { files.len() });
        let (is_undo, person) = (!commit.note.undoes().is_empty(), commit.author.person());
        let Some(landed) = self.push(
            Contents { writes: &writes, files, is_undo, person },
            &message,
            commit.deadline,
        )?
        else {
            return Ok(Outcome::Stale);
        };
        let mut commits = vec![ChangeId::new(landed.commit)];
        if !later.is_empty() {
            commits.push(self.add_files(later, &message, person)?);
        }
        let mut previous = landed.previous.map(RevisionId::new);
        let pages = changes.iter().map(|change| SavedPage {
            version: change.new_text().map(version),
            previous_revision: previous.take(),
            merged_text: None,
        });
        let mut all = landed.notice;
        all.extend(changes.iter().find_map(|change| notice(&before, change)));
        Ok(Outcome::Saved(Saved {
            pages: pages.collect(),
            change: ChangeId::joined(&commits),
            notice: all.text(),
        }))
    }
}

/// It comes from the page alone, so a commit to another page is no conflict.
fn version(text: &str) -> Version {
    Version::new(digest(text))
}

fn notice(before: &Tree, change: &Change) -> Option<String> {
    match change {
        Change::Create { page, .. } | Change::Rename { to: page, .. } => {
            long_name_notice(before.naming.files_of(&page.id).first()?)
        }
        Change::Delete { page } => shared_id_notice(before, &page.id),
        Change::Update { .. } => None,
    }
}

/// Where the host lists two files under one id, deleting one passes the id to the other.
fn shared_id_notice(tree: &Tree, deleted: &PageId) -> Option<String> {
    let own = &tree.get(deleted)?.path;
    let (listed, path_id) = (tree.naming.page_of(own)?, tree.naming.path_id(own)?);
    let shares_id = |path: &str| path != own && tree.naming.page_of(path).as_ref() == Some(&listed);
    tree.iter().any(|(_, file)| shares_id(&file.path)).then(|| {
        let (listed, path_id) = (listed.as_str(), path_id.as_str());
        format!("Another file now has the id {listed:?}, so restore this page as {path_id:?}.")
    })
}
