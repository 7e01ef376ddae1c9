//! A page's revisions, and any two of them compared.

use askama::Template;
use wikismith_wiki::{Comparison, PageId, Result, Revision, read};

use super::page::head;
use crate::diffs;
use crate::frame::Shown;
use crate::request::Visit;
use crate::url::Url;
use crate::when::ago;

const AT_ONCE: usize = 50;

#[derive(Template)]
#[template(path = "history.html")]
struct List<'a> {
    visit: &'a Visit<'a>,
    head: String,
    id: PageId,
    /// Each with the address of what it changed, unless it is the first.
    revisions: Vec<(&'a Revision, Option<Url>)>,
    older: Option<Url>,
}

pub fn list(visit: &Visit<'_>) -> Result<Shown> {
    let skip = visit.arguments.number("skip");
    let (id, found) = visit
        .look(|wiki| read::revisions(wiki, visit.arguments.require("id")?, skip, AT_ONCE + 1))?;
    let compare = |old: &Revision, new: &Revision| {
        visit.url("compare").with("id", &id).with("from", &old.revision).with("to", &new.revision)
    };
    let revisions = found
        .iter()
        .enumerate()
        .take(AT_ONCE)
        .map(|(at, new)| (new, found.get(at + 1).map(|old| compare(old, new))))
        .collect();
    let older = (found.len() > AT_ONCE).then(|| visit.url_with("history", "skip", skip + AT_ONCE));
    Shown::page(
        format!("History of {id}"),
        &List { visit, head: head(visit, &id, "history")?, id, revisions, older },
    )
}

#[derive(Template)]
#[template(path = "compare.html")]
struct Compared<'a> {
    head: String,
    from: &'a str,
    to: &'a str,
    diffs: String,
}

pub fn compare(visit: &Visit<'_>) -> Result<Shown> {
    let arguments = &visit.arguments;
    let (name, from, to) =
        (arguments.require("id")?, arguments.require("from")?, arguments.require("to")?);
    let (old, new) = visit
        .look(|wiki| Ok((read::revision(wiki, name, from)?, read::revision(wiki, name, to)?)))?;
    let both = Comparison::of_page(&new.id, Some((&new.id, &old.text)), Some(&new.text));
    let diffs = diffs::show(visit, "compare", 1, |_| Ok(both.clone()))?;
    Shown::page(
        format!("Revisions of {}", both.name),
        &Compared { head: head(visit, &new.id, "history")?, from, to, diffs },
    )
}
