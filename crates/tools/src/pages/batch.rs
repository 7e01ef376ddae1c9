//! `edit_pages` and `undo_changes`, which each make one change to several pages.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{
    Change, ChangeId, Detail, Done, Draft, Error, ErrorKind, Hint, PageId, PageOrFile, Result,
    Version, steps,
};

use super::edit::ApplyEdit;
use crate::diff::Shown;
use crate::paging::keep_within;
use crate::write::{Shared, Write};

const MOST_EDITS: usize = 100;
/// Room for some twenty pages. The caller of an undo has named none, so it seldom goes on with them.
const UNDONE_PAGES_BYTES: usize = 1_200;

#[derive(Debug, Serialize)]
pub struct PageVersion {
    pub page_id: PageId,
    pub version: Option<Version>,
    pub moved_from: Option<PageId>,
    pub deleted: Option<bool>,
}

#[derive(Debug, Serialize)]
pub struct PagesChanged {
    pub page_count: usize,
    pub pages: Vec<PageVersion>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pages_truncated: Option<bool>,
}

impl PagesChanged {
    fn of(done: &Done) -> Self {
        let saved = done.saved.iter().filter(|saved| matches!(saved.name, PageOrFile::Page(_)));
        let versions: Vec<_> = saved.map(|saved| saved.page.version.clone()).collect();
        let page = |(at, change): (usize, &Change)| PageVersion {
            page_id: change.id().clone(),
            version: versions.get(at).cloned().flatten(),
            moved_from: change.moved_from().cloned(),
            deleted: change.new_text().is_none().then_some(true),
        };
        let pages: Vec<_> = done.changes.pages().iter().enumerate().map(page).collect();
        Self { page_count: pages.len(), pages, pages_truncated: None }
    }
}

/// Make up to 100 edits like apply_edit's as one change: all or none. Use the versions from before
/// the first.
///
/// They run in order, on one page or many. Returns the diff, or a sample of a long one.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
pub struct EditPages {
    /// Each has apply_edit's arguments
    pub edits: Vec<ApplyEdit>,
    #[serde(default)]
    pub dry_run: bool,
    pub cursor: Option<String>,
    pub message: Option<String>,
}

impl Write for EditPages {
    const NAME: &str = "edit_pages";
    type Planned = ();
    type Keys = PagesChanged;

    fn steps(&self, draft: &mut Draft<'_>) -> Result<()> {
        let count = self.edits.len();
        if !(1..=MOST_EDITS).contains(&count) {
            let kind = if count == 0 { ErrorKind::InvalidArgument } else { ErrorKind::TooLarge };
            let hint = format!("Give from 1 to {MOST_EDITS}.");
            return Err(Error::new(kind, format!("There are {count} edits"), hint));
        }
        draft.set_message(self.message.as_deref());
        for (edit, position) in self.edits.iter().zip(1..) {
            edit.steps(draft).map_err(|error| with_position(error, position))?;
        }
        let message = format!("Make {count} edit{}", if count == 1 { "" } else { "s" });
        draft.describe("edit", None, message);
        Ok(())
    }

    fn keys(&self, (): (), done: &Done, _: &mut Shared) -> PagesChanged {
        PagesChanged::of(done)
    }

    fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    fn diff(&self) -> Result<Shown<'_>> {
        Shown::of_job(self.dry_run, self.cursor.as_deref())
    }
}

/// The message keeps its start, which some clients match.
fn with_position(error: Error, position: usize) -> Error {
    Error { message: format!("{} (edit {position})", error.message), ..error }
        .with(Detail::Edit(position))
}

/// Take back changes of any kind, by their ids. Later edits stay.
///
/// The undo is one new change. If a later edit overlaps, nothing is written. Returns the diff, or a
/// sample of a long one.
#[derive(Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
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
    /// The version of the changes that a person has been shown. Nothing else is written.
    #[serde(skip)]
    #[arg(skip)]
    pub shown: Option<Version>,
}

impl Write for UndoChanges {
    const NAME: &str = "undo_changes";
    type Planned = ();
    type Keys = PagesChanged;

    fn steps(&self, draft: &mut Draft<'_>) -> Result<()> {
        if self.changes.is_empty() {
            let hint = Hint::Naming("Take the ids from a write's reply, or from {list_changes}.");
            return Err(Error::invalid("There is no change to undo", hint));
        }
        draft.set_message(self.message.as_deref());
        draft.expected_plan.clone_from(&self.shown);
        steps::undo(draft, &self.changes.iter().map(ChangeId::new).collect::<Vec<_>>())
    }

    fn keys(&self, (): (), done: &Done, _: &mut Shared) -> PagesChanged {
        PagesChanged::of(done)
    }

    fn shorten(&self, keys: &mut PagesChanged, _room: usize) {
        if !self.dry_run {
            keys.pages_truncated = keep_within(&mut keys.pages, UNDONE_PAGES_BYTES);
        }
    }

    fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    fn diff(&self) -> Result<Shown<'_>> {
        Shown::of_job(self.dry_run, self.cursor.as_deref())
    }
}
