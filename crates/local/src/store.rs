//! The [`Store`] over a project's wiki folder.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use wikismith_markup::front_matter::{Key as Field, Metadata};
use wikismith_markup::{Syntax, markdown};
use wikismith_wiki::{
    Capabilities, Catalog, Commit, Entry, Error, ErrorKind, Key, LinkRules, LintLimits, Outcome,
    Page, PageId, PageRef, Progress, Result, Revision, RevisionId, Store, Version, digest,
    is_in_space,
};

use crate::folder::Folder;
use crate::history::{Header, History, Record, path_of};
use crate::index_page::IndexPage;
use crate::links::{LocalLinks, name_key, path_key};
use crate::move_mark::MoveMark;
use crate::names::{
    self, ENVIRONMENT, climbs_out, id_of_file, is_reserved, join, lower, normalise, parse_id,
};
use crate::state::State;
use crate::watch::Watcher;
use crate::{Config, FrontMatter, Labels, WIKI_FOLDER};

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// How long a write waits for the lock.
    pub lock_wait: Duration,
    /// Whether a read may create `.wikismith/` to keep the search index in.
    pub creates_state: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self { lock_wait: Duration::from_secs(20), creates_state: true }
    }
}

pub struct LocalStore {
    root: PathBuf,
    pub(crate) folder: Folder,
    pub(crate) state: State,
    pub(crate) options: Options,
    pub(crate) index_page: IndexPage,
    pub(crate) turn: Mutex<()>,
    pub(crate) me: Weak<Self>,
    pub(crate) catalog: Catalog,
    watcher: Mutex<Option<Watcher>>,
}

impl LocalStore {
    /// Reads and creates nothing yet.
    pub fn open(root: &Path, options: Options) -> Arc<Self> {
        let path = root.join(WIKI_FOLDER);
        let state = State::in_wiki(&path);
        let index_folder = (!state.path.is_symlink()).then(|| state.path.join("index"));
        Arc::new_cyclic(|me| Self {
            root: root.to_owned(),
            folder: Folder { path },
            state,
            options,
            index_page: IndexPage::default(),
            turn: Mutex::default(),
            me: me.clone(),
            catalog: Catalog::new(index_folder, Arc::new(LocalLinks)),
            watcher: Mutex::default(),
        })
    }

    pub fn folder(&self) -> &Path {
        &self.folder.path
    }

    /// Whether a page could be written, as far as that shows without writing one.
    pub fn check_access(&self) -> Result<()> {
        self.state.check()?;
        self.check_writable(&PageId::new("page"))?;
        #[cfg(unix)]
        if let Some(folder) = self.folder.path.ancestors().find(|folder| folder.exists()) {
            rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).map_err(|cause| {
                Error::io(format_args!("write in {}", folder.display()), &cause.into())
            })?;
        }
        Ok(())
    }

    pub fn on_progress(&self, progress: Progress) {
        self.catalog.on_progress(progress);
    }

    /// `text` is the page, or as much of it as holds the front matter.
    pub fn front_matter(&self, id: &PageId, title: &str, text: &str) -> FrontMatter {
        FrontMatter::read(title, text, || self.folder.modified(id))
    }

    fn pages_with(&self, key: &str) -> Result<Vec<Arc<Entry>>> {
        Ok(self.catalog()?.index().named(Key::new(key)).cloned().collect())
    }

    fn with_history<T>(
        &self,
        id: &PageId,
        read: impl FnOnce(Option<&History>) -> io::Result<T>,
    ) -> Result<T> {
        self.state.check()?;
        let history = History::read(path_of(&self.state.history(), id));
        history
            .and_then(|history| read(history.as_ref()))
            .map_err(|cause| Error::io(format_args!("read the history of {id}"), &cause))
    }
}

pub(crate) fn page(id: &PageId, text: String) -> Page {
    let metadata = Metadata::parse(&text);
    let given = metadata.text(Field::Title);
    let heading = if given.is_none() { markdown::survey(&text).title } else { None };
    let (title, version) =
        (LocalLinks.title(id, given, heading.as_deref()), Version::new(digest(&text)));
    Page {
        id: id.clone(),
        title,
        syntax: Syntax::Markdown,
        syntax_name: "markdown".to_owned(),
        text,
        version,
    }
}

