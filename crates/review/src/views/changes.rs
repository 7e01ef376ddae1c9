//! What was changed, and by whom.

use askama::Template;
use serde::Deserialize;
use wikismith_tools::parse_since;
use wikismith_wiki::read::{ChangeFilter, ChangeSummary};
use wikismith_wiki::{Cautions, ChangeId, Result, Space, aftermath, read};

use crate::diffs::{self, Sides};
use crate::frame::Shown;
use crate::url::Url;
use crate::visit::Visit;
use crate::words::{ago, counted, extent, first_few};

const CHANGES_AT_ONCE: usize = 40;
const SPANS: [(&str, &str); 4] =
    [("", "Any time"), ("1h", "The last hour"), ("1d", "The last day"), ("1w", "The last week")];

/// The fields above the list. An empty one lets all pass.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Filters {
    pub author: String,
    pub space: String,
    pub since: String,
}

impl Filters {
    pub fn to_filter(&self) -> Result<ChangeFilter> {
        let given = |text: &str| Some(text.trim().to_owned()).filter(|text| !text.is_empty());
        Ok(ChangeFilter {
            since: given(&self.since).as_deref().map(parse_since).transpose()?,
            author: None,
            author_contains: given(&self.author),
            space: Space::new(self.space.trim())?,
        })
    }

    pub fn added_to(&self, url: &Url) -> Url {
        url.with("author", &self.author).with("space", &self.space).with("since", &self.since)
    }

    fn are_set(&self) -> bool {
        [&self.author, &self.space, &self.since].iter().any(|field| !field.is_empty())
    }
}

#[derive(Deserialize)]
pub struct ChangesArguments {
    #[serde(flatten)]
    filters: Filters,
    /// The last change of the newer page.
    after: Option<String>,
}

#[derive(Template)]
#[template(path = "changes.html")]
struct ChangesView<'a> {
    visit: &'a Visit,
    filters: &'a Filters,
    sittings: Vec<Sitting<'a>>,
    older: Option<Url>,
}

struct Sitting<'a> {
    /// Those on this page.
    changes: &'a [ChangeSummary],
    /// Whether it has more changes on other pages.
    goes_on: bool,
    undo_all: Option<Url>,
}

pub fn list(visit: &Visit, ChangesArguments { filters, after }: ChangesArguments) -> Result<Shown> {
    let after = after.map(ChangeId::new);
    let (rows, newer) = visit.look(|wiki| {
        let newer = after.as_ref().map(|id| read::change(wiki, id)).transpose()?;
        Ok((
            read::changes(wiki, &filters.to_filter()?, after.as_ref(), CHANGES_AT_ONCE + 1)?,
            newer,
        ))
    })?;
    let (shown, beyond) = rows.split_at(rows.len().min(CHANGES_AT_ONCE));
    let sitting = |changes| {
        let changes: &[ChangeSummary] = changes;
        let (first, last) = (&changes[0], &changes[changes.len() - 1]);
        let starts_above = first.change == shown[0].change
            && newer.as_ref().is_some_and(|(newer, _)| newer.follows_on(first));
        let ends_below = shown.last().is_some_and(|end| end.change == last.change)
            && beyond.first().is_some_and(|older| last.follows_on(older));
        let goes_on = starts_above || ends_below;
        let has_several = goes_on || changes.len() > 1;
        let is_in_force = changes.iter().any(|change| change.undone_by.is_none());
        let undo_all = filters.added_to(&visit.url("undo")).with("sitting", &first.change);
        Sitting {
            changes,
            goes_on,
            undo_all: (has_several && is_in_force && visit.may_write()).then_some(undo_all),
        }
    };
    let last = shown.last().filter(|_| !beyond.is_empty());
    let list = ChangesView {
        visit,
        filters: &filters,
        sittings: shown.chunk_by(ChangeSummary::follows_on).map(sitting).collect(),
        older: last.map(|last| filters.added_to(&visit.url("changes")).with("after", &last.change)),
    };
    Shown::page("Changes", &list)
}

/// How the reader has come to a change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Arrival {
    /// By making it.
    #[serde(alias = "1")]
    Undo,
    Repair,
    /// By asking for an undo that this change had made already.
    Late,
}

#[derive(Deserialize)]
pub struct ChangeArguments {
    id: String,
    new: Option<Arrival>,
}

#[derive(Template)]
#[template(path = "change.html")]
struct ChangeView<'a> {
    visit: &'a Visit,
    change: ChangeSummary,
    undone_by: Option<ChangeId>,
    arrival: Option<Arrival>,
    diffs: String,
}

pub fn one(visit: &Visit, ChangeArguments { id, new }: ChangeArguments) -> Result<Shown> {
    let id = ChangeId::new(id);
    visit.look(|wiki| {
        let (change, touched) = read::change(wiki, &id)?;
        // A server saves a change page by page, and each of those may have been undone or not.
        let parts = read::selected_changes(wiki, std::slice::from_ref(&id))?;
        let undos: Option<Vec<ChangeId>> = parts.into_iter().map(|part| part.undone_by).collect();
        let undone_by = undos.and_then(|mut undos| undos.pop());
        let is_wanted = undone_by.is_none() && visit.paging.skip == 0;
        let cautions =
            is_wanted.then(|| aftermath(wiki, &touched)).transpose().map(Option::unwrap_or_default);
        let cautions = cautions.unwrap_or_else(|error| {
            let mut unknown = Cautions::default();
            unknown.notice.add(format!("Its links were not checked: {}.", error.cause()));
            unknown
        });
        let diffs = diffs::show(
            visit,
            &visit.url("change").with("id", &id),
            &Sides::Saved(wiki, &touched),
            &cautions,
        )?;
        Shown::page(
            change.message.clone(),
            &ChangeView { visit, change, undone_by, arrival: new, diffs },
        )
    })
}
