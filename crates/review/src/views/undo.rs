//! Undoing changes: first a preview, and then the write of just what that has shown.

use askama::Template;
use serde::Deserialize;
use wikismith_tools::pages::UndoChanges;
use wikismith_wiki::read::ChangeSummary;
use wikismith_wiki::{
    Cautions, ChangeId, Detail, Error, ErrorKind, Mode, Result, Version, Wiki, read, steps, write,
};

use super::changes::Filters;
use crate::diffs::{self, Sides};
use crate::frame::{Shown, sentence};
use crate::url::Url;
use crate::visit::Visit;
use crate::words::{ago, counted};

const CHANGES_LISTED: usize = 50;
const MOST_IN_THE_WAY: usize = 20;

/// What is to be undone.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Selection {
    change: Vec<String>,
    /// One change that stands for all of its sitting, as far as the list's filters let them pass.
    sitting: Option<String>,
    author: String,
    space: String,
    since: String,
    /// Only in the form: the newest change that the sitting had at the preview.
    newest: Option<String>,
    /// Only in the form: the version of the changes that the preview has shown.
    shown: Option<String>,
}

impl Selection {
    fn filters(&self) -> Filters {
        Filters {
            author: self.author.clone(),
            space: self.space.clone(),
            since: self.since.clone(),
        }
    }

    fn url(&self, visit: &Visit) -> Url {
        self.filters()
            .added_to(&visit.url("undo"))
            .with_each("sitting", &self.sitting)
            .with_each("change", &self.change)
    }

    /// The changes that are in force, and those that have been undone already.
    fn changes(&self, wiki: &Wiki) -> Result<(Vec<ChangeSummary>, Vec<ChangeSummary>)> {
        let mut ids: Vec<ChangeId> = self.change.iter().map(ChangeId::new).collect();
        if let Some(member) = &self.sitting {
            let all = read::sitting(wiki, &self.filters().to_filter()?, &ChangeId::new(member))?;
            let is_later =
                |id: &ChangeId| self.newest.as_ref().is_some_and(|newest| id.as_str() != newest);
            ids.extend(all.into_iter().skip_while(is_later));
        }
        if ids.is_empty() {
            return Err(Error::invalid(
                "No change is selected",
                "Go back, and tick the changes to undo.",
            ));
        }
        Ok(read::selected_changes(wiki, &ids)?
            .into_iter()
            .partition(|change| change.undone_by.is_none()))
    }
}

#[derive(Template)]
#[template(path = "undo.html")]
struct Preview<'a> {
    visit: &'a Visit,
    selection: &'a Selection,
    changes: Vec<ChangeSummary>,
    already_undone: Vec<ChangeSummary>,
    /// Whether the reader has confirmed an earlier preview, which no longer held.
    is_renewed: bool,
    /// `None` if nothing would be written.
    plan: Option<Version>,
    conflict: Option<Conflict>,
    diffs: String,
}

impl Preview<'_> {
    fn url_with(&self, more: &[ChangeSummary]) -> Url {
        self.selection.url(self.visit).with_each("change", more.iter().map(|one| &one.change))
    }

    /// The first of its changes that has come with the sitting.
    fn newest_of_sitting(&self) -> Option<&ChangeId> {
        let is_ticked = |id: &&ChangeId| self.selection.change.iter().any(|own| own == id.as_str());
        self.changes.iter().map(|change| &change.change).find(|id| !is_ticked(id))
    }

    /// How many of its changes are undos of others that are not selected, which so come back.
    fn undos(&self) -> usize {
        let is_selected = |id: &ChangeId| self.changes.iter().any(|change| change.change == *id);
        self.changes.iter().filter(|change| !change.undoes.iter().all(is_selected)).count()
    }
}

struct Conflict {
    message: String,
    /// The later changes that would have to be undone as well.
    later: Vec<ChangeSummary>,
}