/// `index.md` and `log.md` cannot even be read as pages.
fn is_generated(id: &PageId) -> bool {
    is_reserved(id.as_str()) && id.as_str() != ENVIRONMENT
}

fn check_space(space: &str) -> Result<()> {
    if space.is_empty() { Ok(()) } else { parse_id(space).map(drop) }
}

impl Store for LocalStore {
    fn capabilities(&self) -> Capabilities {
        Capabilities { atomic_write: true, catalog: true, keeps_deleted: true, spaces: true }
    }

    fn id(&self, name: &str) -> Result<PageId> {
        self.folder.real_id(&parse_id(name.trim())?)
    }

    fn find(&self, name: &str) -> Result<Vec<PageId>> {
        // A path is tried first and without the catalog, so a read never depends on an index.
        for id in [name, name.trim()].into_iter().filter_map(|name| parse_id(name).ok()) {
            let id = self.folder.real_id(&id)?;
            if self.folder.exists(&id) && !is_generated(&id) {
                return Ok(vec![id]);
            }
        }
        let name = name.trim();
        if climbs_out(name) {
            return Err(names::outside(name));
        }
        let mut pages = self.pages_with(&name_key(None, &normalise(name)))?;
        if pages.iter().any(|page| page.title == name) {
            pages.retain(|page| page.title == name);
        } else if pages.is_empty() && (name.contains('/') || names::is_markdown(name)) {
            let (folder, stem) = names::split(name);
            pages = self.pages_with(&path_key(&lower(&join(folder, stem))))?;
        }
        Ok(pages.iter().map(|page| PageId::new(&page.id)).collect())
    }

    fn place(&self, title: &str, space: &str) -> Result<PageId> {
        check_space(space)?;
        if climbs_out(title) {
            return Err(names::outside(title));
        }
        let plain = self.id(&join(space, &names::slug(title)))?;
        names::check_not_reserved(plain.as_str())?;
        names::check_not_reserved(id_of_file(&join(space, title)))?;
        let folder = names::split(plain.as_str()).0;
        // A deleted page keeps its name from other titles, so that it can still be restored.
        let last = self.with_history(&plain, |history| {
            Ok(history.map(History::last).transpose()?.flatten())
        })?;
        let is_held = last.is_some_and(|Record { header, .. }| {
            header.deleted
                && names::slug(&header.title) == names::slug(title)
                && normalise(&header.title) != normalise(title)
        });
        // One view of the catalog, so that a page made meanwhile is not taken for a rival's.
        let index = self.catalog()?.index();
        let same_title = index
            .named(Key::new(&name_key(Some(folder), &normalise(title))))
            .min_by_key(|page| &page.id);
        Ok(match (same_title, index.named(Key::new(&path_key(&lower(plain.as_str())))).next()) {
            (Some(page), _) => PageId::new(&page.id),
            (None, rival) if rival.is_some() || is_held => {
                PageId::new(join(folder, &names::distinct_slug(title)))
            }
            (None, _) => plain,
        })
    }

    fn compose(&self, page: &PageRef, content: &str) -> Result<String> {
        self.new_page(page, &Labels::default(), content)
    }

    fn read(&self, id: &PageId) -> Result<Option<Page>> {
        if is_generated(id) {
            return Ok(None);
        }
        Ok(self.folder.read(id)?.map(|text| page(id, text)))
    }

    fn read_revision(&self, id: &PageId, revision: &RevisionId) -> Result<Page> {
        // The digest alone names the text, so a page's `version` serves as a revision too.
        let version = revision.as_str().rsplit('-').next().unwrap_or_default();
        let kept = self.with_history(id, |history| {
            let Some(history) = history else { return Ok(None) };
            let texts = history.newest_first().map(|record| match record? {
                record if record.header.version == version => {
                    let then = PageId::new(&record.header.page);
                    Ok(history.text(&record)?.map(|text| Page { id: then, ..page(id, text) }))
                }
                _ => Ok(None),
            });
            texts.filter_map(io::Result::transpose).next().transpose()
        })?;
        match kept {
            Some(page) => Ok(page),
            None => self.read(id)?.filter(|page| page.version.as_str() == version).ok_or_else(|| {
                let hint = "Take a `revision` from the page's history, or a write's `previous_revision`.";
                Error::new(ErrorKind::NotFound, format!("{id} has no kept revision {:?}", revision.as_str()), hint)
            }),
        }
    }

