//! What a person needs in order to walk through a wiki. None of it grows with the wiki's size.

use std::sync::Arc;

use wikismith_markup::{Link, LinkRole};

use crate::error::Result;
use crate::indexed_page::IndexedPage;
use crate::links::files::Files;
use crate::links::graph::{CatalogGraph, Graph, Resolution};
use crate::names::{PageId, Space};
use crate::page::{Page, PageRef};
use crate::store::Provider;
use crate::wiki::Wiki;

/// What lies directly in one folder, in the order of the ids.
#[derive(Debug, Default)]
pub struct Folder {
    pub folders: Vec<String>,
    pub pages: Vec<PageRef>,
    /// The id from which to go on, if there is more.
    pub next: Option<PageId>,
}

/// Where a link leads. What is out of scope is missing.
#[derive(Debug, Clone)]
pub enum Lead {
    Page { id: PageId, fragment: Option<String> },
    File(String),
    Missing,
}

#[derive(Debug, Default)]
pub struct Neighbours {
    pub incoming: Vec<PageRef>,
    pub outgoing: Vec<PageRef>,
}

impl Wiki {
    /// Up to `limit` folders and pages, from the id `from` on.
    pub fn folder_contents(&self, space: &Space, from: &str, limit: usize) -> Result<Folder> {
        let all: Arc<[PageRef]> = match self.backend.catalog() {
            Ok(catalog) => self.read_together(|| Ok(catalog.pages()?.in_order()))?,
            Err(_) => self.list(Space::TOP, false)?.into(),
        };
        let (prefix, mut folder) = (space.join(""), Folder::default());
        let mut at = all.partition_point(|page| page.id.as_str() < from.max(&prefix));
        while let Some((page, rest)) =
            all.get(at).and_then(|page| Some((page, page.id.as_str().strip_prefix(&prefix)?)))
        {
            at += 1;
            if !self.sees(&page.id) {
                continue;
            } else if folder.folders.len() + folder.pages.len() == limit {
                folder.next = Some(page.id.clone());
                break;
            }
            match rest.split_once('/').filter(|_| self.backend.catalog().is_ok()) {
                Some((name, _)) => {
                    let inside = format!("{prefix}{name}/");
                    at += all[at..].partition_point(|page| page.id.as_str().starts_with(&inside));
                    folder.folders.push(space.join(name));
                }
                None => folder.pages.push(page.clone()),
            }
        }
        Ok(folder)
    }

    /// The links of a page that stay in the wiki, in page order, each with its target as written.
    pub fn leads(&self, page: &Page) -> Result<Vec<(Link, String, Lead)>> {
        let Ok(catalog) = self.backend.catalog() else { return Ok(Vec::new()) };
        let (own, pages) = (catalog.entry_for(&page.id, None, &page.text), catalog.pages()?);
        let graph = CatalogGraph::new(&pages, Files::new(&*self.backend.store));
        let lead = |link: Link| {
            let parsed = catalog
                .rules()
                .parse_link(own.node(), &link)
                .filter(|_| link.role != LinkRole::Property)?;
            let lead = match graph.follow(&own, &parsed.hashed()) {
                Resolution::Page { entry, .. } if self.sees(&entry.id) => {
                    Lead::Page { id: entry.id.clone(), fragment: parsed.fragment.clone() }
                }
                Resolution::File { path, .. } if self.sees_name(&path) => Lead::File(path),
                _ => Lead::Missing,
            };
            let written = parsed.written.unwrap_or_else(|| link.target.clone());
            Some((link, written, lead))
        };
        Ok(page.syntax.survey(&page.text).links.into_iter().filter_map(lead).collect())
    }

    /// The other pages that link to this one, and those that it links to.
    pub fn neighbours(&self, page: &Page) -> Result<Neighbours> {
        let leads = self.leads(page)?.into_iter();
        let mut outgoing: Vec<PageId> = leads
            .filter_map(|(.., lead)| if let Lead::Page { id, .. } = lead { Some(id) } else { None })
            .collect();
        outgoing.retain(|id| *id != page.id);
        outgoing.sort_unstable();
        outgoing.dedup();
        let incoming = self.backlinks(&page.id)?;
        let pages = (self.capabilities().backlinks == Provider::Catalog)
            .then(|| self.backend.catalog()?.pages())
            .transpose()?;
        let titled = |id: PageId| {
            let known = pages
                .as_ref()
                .and_then(|pages| pages.get(&id))
                .map(|entry| IndexedPage::to_ref(entry));
            known.unwrap_or_else(|| PageRef { title: id.to_string(), id })
        };
        let [incoming, outgoing] =
            [incoming, outgoing].map(|ids| ids.into_iter().map(titled).collect());
        Ok(Neighbours { incoming, outgoing })
    }
}
