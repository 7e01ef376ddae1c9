//! `edit_pages` and `undo_changes`, which each make one change to several pages.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{
    Change, ChangeId, Detail, Done, Error, ErrorKind, LinkWarning, Mode, Note, PageId, Result,
    Version,
};

use super::edit::ApplyEdit;
use crate::audit::{Outcome, Status};
use crate::call::Call;
use crate::operation::Operation;
use crate::tools::diff::{DiffPart, Shown};
use crate::toolset::{Effect, Toolset};

const MOST_EDITS: usize = 100;

#[derive(Debug, Serialize)]
pub struct PageVersion {
    pub page_id: PageId,
    pub version: Option<Version>,
    pub moved_from: Option<PageId>,
    pub deleted: Option<bool>,
}

#[derive(Debug, Serialize)]
pub struct PagesChanged {
    pub change: Option<ChangeId>,
    pub changed: bool,
    pub dry_run: Option<bool>,
    pub page_count: usize,
    pub pages: Vec<PageVersion>,
    pub notice: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub link_warnings: Vec<LinkWarning>,
    #[serde(flatten)]
    pub diff: DiffPart,
}

impl PagesChanged {
    fn new<T>(call: &Call<'_>, done: Done<T>, shown: Shown<'_>) -> Result<Self> {
        let page = |(at, change): (usize, &Change)| PageVersion {
            page_id: change.id().clone(),
            version: done.saved.get(at).and_then(|saved| saved.version.clone()),
            moved_from: change.old().map(|old| old.id.clone()).filter(|old| old != change.id()),
            deleted: change.new_text().is_none().then_some(true),
        };
        let pages: Vec<_> = done.changes.changes().iter().enumerate().map(page).collect();
        let reply = Self {
            change: done.change,
            changed: !done.changes.is_empty(),
            dry_run: (!matches!(shown, Shown::Saved)).then_some(true),
            page_count: pages.len(),
            pages,
            notice: done.notice.text(),
            link_warnings: done.link_warnings,
            diff: DiffPart::default(),
        };
        Ok(Self { diff: call.job_diff(&done.changes, shown, &reply)?, ..reply })
    }

    fn outcome(&self) -> Outcome {
        Outcome { status: Status::of(self.dry_run.is_some(), self.changed), ..Outcome::default() }
    }
}

/// Make up to 100 edits, on one page or many, as one change: all or none. They run in order, and
/// each version is that of the page before the first. Returns a sample of the diff.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct EditPages {
    /// Each has apply_edit's arguments
    pub edits: Vec<ApplyEdit>,
    #[serde(default)]
    pub dry_run: bool,
    pub cursor: Option<String>,
    pub message: Option<String>,
}

impl Operation for EditPages {
    const NAME: &str = "edit_pages";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Changes;
    type Reply = PagesChanged;

    fn run(self, call: &Call<'_>) -> Result<PagesChanged> {
        let count = self.edits.len();
        if !(1..=MOST_EDITS).contains(&count) {
            let kind = if count == 0 { ErrorKind::InvalidArgument } else { ErrorKind::TooLarge };
            return Err(Error::new(
                kind,
                format!("There are {count} edits"),
                format!("Give from 1 to {MOST_EDITS}."),
            ));
        }
        let shown = Shown::of(self.dry_run, self.cursor.as_deref())?;
        let steps = self.edits.iter().zip(1..).map(|(edit, position)| {
            edit.edit
                .step(edit.expected_version.clone())
                .map_err(|error| error.with(Detail::Edit(position)))
        });
        let message = self
            .message
            .as_deref()
            .or_else(|| self.edits.iter().find_map(|edit| edit.message.as_deref()));
        let note = Note::new("edit", message, || {
            format!("Make {count} edit{}", if count == 1 { "" } else { "s" })
        });
        let done = steps
            .collect::<Result<Vec<_>>>()
            .and_then(|steps| call.wiki()?.edit_pages(&steps, Mode::of(self.dry_run, &note)));
        PagesChanged::new(call, done.map_err(with_position)?, shown)
    }

    fn outcome(reply: &PagesChanged) -> Outcome {
        reply.outcome()
    }
}

/// The message keeps its start, which some clients match.
fn with_position(error: Error) -> Error {
    let position = error
        .details
        .iter()
        .find_map(|detail| if let Detail::Edit(at) = detail { Some(*at) } else { None });
    position.into_iter().fold(error, |error, at| Error {
        message: format!("{} (edit {at})", error.message),
        ..error
    })
}

/// Take changes back, as one new change: edits, creates, deletes and moves. Later edits to other
/// lines are kept; if one overlaps, nothing is written. Returns a sample of the diff.
#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct UndoChanges {
    /// Ids from writes or list_changes, in any order
    #[arg(value_name = "CHANGE", help = "Ids from `log`, in any order")]
    pub changes: Vec<String>,
    #[serde(default)]
    #[arg(long, help = "Print the diff and write nothing")]
    pub dry_run: bool,
    #[arg(skip)]
    pub cursor: Option<String>,
    #[arg(short, long, help = "For the history")]
    pub message: Option<String>,
}

impl Operation for UndoChanges {
    const NAME: &str = "undo_changes";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Changes;
    type Reply = PagesChanged;

    fn run(self, call: &Call<'_>) -> Result<PagesChanged> {
        if self.changes.is_empty() {
            let hint = wikismith_wiki::Hint::Naming(
                "Take the ids from a write's reply, or from {list_changes}.",
            );
            return Err(Error::invalid("There is no change to undo", hint));
        }
        let shown = Shown::of(self.dry_run, self.cursor.as_deref())?;
        let ids: Vec<ChangeId> = self.changes.iter().map(ChangeId::new).collect();
        PagesChanged::new(
            call,
            call.wiki()?.undo(&ids, self.dry_run, self.message.as_deref())?,
            shown,
        )
    }

    fn outcome(reply: &PagesChanged) -> Outcome {
        reply.outcome()
    }
}
