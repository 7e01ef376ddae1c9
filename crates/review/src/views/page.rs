//! One page: as its readers see it, and as its source.

use askama::Template;
use serde::Deserialize;
use wikismith_markup::render::{Extent, fragment};
use wikismith_wiki::read::{ChangeFilter, ChangeSummary};
use wikismith_wiki::{Error, ErrorKind, Page, PageId, PageRef, Result, Section, Space, Wiki, read};

use super::folder::trail;
use crate::frame::{Shown, html};
use crate::render::{Age, Renderer};
use crate::url::Url;
use crate::visit::Visit;

const BACKLINKS_SHOWN: usize = 30;
const SECTIONS_SHOWN: usize = 200;
const VIEWS: [(&str, &str); 4] =
    [("page", "Page"), ("source", "Source"), ("history", "History"), ("graph", "Links")];

#[derive(Deserialize)]
pub struct PageArguments {
    pub id: String,
    /// It is there in the address of a broken link, whose target is then the `id`.
    missing: Option<String>,
}

/// The top of each view of one page.
#[derive(Template)]
#[template(path = "page_head.html")]
struct Head<'a> {
    visit: &'a Visit,
    id: &'a PageId,
    view: &'a str,
    trail: Vec<(String, Url)>,
}

pub fn head(visit: &Visit, id: &PageId, view: &str) -> Result<String> {
    html(&Head { visit, id, view, trail: trail(visit, Space::of(id).as_str()) })
}

#[derive(Template)]
#[template(path = "page.html")]
struct Rendered<'a> {
    visit: &'a Visit,
    head: String,
    /// Unless the text starts with a title of its own.
    title: Option<&'a str>,
    front_matter: &'a str,
    body: String,
    sections: Vec<Section>,
    backlinks: Vec<PageRef>,
    more_backlinks: usize,
}

pub fn rendered(visit: &Visit, PageArguments { id, missing }: PageArguments) -> Result<Shown> {
    if missing.is_some() {
        let message = format!("The link to {id:?} leads nowhere");
        let hint = "Health lists all broken links, and repairs the evident ones.";
        return Err(Error::new(ErrorKind::NotFound, message, hint));
    }
    visit.look(|wiki| {
        let page = match wiki.get(&id) {
            Err(error) if error.kind == ErrorKind::NotFound => return gone(visit, wiki, &id),
            page => page?,
        };
        if !page.syntax.can_be_rendered() {
            return as_source(visit, &page, "page");
        }
        let outline = page.outline();
        let headings = outline
            .entries()
            .filter(|entry| (1..=3).contains(&entry.level) && !entry.heading.is_empty());
        let mut sections: Vec<Section> = headings.take(SECTIONS_SHOWN).map(Section::from).collect();
        let has_title = sections.first().is_some_and(|first| first.level == 1);
        sections.drain(..usize::from(has_title));
        let mut backlinks = read::neighbours(wiki, &page)?.incoming;
        let more_backlinks = backlinks.len().saturating_sub(BACKLINKS_SHOWN);
        backlinks.truncate(BACKLINKS_SHOWN);
        let renderer = Renderer::new(visit, wiki);
        let view = Rendered {
            visit,
            head: head(visit, &page.id, "page")?,
            title: (!has_title).then_some(&page.title),
            body: renderer
                .document(&page.id, page.syntax, &page.text, Age::Current)?
                .html(Extent::Whole),
            front_matter: page.text[..page.syntax.body_start(&page.text)]
                .trim_start_matches('\u{feff}')
                .trim(),
            sections,
            backlinks,
            more_backlinks,
        };
        Shown::page(&page.title, &view)
    })
}

#[derive(Template)]
#[template(path = "gone.html")]
struct Gone<'a> {
    visit: &'a Visit,
    id: &'a str,
    last_change: Option<ChangeSummary>,
}

fn gone(visit: &Visit, wiki: &Wiki, id: &str) -> Result<Shown> {
    // Looking through all changes of a server takes too long for a page that may be misspelt.
    let space = Space::new(id).ok().filter(|_| wiki.folder().is_some());
    let filter = space.map(|space| ChangeFilter { space, ..ChangeFilter::default() });
    let last_change = filter.and_then(|filter| read::changes(wiki, &filter, None, 1).ok()?.pop());
    Ok(Shown::page("No such page", &Gone { visit, id, last_change })?.failing(ErrorKind::NotFound))
}

/// A text with its lines numbered.
#[derive(Template)]
#[template(path = "source.html")]
pub struct Source<'a> {
    pub head: String,
    pub title: &'a str,
    pub kind: &'a str,
    pub text: &'a str,
    /// The page on the wiki's own site.
    pub address: Option<String>,
}

pub fn source(visit: &Visit, PageArguments { id, .. }: PageArguments) -> Result<Shown> {
    as_source(visit, &visit.look(|wiki| wiki.get(&id))?, "source")
}

fn as_source(visit: &Visit, page: &Page, view: &str) -> Result<Shown> {
    let address = visit.app.wikis.page_address(&visit.wiki, page.id.as_str(), &visit.app.settings);
    let head = head(visit, &page.id, view)?;
    Shown::page(
        &page.title,
        &Source { head, title: &page.title, kind: &page.syntax_name, text: &page.text, address },
    )
}
