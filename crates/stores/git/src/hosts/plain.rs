//! A folder of documents on a branch, under the rules of its flavour.

use std::sync::{Arc, Weak};

use wikismith_flavours::{Entry, Flavour, ProjectFiles, Site};
use wikismith_markup::Syntax;
use wikismith_wiki::{
    Backend, Error, ErrorKind, Found, FoundLine, Layout, LineTest, PageId, PathTest, Result, Space,
    Stamp, paths,
};

use crate::names::Naming;
use crate::store::GitStore;
use crate::tree::Tree;

/// A search reads no more files than this, since each may have to be fetched.
const MOST_SEARCHED: usize = 500;

pub(super) fn open(store: &Arc<GitStore>, path: &str, flavour: Option<Flavour>) -> Result<Backend> {
    let files = Arc::new(InCommit { store: Arc::downgrade(store), folder: path.to_owned() });
    // Git keeps no empty folder, so one whose pages are all deleted is known only by its past.
    let tree = store.tree();
    let has_files = tree.paths_in("").next().is_some();
    if store.has_fetched() && !has_files && !path.is_empty() && !store.has_ever_had(&tree, path)? {
        let message = format!("The branch has no folder {path:?}");
        return Err(Error::new(ErrorKind::NotFound, message, "Set `path` to one that it has."));
    }
    let site = Arc::new(Site::open(flavour, files, path)?);
    store.adopt(site.clone())?;
    Ok(wikismith_flavours::backend(
        site,
        store.clone(),
        store.feed(),
        Some(store.index_folder().into()),
    ))
}

/// The repository's files as of the last fetch. The store holds its rules, which hold this.
struct InCommit {
    store: Weak<GitStore>,
    /// The wiki's folder, at which the store's own paths start.
    folder: String,
}

impl InCommit {
    fn tree(&self) -> Option<Arc<Tree>> {
        Some(self.store.upgrade()?.tree())
    }

    fn prefetch(&self, paths: &[String]) {
        let (Some(store), Some(tree)) = (self.store.upgrade(), self.tree()) else { return };
        let files = paths.iter().filter_map(|path| tree.file(&self.own(path)));
        // Each read still fetches what is missing, and so meets the fault itself.
        if let Err(cause) = store.prefetch(&tree, files) {
            tracing::debug!("cannot fetch the project's files: {cause}");
        }
    }

    /// The store's path for one from the repository's root.
    fn own(&self, path: &str) -> String {
        paths::relative(&self.folder, path)
    }
}

impl ProjectFiles for InCommit {
    fn read(&self, path: &str) -> Option<String> {
        let (store, tree) = (self.store.upgrade()?, self.tree()?);
        let file = tree.file(&self.own(path)).filter(|file| file.is_regular())?;
        let text = store.text(&PageId::new(path).ok()?, file);
        text.inspect_err(|cause| tracing::debug!("cannot read {path}: {cause}")).ok()
    }

    fn read_all(
        &self,
        paths: &[String],
        is_wanted: &dyn Fn(usize, &str) -> bool,
    ) -> Vec<(usize, String)> {
        self.prefetch(paths);
        let texts = paths.iter().enumerate().filter_map(|(at, path)| Some((at, self.read(path)?)));
        texts.filter(|(at, text)| is_wanted(*at, text)).collect()
    }

    fn entries(&self, folder: &str, most: usize) -> Vec<Entry> {
        let (Some(tree), path) = (self.tree(), self.own(folder)) else { return Vec::new() };
        // The store's paths do not spell the way from here down to the wiki's own folder.
        let way_down = paths::inside(folder, &self.folder).and_then(|rest| rest.split('/').next());
        let names = tree
            .names_in(&path)
            .into_iter()
            .chain(way_down.filter(|name| !name.is_empty()).map(str::to_owned));
        let entry = |name: String| {
            let file = tree.file(&self.own(&paths::join(folder, &name)));
            Entry {
                is_folder: file.is_none(),
                is_file: file.is_some_and(|file| file.is_regular()),
                name,
            }
        };
        names.take(most).map(entry).collect()
    }

    fn exists(&self, path: &str) -> bool {
        self.tree().is_some_and(|tree| tree.has_path(&self.own(path)))
    }

    /// A folder has that of the whole commit.
    fn stamp(&self, path: &str) -> Option<Stamp> {
        let tree = self.tree()?;
        let id = tree.file(&self.own(path)).map(|file| &*file.blob).or(tree.commit())?;
        u64::from_str_radix(id.get(..16)?, 16).ok().map(Stamp)
    }

    fn is_ignored(&self, _path: &str) -> bool {
        false
    }

    fn walk(&self, is_wanted: PathTest<'_>) -> Vec<String> {
        let Some(tree) = self.tree() else { return Vec::new() };
        let all = tree
            .files()
            .filter(|file| file.is_regular())
            .map(|file| paths::join(&self.folder, &file.path));
        all.filter(|path| paths::with_folders(path).all(|part| is_wanted(part, part != path)))
            .collect()
    }

    fn search(&self, paths: &[String], words: &[String], test: LineTest<'_>) -> Result<Found> {
        let is_text = |path: &&String| !paths::is_attachment(path) || path.ends_with(".txt");
        let mut texts: Vec<String> = paths.iter().filter(is_text).cloned().collect();
        let unsearched = texts.len().saturating_sub(MOST_SEARCHED);
        let mut found = Found { lines: Vec::new(), unsearched };
        texts.truncate(MOST_SEARCHED);
        self.prefetch(&texts);
        for path in &texts {
            let text = self.read(path).unwrap_or_default();
            let lines = text.lines().zip(1..).filter(|(line, _)| {
                words.iter().any(|word| line.contains(word)) && test(path, line)
            });
            found.lines.extend(lines.map(|(line, number)| FoundLine {
                path: path.clone(),
                number,
                text: line.to_owned(),
            }));
        }
        Ok(found)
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

    fn title(&self, id: &PageId, _path: &str, _text: &str) -> String {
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
