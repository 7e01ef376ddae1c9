//! Undoing changes: first a preview, and then the write.

use askama::Template;
use wikismith_tools::pages::UndoChanges;
use wikismith_wiki::read::ChangeSummary;
use wikismith_wiki::{
    ChangeId, Detail, Error, ErrorKind, LinkWarning, Mode, Result, read, steps, write,
};

use crate::diffs;
use crate::frame::{Shown, sentence};
use crate::request::Visit;
use crate::url::Url;
use crate::when::{ago, counted};

#[derive(Template)]
#[template(path = "undo.html")]
struct Preview<'a> {
    visit: &'a Visit<'a>,
    changes: Vec<ChangeSummary>,
    diffs: String,
    warnings: Vec<LinkWarning>,
    conflict: Option<Conflict>,
}

struct Conflict {
    message: String,
    /// The later change, and the preview of undoing it as well.
    later: Option<(Url, Url)>,
}

fn conflict(visit: &Visit<'_>, error: &Error) -> Conflict {
    let later = error.details.iter().find_map(|detail| {
        let Detail::ConflictsWith(later) = detail else { return None };
        let with_it =
            visit.arguments.all("change").fold(visit.url("undo"), |url, id| url.with("change", id));
        Some((visit.url("change").with("id", later), with_it.with("change", later)))
    });
    Conflict { message: sentence(error), later }
}

pub fn preview(visit: &Visit<'_>) -> Result<Shown> {
    let ids: Vec<ChangeId> = visit.arguments.all("change").map(ChangeId::new).collect();
    if ids.is_empty() {
        let hint = "Go back, and tick the changes to undo.";
        return Err(Error::invalid("No change is selected", hint));
    }
    visit.look(|wiki| {
        let changes = ids.iter().map(|id| Ok(read::change(wiki, id)?.0)).collect::<Result<_>>()?;
        let mut preview =
            Preview { visit, changes, diffs: String::new(), warnings: Vec::new(), conflict: None };
        match write(wiki, Mode::Preview, |draft| steps::undo(draft, &ids)) {
            Err(error) if error.kind == ErrorKind::VersionConflict => {
                preview.conflict = Some(conflict(visit, &error))
            }
            planned => {
                let ((), planned) = planned?;
                let all: Vec<_> = planned.changes.comparisons().collect();
                preview.diffs = diffs::show(visit, "undo", all.len(), |at| Ok(all[at].clone()))?;
                preview.warnings = planned.link_warnings;
            }
        }
        Shown::page("Undo", &preview)
    })
}

pub fn confirm(visit: &Visit<'_>) -> Result<Shown> {
    let changes = visit.arguments.all("change").map(str::to_owned).collect();
    let done = visit.run(UndoChanges { changes, dry_run: false, cursor: None, message: None })?;
    Ok(Shown::GoTo(visit.url_after(done.shared.change, "changes")))
}
