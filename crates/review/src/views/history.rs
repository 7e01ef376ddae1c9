//! A page's revisions, and any two of them compared.

use askama::Template;
use serde::Deserialize;
use wikismith_wiki::{Cautions, PageId, Result, Revision, read};

use super::page::{PageArguments, head};
use crate::diffs::{self, Sides};
use crate::frame::Shown;
use crate::url::Url;
use crate::visit::Visit;
use crate::words::ago;

const AT_ONCE: usize = 50;

#[derive(Template)]
#[template(path = "history.html")]
struct List<'a> {
    visit: &'a Visit,
    head: String,
    id: PageId,
    /// Each with the address of what it changed, unless it is the first.
    revisions: Vec<(&'a Revision, Option<Url>)>,
    older: Option<Url>,
}

fn compare_url(visit: &Visit, id: impl std::fmt::Display, [from, to]: [&str; 2]) -> Url {
    visit.url("compare").with("id", id).with("from", from).with("to", to)
}

pub fn list(visit: &Visit, named: PageArguments) -> Result<Shown> {
    let skip = visit.paging.skip;
    let (id, found) = visit.look(|wiki| read::revisions(wiki, &named.id, skip, AT_ONCE + 1))?;
    let changed = |at: usize, new: &Revision| {
        Some(compare_url(visit, &id, [found.get(at + 1)?.revision.as_str(), new.revision.as_str()]))
    };
    let revisions =
        found.iter().enumerate().take(AT_ONCE).map(|(at, new)| (new, changed(at, new))).collect();
    let older = (found.len() > AT_ONCE)
        .then(|| visit.url("history").with("id", &id).with("skip", skip + AT_ONCE));
    Shown::page(
        format!("History of {id}"),
        &List { visit, head: head(visit, &id, "history")?, id, revisions, older },
    )
}

#[derive(Deserialize)]
pub struct Pair {
    id: String,
    from: String,
    to: String,
}

#[derive(Template)]
#[template(path = "compare.html")]
struct Compared<'a> {
    head: String,
    /// From and To: the word, the id that was given, and the revision if the history lists it.
    ends: Vec<(&'static str, &'a str, Option<Revision>)>,
    diffs: String,
}

pub fn compare(visit: &Visit, Pair { id, from, to }: Pair) -> Result<Shown> {
    visit.look(|wiki| {
        let ([old, new], comparison) = read::compare_revisions(wiki, &id, [&from, &to])?;
        let (own, id) = (compare_url(visit, &id, [&from, &to]), wiki.history().locate(&id)?);
        let view = Compared {
            head: head(visit, &id, "history")?,
            ends: vec![("From", &from, old), ("To", &to, new)],
            diffs: diffs::show(
                visit,
                &own,
                &Sides::Given(Some(wiki), vec![comparison]),
                &Cautions::default(),
            )?,
        };
        Shown::page(format!("Revisions of {id}"), &view)
    })
}
