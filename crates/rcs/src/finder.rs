//! Finding a page by its file name or its title, and naming a new one.

use std::sync::Arc;

use wikismith_folder::FolderStore;
use wikismith_folder::paths::{self, climbs_out, join};
use wikismith_wiki::{Catalog, Feed, LinkKey, Lookup, Names, PageId, Reader, Result, Space};

use crate::links::{name_key, path_key};
use crate::names::{
    check_not_reserved, distinct_slug, id_of_file, is_markdown, lower, normalise, parse_id, slug,
    split,
};

pub(crate) struct Finder {
    pub store: Arc<FolderStore>,
    pub catalog: Arc<Catalog>,
}

impl Names for Finder {
    fn parse_id(&self, name: &str) -> Result<PageId> {
        self.store.real_id(&parse_id(name.trim())?)
    }

    fn find(&self, name: &str) -> Result<Lookup> {
        // A path is tried first and without the catalog, so a read never depends on an index.
        for id in [name, name.trim()].into_iter().filter_map(|name| parse_id(name).ok()) {
            let id = self.store.real_id(&id)?;
            if self.store.file_state(&id).is_some() {
                return Ok(Lookup::Ids(vec![id]));
            }
        }
        let name = name.trim();
        if climbs_out(name) {
            return Err(paths::outside(name));
        }
        let pages = self.catalog.pages()?;
        let named = |key: String| pages.named(LinkKey::new(&key)).collect::<Vec<_>>();
        let mut found = named(name_key(None, &normalise(name)));
        if found.iter().any(|page| page.title == name) {
            found.retain(|page| page.title == name);
        } else if found.is_empty() && (name.contains('/') || is_markdown(name)) {
            let (folder, stem) = split(name);
            found = named(path_key(&lower(&join(folder, stem))));
        }
        Ok(Lookup::Ids(found.iter().map(|page| page.id.clone()).collect()))
    }

    fn id_for_title(&self, title: &str, space: &Space) -> Result<PageId> {
        self.check_space(space)?;
        if climbs_out(title) {
            return Err(paths::outside(title));
        }
        let plain = self.parse_id(&space.join(&slug(title)))?;
        check_not_reserved(plain.as_str())?;
        check_not_reserved(id_of_file(&space.join(title)))?;
        let folder = split(plain.as_str()).0;
        // A deleted page keeps its name from other titles, so that it can still be restored.
        let is_held = self.store.deleted_title(&plain)?.is_some_and(|deleted| {
            slug(&deleted) == slug(title) && normalise(&deleted) != normalise(title)
        });
        // One view of the catalog, so that a page made meanwhile is not taken for another title's.
        let pages = self.catalog.pages()?;
        let same_title = pages.named(LinkKey::new(&name_key(Some(folder), &normalise(title))));
        if let Some(page) = same_title.min_by_key(|page| &page.id) {
            return Ok(page.id.clone());
        }
        let is_taken =
            pages.named(LinkKey::new(&path_key(&lower(plain.as_str())))).next().is_some();
        Ok(if is_taken || is_held {
            PageId::new(join(folder, &distinct_slug(title)))?
        } else {
            plain
        })
    }

    fn is_link(&self, name: &str) -> bool {
        parse_id(name.trim()).is_ok_and(|id| self.store.is_link(&id))
    }

    fn check_space(&self, space: &Space) -> Result<()> {
        if space.is_top() { Ok(()) } else { paths::inside(space.as_str()).map(drop) }
    }
}