    fn list(&self, space: &str) -> Result<Vec<PageRef>> {
        check_space(space)?;
        let index = self.catalog()?.index();
        Ok(index
            .entries()
            .filter(|page| is_in_space(&page.id, space))
            .map(|page| PageRef::from(&**page))
            .collect())
    }

    fn list_deleted(&self, space: &str) -> Result<Vec<PageRef>> {
        check_space(space)?;
        if !self.state.check()? {
            return Ok(Vec::new());
        }
        let list = || {
            let mut pages = Vec::new();
            for file in std::fs::read_dir(self.state.history())? {
                let path = file?.path();
                let Some(last) = History::read(path.clone())?
                    .map(|history| history.last())
                    .transpose()?
                    .flatten()
                else {
                    continue;
                };
                let Ok(id) = parse_id(&last.header.page) else { continue };
                if path == path_of(&self.state.history(), &id)
                    && is_in_space(id.as_str(), space)
                    && !self.folder.exists(&id)
                {
                    pages.push(PageRef { id, title: last.header.title });
                }
            }
            Ok(pages)
        };
        list().map_err(|cause| Error::io("list the deleted pages", &cause))
    }

    fn history(&self, id: &PageId, skip: usize, limit: usize) -> Result<Vec<Revision>> {
        let end = skip.saturating_add(limit);
        let mut headers: Vec<Header> = self.with_history(id, |history| {
            history
                .iter()
                .flat_map(|history| history.newest_first())
                .take(end)
                .map(|record| Ok(record?.header))
                .collect()
        })?;
        let is_kept = |page: &Page| {
            headers
                .first()
                .is_some_and(|last| !last.deleted && last.version == page.version.as_str())
        };
        // A file that cannot be read now still has a past.
        if let Some(page) = self.read(id).ok().flatten().filter(|page| !is_kept(page)) {
            let number = headers.first().map_or(1, |last| last.number + 1);
            headers.insert(0, Header { number, ..self.outside_edit(&page) });
        }
        Ok(headers.into_iter().take(end).skip(skip).map(Header::into_revision).collect())
    }

    fn commit(&self, commit: &Commit<'_>) -> Result<Outcome> {
        commit.change.pages().iter().try_for_each(|id| names::check_not_reserved(id.as_str()))?;
        self.write(commit)
    }

    fn is_half_moved(&self, from: &PageId, to: &PageId) -> bool {
        MoveMark::of(&self.state, from, to).is_set()
    }

    fn has_file(&self, path: &str) -> bool {
        self.id(path).is_ok() && self.folder.path.join(path).symlink_metadata().is_ok()
    }

    fn catalog(&self) -> Result<&Catalog> {
        let mut watcher = self.watcher.lock();
        let load = |id: &str| self.folder.load(id);
        if let Some(changed) =
            watcher.as_ref().and_then(|watcher| watcher.changes(&self.folder.path))
        {
            self.catalog.update(&changed, &load);
            return Ok(&self.catalog);
        }
        *watcher = None;
        let mut new = Watcher::new(&self.folder.path);
        let listing = std::thread::scope(|threads| {
            // The saved index is read while the folder is.
            threads.spawn(|| drop(self.catalog.index()));
            self.folder
                .scan(|path, folder| new = new.take().and_then(|new| new.watching(path, folder)))
        })?;
        if self.options.creates_state
            && !listing.is_empty()
            && let Err(error) = self.state.ensure()
        {
            tracing::debug!("the search index stays in memory: {error}");
        }
        self.catalog.reconcile(listing, &load);
        *watcher = new;
        Ok(&self.catalog)
    }

    fn lint_limits(&self) -> Result<LintLimits> {
        Ok(Config::load(&self.root)?.lint)
    }

    fn close(&self) {
        self.flush_index_page();
        self.save_overview();
        self.catalog.close();
    }
}
