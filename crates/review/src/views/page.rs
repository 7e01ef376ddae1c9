//! One page: as its readers see it, and as its source.

use askama::Template;
use wikismith_wiki::{Error, ErrorKind, Page, PageId, PageRef, Result, Section, Space, read};

use super::tree::trail;
use crate::frame::{Shown, html};
use crate::render::{self, ID_PREFIX, anchor_id};
use crate::request::Visit;
use crate::url::Url;

const BACKLINKS_SHOWN: usize = 30;
const SECTIONS_SHOWN: usize = 200;
const VIEWS: [(&str, &str); 4] =
    [("page", "Page"), ("source", "Source"), ("history", "History"), ("graph", "Links")];

/// The top of each view of one page.
#[derive(Template)]
#[template(path = "page_head.html")]
struct Head<'a> {
    visit: &'a Visit<'a>,
    id: &'a PageId,
    view: &'a str,
    trail: Vec<(String, Url)>,
}

pub fn head(visit: &Visit<'_>, id: &PageId, view: &str) -> Result<String> {
    html(&Head { visit, id, view, trail: trail(visit, Space::of(id).as_str()) })
}

#[derive(Template)]
#[template(path = "page.html")]
struct Rendered<'a> {
    visit: &'a Visit<'a>,
    head: String,
    /// Unless the text starts with a title of its own.
    title: Option<&'a str>,
    body: String,
    sections: Vec<Section>,
    backlinks: Vec<PageRef>,
    more_backlinks: usize,
}

pub fn rendered(visit: &Visit<'_>) -> Result<Shown> {
    let name = visit.arguments.require("id")?;
    if visit.arguments.get("missing").is_some() {
        let message = format!("The link to {name:?} leads nowhere");
        let hint = "Health lists all broken links, and repairs the evident ones.";
        return Err(Error::new(ErrorKind::NotFound, message, hint));
    }
    visit.look(|wiki| {
        let page = wiki.get(name)?;
        if !render::is_markdown(page.syntax) {
            return as_source(visit, &page, "page");
        }
        let mut sections: Vec<Section> = page
            .outline()
            .entries()
            .filter(|entry| (1..=3).contains(&entry.level))
            .take(SECTIONS_SHOWN)
            .map(Section::from)
            .collect();
        let has_title = sections.first().is_some_and(|first| first.level == 1);
        sections.drain(..usize::from(has_title));
        let mut backlinks = read::neighbours(wiki, &page)?.incoming;
        let more_backlinks = backlinks.len().saturating_sub(BACKLINKS_SHOWN);
        backlinks.truncate(BACKLINKS_SHOWN);
        let head = head(visit, &page.id, "page")?;
        let body = render::markdown(visit, &page, &read::links_of(wiki, &page)?);
        Shown::page(
            &page.title,
            &Rendered {
                visit,
                head,
                title: (!has_title).then_some(&page.title),
                body,
                sections,
                backlinks,
                more_backlinks,
            },
        )
    })
}

#[derive(Template)]
#[template(path = "source.html")]
struct Source<'a> {
    head: String,
    page: &'a Page,
    /// The page on the wiki's own site.
    address: Option<String>,
}

pub fn source(visit: &Visit<'_>) -> Result<Shown> {
    as_source(visit, &visit.look(|wiki| wiki.get(visit.arguments.require("id")?))?, "source")
}

fn as_source(visit: &Visit<'_>, page: &Page, view: &str) -> Result<Shown> {
    let address = visit.app.wikis.page_address(&visit.wiki, page.id.as_str(), &visit.app.settings);
    Shown::page(&page.title, &Source { head: head(visit, &page.id, view)?, page, address })
}
