//! The links of a page, and those that lead to it.

use serde::Serialize;
use wikismith_markup::LinkRole;

use crate::links::namesakes::Namesakes;
use crate::links::referrers::Referrer;
use crate::links::served::fetched::{Fetched, PAGES_FROM_A_SERVER};
use crate::{FollowedLink, LinkEnd, Page, PageId, PageRef, Provider, Result, Wiki};

/// One link to a page. Where the wiki itself finds them, it does not tell their places.
#[derive(Debug, Clone, Serialize)]
pub struct Backlink {
    pub page_id: PageId,
    pub section: Option<String>,
    pub line: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Neighbours {
    pub incoming: Vec<PageRef>,
    pub outgoing: Vec<PageRef>,
}

/// The links to this page from others, by their pages' ids and then by line. Those in files that
/// are no pages come last.
pub fn backlinks(wiki: &Wiki, id: &PageId) -> Result<Vec<Backlink>> {
    let sources = wiki.links().sources(id)?;
    let pages = match wiki.capabilities().backlinks {
        Provider::Store | Provider::PageByPage => {
            return Ok(sources
                .into_iter()
                .map(|page_id| Backlink { page_id, section: None, line: None })
                .collect());
        }
        Provider::Catalog => wiki.catalog()?.pages()?,
    };
    let (namesakes, mut places) = (Namesakes::of(&pages), Vec::new());
    for source in sources.iter().filter_map(|source| pages.get(source)) {
        let leads_here = |keys| namesakes.resolve(keys).is_some_and(|target| target.id == *id);
        let links = source.links.iter().filter(|link| leads_here(&link.parsed.keys));
        places.extend(links.map(|link| Backlink {
            page_id: source.id.clone(),
            section: Some(link.section.clone()),
            line: Some(link.line),
        }));
    }
    drop(namesakes);
    drop(pages);
    places.extend(in_other_files(wiki, id)?);
    Ok(places)
}

fn in_other_files(wiki: &Wiki, id: &PageId) -> Result<Vec<Backlink>> {
    let files = wiki.links().only_visible(Referrer::all(wiki)?);
    let pages = wiki.catalog()?.pages()?;
    let (namesakes, mut places) = (Namesakes::of(&pages), Vec::new());
    for Referrer { file, entry, .. } in &files {
        for link in entry.links.iter().filter(|link| link.role != LinkRole::Redirected) {
            if namesakes.resolve(&link.parsed.keys).is_some_and(|target| target.id == *id) {
                let page_id = wiki.name_of_file(&file.path)?;
                places.push(Backlink { page_id, section: None, line: Some(link.line) });
            }
        }
    }
    Ok(places)
}

/// The pages that the links in a page's text find.
fn linked_pages(wiki: &Wiki, page: &Page) -> Result<Vec<PageId>> {
    if let Some(rules) = &wiki.conventions().served_links {
        let (mut fetched, mut found) = (Fetched::new(wiki), Vec::new());
        for link in rules.links(page, &page.id)?.unwrap_or_default() {
            if link.file.is_none() && fetched.count() < PAGES_FROM_A_SERVER {
                found.extend(fetched.first(&link.pages)?.map(|target| target.id.clone()));
            }
        }
        return Ok(wiki.pages().only(found, |id| id));
    }
    let mut links = page.syntax.survey(&page.text).links;
    links.retain(|link| link.role != LinkRole::Property);
    let page_of = |link: FollowedLink| match link.end {
        LinkEnd::Page { id, .. } => Some(id),
        LinkEnd::File(_) | LinkEnd::Missing => None,
    };
    Ok(wiki.links().follow(&page.id, &page.text, links)?.into_iter().filter_map(page_of).collect())
}

/// The other pages that link to this one, and those that it links to.
pub fn neighbours(wiki: &Wiki, page: &Page) -> Result<Neighbours> {
    let mut outgoing = linked_pages(wiki, page)?;
    outgoing.retain(|id| *id != page.id);
    outgoing.sort_unstable();
    outgoing.dedup();
    let incoming = wiki.links().sources(&page.id)?;
    let pages = wiki.catalog().ok().map(|catalog| catalog.pages()).transpose()?;
    let titled = |id: PageId| {
        let known = pages.as_ref().and_then(|pages| pages.get(&id)).map(|entry| entry.to_ref());
        known.unwrap_or_else(|| PageRef { title: id.to_string(), id })
    };
    let [incoming, outgoing] =
        [incoming, outgoing].map(|ids| ids.into_iter().map(titled).collect());
    Ok(Neighbours { incoming, outgoing })
}
