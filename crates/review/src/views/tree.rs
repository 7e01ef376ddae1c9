//! Finding a page: by its folder, or by a search.

use askama::Template;
use wikismith_tools::Paging;
use wikismith_tools::pages::{Hit, SearchPages};
use wikismith_wiki::read::Folder;
use wikismith_wiki::{Result, Space, paths, read};

use crate::frame::Shown;
use crate::render::{ID_PREFIX, anchor_id};
use crate::request::Visit;
use crate::url::Url;

const ROWS_AT_ONCE: usize = 100;
const HITS_AT_ONCE: usize = 10;

/// The links to the top of the wiki, and to each folder down to `folder`.
pub fn trail(visit: &Visit<'_>, folder: &str) -> Vec<(String, Url)> {
    let ends = folder
        .match_indices('/')
        .map(|(at, _)| at)
        .chain((!folder.is_empty()).then_some(folder.len()));
    let folders = ends.map(|end| {
        (paths::name(&folder[..end]).to_owned(), visit.url("pages").with("space", &folder[..end]))
    });
    std::iter::once((visit.wiki.clone(), visit.url("pages"))).chain(folders).collect()
}

#[derive(Template)]
#[template(path = "pages.html")]
struct Contents<'a> {
    visit: &'a Visit<'a>,
    trail: Vec<(String, Url)>,
    folder: Folder,
    query: &'a str,
}

pub fn folder(visit: &Visit<'_>) -> Result<Shown> {
    let [space, from] = ["space", "from"].map(|name| visit.arguments.get(name).unwrap_or_default());
    let folder =
        visit.look(|wiki| read::folder_contents(wiki, &Space::new(space)?, from, ROWS_AT_ONCE))?;
    Shown::page("Pages", &Contents { visit, trail: trail(visit, space), folder, query: "" })
}

#[derive(Template)]
#[template(path = "search.html")]
struct SearchView<'a> {
    visit: &'a Visit<'a>,
    query: &'a str,
    hits: &'a [Hit],
    more: Option<Url>,
}

pub fn search(visit: &Visit<'_>) -> Result<Shown> {
    let Some(query) = visit.arguments.get("q") else { return Ok(Shown::GoTo(visit.url("pages"))) };
    let paging = Paging {
        limit: Some(HITS_AT_ONCE),
        cursor: visit.arguments.get("cursor").map(str::to_owned),
    };
    let found =
        visit.run(SearchPages { query: query.to_owned(), paging, ..SearchPages::default() })?;
    let more =
        found.next_cursor.as_ref().map(|cursor| visit.url_with("search", "cursor", &**cursor));
    Shown::page(
        format!("Search for {query}"),
        &SearchView { visit, query, hits: &found.results, more },
    )
}
