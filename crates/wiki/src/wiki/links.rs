//! Where links lead, as far as a caller may be told.

use std::sync::Arc;

use wikismith_markup::Link;

use super::Wiki;
use crate::attachment::check_name;
use crate::links::graph::{CatalogGraph, Graph, Resolution};
use crate::links::namesakes::Namesakes;
use crate::links::paths;
use crate::links::referrers::Referrer;
use crate::{
    Attachment, FilePath, IfMissing, IndexedPage, PageId, Placement, Provider, Result, Space,
};

/// Where a link leads. What is out of scope is missing.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum LinkEnd {
    Page { id: PageId, fragment: Option<String> },
    File(FilePath),
    Missing,
}

#[derive(Debug, Clone)]
pub struct FollowedLink {
    pub link: Link,
    /// Its target as it is written, without any label.
    pub written: String,
    pub end: LinkEnd,
}

#[derive(Clone, Copy)]
pub struct VisibleLinks<'a>(&'a Wiki);

impl Wiki {
    pub fn links(&self) -> VisibleLinks<'_> {
        VisibleLinks(self)
    }
}

impl VisibleLinks<'_> {
    /// Follows those of `links` that stay in the wiki. They stand in the page `from`, which has
    /// this `text`.
    pub fn follow(self, from: &PageId, text: &str, links: Vec<Link>) -> Result<Vec<FollowedLink>> {
        let (catalog, permissions) = (self.0.catalog()?, &self.0.permissions);
        let (own, pages) = (catalog.entry_for(from, text), catalog.pages()?);
        let graph = CatalogGraph::new(&pages, self.0.files());
        let follow = |link: Link| {
            let parsed = catalog.rules().parse_link(own.node(), &link)?;
            let end = match graph.follow(&own, &parsed.hashed()) {
                Resolution::Page { entry, key, .. } if permissions.sees(&entry.id) => {
                    let fragment = parsed.anchor(key).map(str::to_owned);
                    LinkEnd::Page { id: entry.id.clone(), fragment }
                }
                Resolution::File { path, .. } if permissions.sees(&path) => {
                    FilePath::new(path).map_or(LinkEnd::Missing, LinkEnd::File)
                }
                _ if parsed.if_missing == IfMissing::NoReference => return None,
                _ => LinkEnd::Missing,
            };
            let written = parsed.written.unwrap_or_else(|| link.target.clone());
            Some(FollowedLink { link, written, end })
        };
        Ok(links.into_iter().filter_map(follow).collect())
    }

    /// For each link in the page `from`, the page that it names. No file is looked for.
    pub(crate) fn targets(self, from: &PageId, links: &[Link]) -> Result<Vec<Option<PageId>>> {
        let catalog = self.0.catalog()?;
        let (from, pages) = (catalog.entry_for(from, ""), catalog.pages()?);
        let namesakes = Namesakes::of(&pages);
        let target = |link| {
            let keys = catalog.rules().parse_link(from.node(), link)?.into_hashed().keys;
            namesakes
                .resolve(&keys)
                .map(|page| page.id.clone())
                .filter(|id| self.0.permissions.sees(id))
        };
        Ok(links.iter().map(target).collect())
    }

    /// The other pages that link to this one, by id.
    pub fn sources(self, id: &PageId) -> Result<Vec<PageId>> {
        self.0.permissions.check(id)?;
        let mut pages = match self.0.capabilities().backlinks {
            Provider::Catalog => self.0.catalog()?.pages()?.backlinks(id),
            Provider::Store | Provider::PageByPage => self.0.store().backlinks(id)?,
        };
        pages.sort_unstable();
        Ok(self.0.pages().only(pages, |id| id))
    }

    /// Whether a page that the caller sees names this file by its path.
    pub fn is_linked(self, path: &FilePath) -> Result<bool> {
        let names_it = |page: &Arc<IndexedPage>| {
            page.links
                .peek()
                .iter()
                .any(|link| link.parsed.files.iter().any(|file| file == path.as_str()))
        };
        Ok(self.0.pages().entries(Space::TOP)?.iter().any(names_it))
    }

    /// The files that refer to pages without being one, as far as the caller may see them.
    pub(crate) fn only_visible(self, mut files: Vec<Referrer>) -> Vec<Referrer> {
        files.retain(|one| self.0.permissions.sees(&one.file.path));
        files
    }

    /// The text of a page or a file that is included, if the caller may learn what it holds.
    pub(crate) fn included_text(self, end: &Resolution<'_>) -> Option<String> {
        let (name, path) = match end {
            Resolution::Page { entry, .. } => (entry.id.as_str(), &entry.path),
            Resolution::File { path, .. } => (path.as_str(), path),
            Resolution::Missing => return None,
        };
        self.0.permissions.sees(name).then(|| self.0.conventions().surroundings.read(path))?
    }

    /// The files that the wiki itself keeps with a page. `None` where it keeps no such list.
    pub(crate) fn own_files(self, page: &PageId) -> Result<Option<Vec<Attachment>>> {
        let mut files = self.0.conventions().attachments.list(page)?;
        files.iter_mut().for_each(|files| files.retain(|file| self.0.permissions.sees(&file.path)));
        Ok(files)
    }

    /// Where a new attachment goes. The page need not exist yet.
    pub(crate) fn place_file(self, page: &PageId, name: &str) -> Result<Placement> {
        check_name(name)?;
        let path = self.0.catalog().map(|catalog| catalog.feed().path_of(page, None));
        self.0.conventions().attachments.place(page, &path.unwrap_or_default(), name)
    }

    /// The bytes of a file that `page` links to, or else some page. A page can link to any file of its project, so
    /// one that is hidden, ignored or out of scope is as if it were not there.
    pub fn read_file(self, page: Option<&PageId>, path: &FilePath) -> Result<Option<Vec<u8>>> {
        let (store, text) = (self.0.store(), path.as_str());
        let own = self.place_file(page.unwrap_or(&PageId::new(text)?), "any.png").ok();
        let in_own = own.and_then(|own| paths::inside(paths::folder(own.path.as_str()), text));
        let rest = in_own.unwrap_or(text.trim_start_matches("../"));
        let is_hidden = rest.split('/').any(|name| name.starts_with('.'));
        if is_hidden || !self.0.permissions.sees(path) || store.is_ignored(text) {
            return Ok(None);
        }
        store.read_file(path)
    }
}
