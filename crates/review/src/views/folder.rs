//! Walking through a wiki's folders.

use askama::Template;
use serde::Deserialize;
use wikismith_wiki::read::Folder;
use wikismith_wiki::{Result, Space, paths, read};

use crate::frame::Shown;
use crate::url::Url;
use crate::visit::Visit;

const ROWS_AT_ONCE: usize = 100;

/// The links to the top of the wiki, and to each folder down to `folder`.
pub fn trail(visit: &Visit, folder: &str) -> Vec<(String, Url)> {
    let ends = folder
        .match_indices('/')
        .map(|(at, _)| at)
        .chain((!folder.is_empty()).then_some(folder.len()));
    let folders = ends.map(|end| {
        (paths::name(&folder[..end]).to_owned(), visit.url("pages").with("space", &folder[..end]))
    });
    std::iter::once((visit.wiki.clone(), visit.url("pages"))).chain(folders).collect()
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Place {
    space: String,
    /// The id from which to go on.
    from: String,
}

#[derive(Template)]
#[template(path = "pages.html")]
struct Contents<'a> {
    visit: &'a Visit,
    space: &'a str,
    trail: Vec<(String, Url)>,
    folder: Folder,
    query: &'a str,
}

pub fn contents(visit: &Visit, Place { space, from }: Place) -> Result<Shown> {
    let folder = visit
        .look(|wiki| read::folder_contents(wiki, &Space::new(&space)?, &from, ROWS_AT_ONCE))?;
    Shown::page(
        "Pages",
        &Contents { visit, space: &space, trail: trail(visit, &space), folder, query: "" },
    )
}