impl Conflict {
    /// An undo names one change in its way, so it is tried again with each until no other is.
    fn new(wiki: &Wiki, mut ids: Vec<ChangeId>, error: Error) -> Self {
        let (mut conflict, mut refusal) =
            (Self { message: sentence(&error), later: Vec::new() }, Some(error));
        let in_the_way = |error: Error| {
            error.details.into_iter().find_map(|detail| match detail {
                Detail::ConflictsWith(id) => read::change(wiki, &id).ok(),
                _ => None,
            })
        };
        while let Some((later, _)) =
            refusal.and_then(in_the_way).filter(|_| conflict.later.len() < MOST_IN_THE_WAY)
        {
            ids.push(conflict.later.push_mut(later).change.clone());
            refusal = write(wiki, Mode::Preview, |draft| steps::undo(draft, &ids)).err();
        }
        conflict
    }
}

pub fn preview(visit: &Visit, selection: Selection) -> Result<Shown> {
    show(visit, &selection, false)
}

fn show(visit: &Visit, selection: &Selection, is_renewed: bool) -> Result<Shown> {
    visit.look(|wiki| {
        let (changes, already_undone) = selection.changes(wiki)?;
        let ids: Vec<ChangeId> = changes.iter().map(|change| change.change.clone()).collect();
        let (plan, conflict, diffs) = Default::default();
        let mut preview = Preview {
            visit,
            selection,
            changes,
            already_undone,
            is_renewed,
            plan,
            conflict,
            diffs,
        };
        match (!ids.is_empty())
            .then(|| write(wiki, Mode::Preview, |draft| steps::undo(draft, &ids)))
        {
            None => {}
            Some(Err(error)) if error.kind == ErrorKind::VersionConflict => {
                preview.conflict = Some(Conflict::new(wiki, ids, error));
            }
            Some(planned) => {
                let ((), done) = planned?;
                preview.plan = (!done.changes.is_empty()).then(|| done.changes.version());
                let cautions = Cautions {
                    link_warnings: done.link_warnings,
                    unrepaired: done.unrepaired,
                    notice: done.notice,
                };
                let sides = Sides::Given(Some(wiki), done.changes.comparisons().collect());
                preview.diffs = diffs::show(visit, &selection.url(visit), &sides, &cautions)?;
            }
        }
        Shown::page("Undo", &preview)
    })
}

pub fn confirm(visit: &Visit, selection: Selection) -> Result<Shown> {
    let (changes, already_undone) = visit.look(|wiki| selection.changes(wiki))?;
    if changes.is_empty() {
        return after_someone_else(visit, already_undone);
    }
    let request = UndoChanges {
        changes: changes.iter().map(|change| change.change.to_string()).collect(),
        dry_run: false,
        cursor: None,
        message: None,
        // No changes have an empty version, so a form without one gets a preview.
        shown: Some(Version::new(selection.shown.clone().unwrap_or_default())),
    };
    match visit.run(request) {
        Ok(done) => Ok(Shown::GoTo(match done.shared.change {
            Some(id) => visit.url("change").with("id", id).with("new", "undo"),
            None => visit.url("changes"),
        })),
        Err(error) if error.kind == ErrorKind::VersionConflict && error.written.is_nothing() => {
            Ok(show(visit, &selection, true)?.failing(error.kind))
        }
        Err(error) => Err(error),
    }
}

/// Leads to the undo that has come first. After a double click, that is the reader's own.
fn after_someone_else(visit: &Visit, undone: Vec<ChangeSummary>) -> Result<Shown> {
    let mut undos: Vec<ChangeId> = Vec::new();
    for id in undone.into_iter().filter_map(|change| change.undone_by) {
        undos.extend((!undos.contains(&id)).then_some(id));
    }
    Ok(Shown::GoTo(
        visit.url("change").with_each("id", ChangeId::joined(&undos)).with("new", "late"),
    ))
}
