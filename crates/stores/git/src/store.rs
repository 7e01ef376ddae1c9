//! The [`Store`] over a mirror.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use wikismith_wiki::{
    Backend, Capabilities, Catalog, Change, ChangeId, ChangeRecord, Commit, Deadline, Error,
    History, Kept, Names, Outcome, Page, PageId, PageRef, PageState, Provider, Queries, Reader,
    Result, Revision, RevisionId, Saved, SavedPage, Space, Store, Version, Writer, digest,
};

use crate::feed::MirrorFeed;
use crate::host::{Committer, Host};
use crate::log::Log;
use crate::mirror::Mirror;
use crate::names::long_name_notice;
use crate::remote::Remote;
use crate::tree::{File, Tree};
use crate::write::{self, Landed, Write};
use crate::{changes, history};

pub struct GitStore {
    mirror: Arc<Mirror>,
    committer: OnceLock<Committer>,
}

impl GitStore {
    /// `folder` will hold the mirror and its search index. Nothing is fetched or written yet.
    pub fn new(remote: Remote, host: Arc<dyn Host>, folder: PathBuf) -> Self {
        Self { mirror: Arc::new(Mirror::new(remote, host, folder)), committer: OnceLock::new() }
    }

    /// This store as a whole wiki, with a catalog by its host's rules for links.
    pub fn backend(self: &Arc<Self>) -> Backend {
        let git = &self.mirror.git;
        let feed = Arc::new(MirrorFeed::new(Arc::clone(&self.mirror)));
        let catalog = Catalog::new(feed, git.host.link_rules(), Some(git.folder.join("index")));
        Backend::new(self.clone(), self.clone()).with_catalog(Arc::new(catalog))
    }

    /// Whether a fetch has shown that the wiki exists and has had a page.
    pub fn has_fetched(&self) -> bool {
        self.mirror.tree().head.is_some()
    }

    /// Catches up with the server, and returns the pages as they are now.
    pub fn fetch(&self) -> Result<Arc<Tree>> {
        self.mirror.refresh(None)
    }

    pub fn text(&self, id: &PageId, file: &File) -> Result<String> {
        self.mirror.text(id, &file.blob)
    }

    /// The history up to `tree`.
    pub fn log(&self, tree: &Tree) -> Result<Arc<Log>> {
        self.mirror.log(tree)
    }

    /// The newest commit up to `tree` that touched `file`.
    pub fn last_commit(&self, tree: &Tree, file: &File) -> Result<Option<String>> {
        self.mirror.newest(None, tree, &["--", &file.path])
    }

    /// Makes one commit of all the writes. `None` if a page was not as expected.
    pub fn write(
        &self,
        writes: &[Write<'_>],
        message: &str,
        deadline: &Deadline,
    ) -> Result<Option<Landed>> {
        self.mirror.git.host.check_push()?;
        write::commit(&self.mirror, writes, self.committer()?, message, deadline)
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
        Ok(Page {
            id: id.clone(),
            title: tree.naming.title(id, &text),
            syntax,
            syntax_name: tree.naming.syntax_name(path),
            version: version(&text),
            text,
        })
    }
}

impl Store for GitStore {
    fn capabilities(&self) -> Capabilities {
        Capabilities {
            atomic_write: true,
            atomic_batch: true,
            files: false,
            keeps_deleted: true,
            spaces: self.mirror.tree().naming.has_spaces(),
            list: Provider::Store,
            search: Provider::Catalog,
            backlinks: Provider::Catalog,
            lint: Provider::Catalog,
            moves: Provider::Catalog,
        }
    }
}

impl Names for GitStore {
    fn parse_id(&self, name: &str) -> Result<PageId> {
        self.mirror.tree().naming.parse_id(name)
    }

    fn find(&self, name: &str) -> Result<Vec<PageId>> {
        Ok(self.mirror.tree().find(name))
    }

    fn id_for_title(&self, title: &str, space: &Space) -> Result<PageId> {
        self.mirror.tree().naming.id_for_title(title, space)
    }
}

impl Reader for GitStore {
    fn refresh(&self) -> Result<()> {
        self.fetch().map(drop)
    }

    fn read(&self, id: &PageId) -> Result<Option<Page>> {
        let tree = self.mirror.tree();
        tree.get(id).map(|file| self.page(&tree, id, &file.path, &file.blob)).transpose()
    }

    fn has_file(&self, path: &str) -> bool {
        self.mirror.tree().has_other_file(path)
    }
}

impl Queries for GitStore {
    fn list(&self, space: &Space) -> Result<Vec<PageRef>> {
        let mut pages = self.mirror.tree().list();
        pages.retain(|page| space.contains(&page.id));
        Ok(pages)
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
        self.page(&tree, id, path, blob)
    }

    fn changes(&self, visit: &mut dyn FnMut(ChangeRecord) -> ControlFlow<()>) -> Result<()> {
        let tree = self.mirror.tree();
        let log = self.mirror.log(&tree)?;
        let _stopped =
            log.commits().iter().try_for_each(|commit| visit(changes::record(&tree, commit)));
        Ok(())
    }

    fn change(&self, id: &ChangeId) -> Result<Option<ChangeRecord>> {
        let tree = self.mirror.tree();
        let log = self.mirror.log(&tree)?;
        let found =
            log.commits().iter().find(|commit| history::names_commit(id.as_str(), &commit.id));
        Ok(found.map(|commit| changes::record(&tree, commit)))
    }

    fn describe_kept(&self, state: &PageState) -> Result<Page> {
        let tree = self.mirror.tree();
        let path = tree.naming.files_of(&state.id).into_iter().next().unwrap_or_default();
        self.page(&tree, &state.id, &path, state.revision.as_str())
    }

    fn read_kept(&self, kept: Kept<'_>, blob: &RevisionId) -> Result<Vec<u8>> {
        let name = match kept {
            Kept::Page(id) => id,
            Kept::File(path) => path.as_id(),
        };
        self.mirror.blob(None, name, blob.as_str())
    }

    fn list_deleted(&self, space: &Space) -> Result<Vec<PageRef>> {
        let tree = self.mirror.tree();
        let deleted = self.mirror.log(&tree)?.deleted(&tree);
        Ok(deleted.iter().filter(|id| space.contains(id)).map(|id| tree.page_ref(id)).collect())
    }
}

impl Writer for GitStore {
    fn commit(&self, commit: &Commit<'_>) -> Result<Outcome> {
        let (changes, before) = (commit.changes.changes(), self.mirror.tree());
        for change in changes {
            if matches!(change, Change::Rename { to, .. } if before.get(&to.id).is_some()) {
                return Err(Error::already_exists(change.id()));
            }
        }
        let writes: Vec<Write<'_>> = changes.iter().flat_map(Write::all_for).collect();
        let Some(landed) =
            self.write(&writes, &changes::message(&before, commit), commit.deadline)?
        else {
            return Ok(Outcome::Stale);
        };
        let mut previous = landed.previous.map(RevisionId::new);
        let pages = changes.iter().map(|change| SavedPage {
            version: change.new_text().map(version),
            previous_revision: previous.take(),
            merged_text: None,
        });
        let notice = changes.iter().find_map(|change| notice(&before, change));
        Ok(Outcome::Saved(Saved {
            pages: pages.collect(),
            change: Some(ChangeId::new(landed.commit)),
            notice,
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
