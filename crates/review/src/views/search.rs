//! Finding a page by its words.

use askama::Template;
use serde::Deserialize;
use wikismith_markup::TOP;
use wikismith_markup::render::fragment;
use wikismith_wiki::read::Search;
use wikismith_wiki::{PageRef, Result, Substitution, read};

use crate::frame::Shown;
use crate::url::Url;
use crate::visit::Visit;

const HITS_AT_ONCE: usize = 10;

#[derive(Deserialize)]
pub struct Question {
    q: Option<String>,
    /// How many hits come before those that are shown.
    cursor: Option<usize>,
}

#[derive(Template)]
#[template(path = "search.html")]
struct Hits<'a> {
    visit: &'a Visit,
    query: &'a str,
    hits: Vec<Hit>,
    substitutions: &'a [Substitution],
    notice: Option<&'a str>,
    more: Option<Url>,
}

struct Hit {
    page: PageRef,
    url: String,
    /// Its pieces, each with whether it matches.
    excerpt: Vec<(bool, String)>,
}

pub fn hits(visit: &Visit, Question { q, cursor }: Question) -> Result<Shown> {
    let Some(query) = q.as_deref().filter(|query| !query.trim().is_empty()) else {
        return Ok(Shown::GoTo(visit.url("pages")));
    };
    let skip = cursor.unwrap_or(0);
    visit.look(|wiki| {
        let found =
            read::search(wiki, &Search { query, skip, limit: HITS_AT_ONCE, ..Search::default() })?;
        let hit = |hit: &read::Hit| {
            let place = if ["", TOP].contains(&&*hit.section) {
                String::new()
            } else {
                fragment(&hit.section)
            };
            let url = format!("{}{place}", visit.url("page").with("id", &hit.page.id));
            Hit { page: hit.page.clone(), url, excerpt: read::excerpt(wiki, hit, &found.matcher) }
        };
        let view = Hits {
            visit,
            query,
            hits: found.hits.iter().map(hit).collect(),
            substitutions: &found.substitutions,
            notice: found.notice.as_deref(),
            more: found
                .has_more
                .then(|| visit.url("search").with("q", query).with("cursor", skip + HITS_AT_ONCE)),
        };
        Shown::page(format!("Search for {query}"), &view)
    })
}
