//! Finding a page of a site by its path or its title, and naming a new one.

use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;
use wikismith_wiki::{
    Backend, Catalog, Conventions, Error, Feed, IndexFolder, IndexedPage, Layout, Lookup, Names,
    PageId, Result, Space, Store, paths,
};

use crate::new_page::Neighbours;
use crate::site::Site;

pub struct SiteNames {
    pub site: Arc<Site>,
    pub store: Arc<dyn Store>,
    pub catalog: Arc<Catalog>,
}

/// The wiki that `store` holds, under the rules of `site`, which must also be the store's layout.
pub fn backend(
    site: Arc<Site>,
    store: Arc<dyn Store>,
    feed: Arc<dyn Feed>,
    index_folder: Option<IndexFolder>,
) -> Backend {
    let catalog = Arc::new(Catalog::new(feed, site.clone(), index_folder));
    let names = SiteNames { site: site.clone(), store: store.clone(), catalog: catalog.clone() };
    let conventions = Conventions {
        authoring: site.clone(),
        attachments: site.clone(),
        surroundings: site.clone(),
        navigation: site,
        ..Conventions::default()
    };
    Backend::new(store, Arc::new(names)).with_catalog(catalog).with_conventions(conventions)
}

fn fold(name: &str) -> String {
    name.trim().to_lowercase().nfc().collect()
}

/// Refuses a path that leaves the wiki, or that passes through a hidden folder.
fn check_inside(path: &str) -> Result<()> {
    let is_plain = |name: &str| !name.is_empty() && !name.starts_with('.') && !name.contains('\\');
    if path.split('/').all(is_plain) && !path.contains(char::is_control) {
        return Ok(());
    }
    let message = format!("{path:?} is no path inside the wiki's folder");
    let hint = "Give a path such as guides/setup, with no part that starts with a dot.";
    Err(Error::invalid(message, hint))
}

impl SiteNames {
    fn spelled(&self, name: &str) -> Result<PageId> {
        let path = name.trim().trim_start_matches("./");
        check_inside(path)?;
        if !self.site.is_page_file(path) {
            return Ok(PageId::new(path)?);
        }
        // Of `b.md` and `b.mdx`, the first has the id `b`, and the second keeps its extension.
        let id = PageId::new(self.site.id_of(path))?;
        let mut before = self.site.files_of(&id).into_iter().take_while(|file| file != path);
        let is_second = before.any(|file| self.store.has_file(&file)) && self.store.has_file(path);
        Ok(if is_second { PageId::new(path)? } else { id })
    }

    /// Whether `name` is the path of a file that is not there, and so must not mean its namesake.
    fn is_missing_file(&self, name: &str) -> bool {
        let path = name.trim().trim_start_matches("./");
        let has_rival = |id: PageId| self.site.files_of(&id).len() > 1 && self.exists(&id);
        self.site.is_page_file(path)
            && !self.store.has_file(path)
            && self.spelled(name).is_ok_and(has_rival)
    }

    fn exists(&self, id: &PageId) -> bool {
        self.site.files_of(id).iter().any(|path| self.store.has_file(path))
    }
}

impl Names for SiteNames {
    fn parse_id(&self, name: &str) -> Result<PageId> {
        self.store.real_id(&self.spelled(name)?)
    }

    fn id_when_deleted(&self, name: &str) -> Result<PageId> {
        let (id, path) = (self.parse_id(name)?, name.trim().trim_start_matches("./"));
        if !self.site.is_page_file(path) || self.store.has_file(path) {
            return Ok(id);
        }
        let whole = PageId::new(path)?;
        let is_kept_whole = self.exists(&id) || !self.store.revisions(&whole, 0, 1)?.is_empty();
        Ok(if is_kept_whole { whole } else { id })
    }

    fn is_link(&self, name: &str) -> bool {
        self.spelled(name).is_ok_and(|id| self.store.is_link(&id))
    }

    fn find(&self, name: &str) -> Result<Lookup> {
        // A path is tried first and without the catalog, so that a read never waits for an index.
        // People also give it from the project's root, as lint prints it.
        let spellings = [Some(name), paths::inside(&self.site.folder, name)];
        let spellings = spellings.into_iter().flatten().filter(|path| !self.is_missing_file(path));
        let mut ids = spellings.filter_map(|path| self.parse_id(path).ok());
        if let Some(id) = ids.find(|id| self.exists(id)) {
            return Ok(Lookup::Ids(vec![id]));
        } else if name.split('/').any(|part| part == "..") {
            check_inside(name)?;
        }
        let (pages, wanted) = (self.catalog.pages()?, fold(name));
        let tests: [&dyn Fn(&IndexedPage) -> bool; 4] = [
            &|page| page.title == name.trim(),
            &|page| fold(page.id.as_str()) == wanted,
            &|page| fold(&page.title) == wanted,
            &|page| fold(paths::name(page.id.as_str())) == wanted,
        ];
        let passing = |test: &dyn Fn(&IndexedPage) -> bool| -> Vec<PageId> {
            pages.entries().filter(|page| test(page)).map(|page| page.id.clone()).collect()
        };
        Ok(Lookup::Ids(
            tests.into_iter().map(passing).find(|found| !found.is_empty()).unwrap_or_default(),
        ))
    }

    fn id_for_title(&self, title: &str, space: &Space) -> Result<PageId> {
        self.check_space(space)?;
        // No page in a bundle is built, so a new one goes beside it.
        let is_bundle =
            |folder: &&str| self.site.builder.is_bundle(&self.site.builder_path(folder));
        let bundle = paths::with_folders(space.as_str()).filter(is_bundle).last();
        let space =
            &bundle.map_or(Ok(space.clone()), |bundle| Space::new(paths::folder(bundle)))?;
        let name = Neighbours::of(&self.site, space.as_str()).name_for(title);
        if name.is_empty() {
            let message = format!("No file name can be made of the title {title:?}");
            return Err(Error::invalid(message, "Give the page's path as its id."));
        }
        let id = self.parse_id(&space.join(&name))?;
        // Two names that differ only in letter case would be one file on many disks.
        let (wanted_id, wanted_title) = (fold(id.as_str()), fold(title));
        let pages = self.catalog.pages()?;
        let siblings =
            pages.entries().filter(|page| paths::folder(page.id.as_str()) == space.as_str());
        let same = siblings.filter(|page| {
            fold(page.id.as_str()) == wanted_id || fold(&page.title) == wanted_title
        });
        Ok(same.map(|page| &page.id).min().cloned().unwrap_or(id))
    }

    fn check_space(&self, space: &Space) -> Result<()> {
        if space.is_top() { Ok(()) } else { check_inside(space.as_str()) }
    }
}
