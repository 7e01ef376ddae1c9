//! The links around one page. It shows a dozen on each side at a time, so it stays readable.

use askama::Template;
use serde::Deserialize;
use wikismith_wiki::{PageRef, Result, read};

use super::page::head;
use crate::frame::Shown;
use crate::url::Url;
use crate::visit::Visit;

const NODES_OF_A_SIDE: usize = 12;

#[derive(Deserialize)]
pub struct Around {
    id: String,
    /// How many pages of each side come before those that are shown.
    #[serde(rename = "in", default)]
    skip_in: usize,
    #[serde(rename = "out", default)]
    skip_out: usize,
}

#[derive(Template)]
#[template(path = "graph.html")]
struct Graph<'a> {
    visit: &'a Visit,
    head: String,
    page: PageRef,
    incoming: Side<'a>,
    outgoing: Side<'a>,
}

struct Side<'a> {
    count: usize,
    pages: &'a [PageRef],
    more: Option<Url>,
}

impl<'a> Side<'a> {
    fn new(all: &'a [PageRef], skip: usize, from: impl Fn(usize) -> Url) -> Self {
        let (start, end) =
            (skip.min(all.len()), skip.saturating_add(NODES_OF_A_SIDE).min(all.len()));
        Self {
            count: all.len(),
            pages: &all[start..end],
            more: (end < all.len()).then(|| from(end)),
        }
    }
}

pub fn around(visit: &Visit, Around { id, skip_in, skip_out }: Around) -> Result<Shown> {
    let (page, near) = visit.look(|wiki| {
        let page = wiki.get(&id)?;
        Ok((page.to_ref(), read::neighbours(wiki, &page)?))
    })?;
    let own = visit.url("graph").with("id", &page.id);
    let graph = Graph {
        visit,
        head: head(visit, &page.id, "graph")?,
        incoming: Side::new(&near.incoming, skip_in, |skip| {
            own.with("in", skip).with("out", skip_out)
        }),
        outgoing: Side::new(&near.outgoing, skip_out, |skip| {
            own.with("in", skip_in).with("out", skip)
        }),
        page,
    };
    Shown::page(format!("Links of {}", graph.page.title), &graph)
}
