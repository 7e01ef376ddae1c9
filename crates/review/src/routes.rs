//! Which view answers which address.

use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use wikismith_wiki::{Error, ErrorKind, Result};

use crate::frame::{self, Shown};
use crate::request::Visit;
use crate::views::{changes, file, graph, health, history, page, proposals, tree, undo};

pub const FIRST: &str = "changes";

type View = fn(&Visit<'_>) -> Result<Shown>;

/// These hold nothing of any wiki, so the page that asks for the secret may have them too.
pub fn asset(name: &str) -> Option<Response> {
    let (kind, text) = match name {
        "style.css" => ("text/css; charset=utf-8", include_str!("../assets/style.css")),
        "live.js" => ("text/javascript; charset=utf-8", include_str!("../assets/live.js")),
        "icon.svg" => ("image/svg+xml", include_str!("../assets/icon.svg")),
        _ => return None,
    };
    Some(([(CONTENT_TYPE, kind)], text).into_response())
}

/// Each view's name, whether it takes a POST, and its tab. Only a POST writes.
const VIEWS: [(&str, bool, &str, View); 19] = [
    ("changes", false, "changes", changes::list),
    ("change", false, "changes", changes::one),
    ("undo", false, "changes", undo::preview),
    ("undo", true, "changes", undo::confirm),
    ("proposals", false, "proposals", proposals::list),
    ("proposal", false, "proposals", proposals::one),
    ("approve", true, "proposals", proposals::approve),
    ("reject", true, "proposals", proposals::reject),
    ("waiting", false, "proposals", proposals::count),
    ("pages", false, "pages", tree::folder),
    ("search", false, "pages", tree::search),
    ("page", false, "pages", page::rendered),
    ("source", false, "pages", page::source),
    ("history", false, "pages", history::list),
    ("compare", false, "pages", history::compare),
    ("graph", false, "pages", graph::around),
    ("file", false, "pages", file::bytes),
    ("health", false, "health", health::findings),
    ("fix", true, "health", health::fix),
];

/// The name of each view, with whether it takes a POST.
pub fn views() -> impl Iterator<Item = (&'static str, bool)> {
    VIEWS.into_iter().map(|(name, is_post, ..)| (name, is_post))
}

pub fn answer(visit: &Visit<'_>, name: &str, is_post: bool) -> Response {
    let Some((.., tab, view)) = VIEWS.iter().find(|view| (view.0, view.1) == (name, is_post))
    else {
        let error = Error::new(
            ErrorKind::NotFound,
            "There is no such view",
            "Choose one of the four above.",
        );
        return frame::around(visit, "", Err(error));
    };
    frame::around(visit, tab, view(visit))
}
