//! The links around one page. It shows a dozen on each side at a time, so it stays readable.

use askama::Template;
use wikismith_markup::lines::one_line;
use wikismith_wiki::{PageRef, Result, read};

use super::page::head;
use crate::frame::Shown;
use crate::request::Visit;
use crate::url::Url;

const NODES_OF_A_SIDE: usize = 12;
const ROW_HEIGHT: usize = 40;
const LABEL_CHARS: usize = 26;

#[derive(Template)]
#[template(path = "graph.html")]
struct Graph {
    head: String,
    label: String,
    height: usize,
    incoming: Side,
    outgoing: Side,
}

struct Side {
    count: usize,
    nodes: Vec<Node>,
    more: Option<Url>,
}

struct Node {
    label: String,
    url: Url,
    /// Of its middle.
    y: usize,
}

pub fn around(visit: &Visit<'_>) -> Result<Shown> {
    let (page, near) = visit.look(|wiki| {
        let page = wiki.get(visit.arguments.require("id")?)?;
        read::neighbours(wiki, &page).map(|near| (page, near))
    })?;
    let rows = near.incoming.len().max(near.outgoing.len()).clamp(2, NODES_OF_A_SIDE);
    let side = |pages: &[PageRef], name: &str| {
        let skip = visit.arguments.number(name).min(pages.len());
        let shown = &pages[skip..pages.len().min(skip + NODES_OF_A_SIDE)];
        let node = |(row, page): (usize, &PageRef)| Node {
            label: one_line(&page.title, LABEL_CHARS),
            url: visit.url("graph").with("id", &page.id),
            y: (rows - shown.len() + 2 * row + 1) * ROW_HEIGHT / 2,
        };
        let more = (skip + shown.len() < pages.len())
            .then(|| visit.url_with("graph", name, skip + shown.len()));
        Side { count: pages.len(), nodes: shown.iter().enumerate().map(node).collect(), more }
    };
    let graph = Graph {
        head: head(visit, &page.id, "graph")?,
        label: one_line(&page.title, LABEL_CHARS),
        height: rows * ROW_HEIGHT,
        incoming: side(&near.incoming, "in"),
        outgoing: side(&near.outgoing, "out"),
    };
    Shown::page(format!("Links of {}", page.title), &graph)
}
