//! A folder of documents on a branch, under the rules of its flavour.

use std::sync::{Arc, Weak};

use wikismith_flavours::{Flavour, ProjectFiles, Site, detect};
use wikismith_markup::Syntax;
use wikismith_wiki::{
    Backend, Error, ErrorKind, FilePath, Layout, PageId, Reader, Result, Space, paths,
};

use crate::names::Naming;
use crate::store::GitStore;

pub(super) fn open(store: &Arc<GitStore>, path: &str, flavour: Option<Flavour>) -> Result<Backend> {
    let files = Arc::new(InCommit { store: Arc::downgrade(store), folder: path.to_owned() });
    // Git keeps no empty folder, so one whose pages are all deleted is known only by its past.
    let tree = store.tree();
    let has_files = tree.paths_in("").next().is_some();
    if store.has_fetched() && !has_files && !path.is_empty() && !store.has_ever_had(&tree, path)? {
        let message = format!("The branch has no folder {path:?}");
        return Err(Error::new(ErrorKind::NotFound, message, "Set `path` to one that it has."));
    }
    let site =
        wikismith_flavours::open(flavour.unwrap_or_else(|| detect(&*files, path)), files, path);
    store.adopt(site.clone())?;
    Ok(wikismith_flavours::backend(site, store.clone(), store.feed(), Some(store.index_folder())))
}

/// The repository's files as of the last fetch. The store holds its rules, which hold this.
struct InCommit {
    store: Weak<GitStore>,
    /// The wiki's folder, at which the store's own paths start.
    folder: String,
}

impl ProjectFiles for InCommit {
    fn read(&self, path: &str) -> Option<String> {
        let path = FilePath::new(paths::relative(&self.folder, path)).ok()?;
        let bytes = self.store.upgrade()?.read_file(&path);
        let bytes = bytes.inspect_err(|cause| tracing::warn!("cannot read {path}: {cause}"));
        String::from_utf8(bytes.ok()??).ok()
    }

    fn list(&self, folder: &str) -> Vec<String> {
        let path = paths::relative(&self.folder, folder);
        let mut names =
            self.store.upgrade().map(|store| store.tree().names_in(&path)).unwrap_or_default();
        // The store's paths do not spell the way from here down to the wiki's own folder.
        let way_down = paths::inside(folder, &self.folder).and_then(|rest| rest.split('/').next());
        names.extend(way_down.filter(|name| !name.is_empty()).map(str::to_owned));
        names
    }

    fn exists(&self, path: &str) -> bool {
        let path = paths::relative(&self.folder, path);
        self.store.upgrade().is_some_and(|store| store.tree().has_path(&path))
    }
}

/// Callers' names go through the flavour's own finder, so only the rules for files matter here.
impl Naming for Site {
    fn has_spaces(&self) -> bool {
        true
    }

    fn has_titles_in_text(&self) -> bool {
        true
    }

    fn path_id(&self, path: &str) -> Option<PageId> {
        self.page_of(path).and(PageId::new(path).ok())
    }

    fn id_for_title(&self, title: &str, space: &Space) -> Result<PageId> {
        Ok(PageId::new(space.join(title))?)
    }
}

/// The rules until the repository's own files have been read.
pub(super) struct NoPages;

impl Layout for NoPages {
    fn page_of(&self, _path: &str) -> Option<PageId> {
        None
    }

    fn files_of(&self, _id: &PageId) -> Vec<String> {
        Vec::new()
    }

    fn syntax(&self, _path: &str) -> Syntax {
        Syntax::Other
    }

    fn title(&self, id: &PageId, _text: &str) -> String {
        id.to_string()
    }
}

impl Naming for NoPages {
    fn has_spaces(&self) -> bool {
        false
    }

    fn path_id(&self, _path: &str) -> Option<PageId> {
        None
    }

    fn id_for_title(&self, _title: &str, _space: &Space) -> Result<PageId> {
        Err(Error::unsupported("hold pages"))
    }
}
