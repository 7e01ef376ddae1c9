//! `preview_edit`, `apply_edit` and `restore_page`, which each give one page a new text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{
    Applied, BatchEdit, Detail, ExpectedVersion, Mode, Note, PageId, Restore, Result, Step, Version,
};

use crate::audit::{Outcome, Target};
use crate::call::Call;
use crate::operation::Operation;
use crate::paging::Cursor;
use crate::tools::diff::{DiffPart, Shown};
use crate::tools::edit::{EditOptions, Edited, PAGE_HELP, VERSION_HELP};
use crate::toolset::{Effect, Toolset};

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct SectionEdit {
    #[arg(value_name = "PAGE", help = PAGE_HELP)]
    pub page_id: String,
    /// An anchor from the outline, a unique heading, (top) or (front matter)
    #[arg(short, long = "section", value_name = "SECTION")]
    pub section_anchor: String,
    /// In the page's own syntax, without the section's heading
    #[arg(skip)]
    pub new_text: Option<String>,
    #[serde(flatten)]
    #[command(flatten)]
    pub options: EditOptions,
}

impl SectionEdit {
    pub(super) fn step(&self, expected_version: Option<ExpectedVersion>) -> Result<BatchEdit<'_>> {
        let text = ("new_text", self.new_text.as_deref());
        Ok(BatchEdit {
            page: &self.page_id,
            step: self.options.step(&self.section_anchor, text, expected_version)?,
        })
    }
}

#[derive(Debug, Serialize)]
pub struct PageEdited {
    pub page_id: PageId,
    /// The page that the section has gone to.
    pub target_page: Option<PageId>,
    pub target_version: Option<Version>,
    #[serde(flatten)]
    pub edited: Edited,
    pub diff_truncated: Option<bool>,
    pub next_cursor: Option<Cursor>,
}

impl PageEdited {
    fn new(applied: Applied, is_saved: bool) -> Self {
        Self::of(applied.written.page.id.clone(), Edited::new(applied, is_saved))
    }

    fn of(page_id: PageId, edited: Edited) -> Self {
        Self {
            page_id,
            target_page: None,
            target_version: None,
            edited,
            diff_truncated: None,
            next_cursor: None,
        }
    }

    fn with_diff(self, part: DiffPart) -> Self {
        let DiffPart { diff, diff_truncated, next_cursor } = part;
        Self { edited: Edited { diff: diff.0, ..self.edited }, diff_truncated, next_cursor, ..self }
    }

    /// Runs an edit that gives a section to another page.
    fn transfer(
        call: &Call<'_>,
        edit: BatchEdit<'_>,
        mode: Mode<'_>,
        shown: Shown<'_>,
    ) -> Result<Self> {
        let mut done = call.wiki()?.edit_pages(&[edit], mode).map_err(|mut error| {
            error.details.retain(|detail| !matches!(detail, Detail::Edit(_)));
            error
        })?;
        let (id, target) = done.planned.remove(0);
        let saved = |wanted: &PageId| {
            done.changes
                .changes()
                .iter()
                .zip(&done.saved)
                .find(|(change, _)| change.id() == wanted)
                .map(|(_, saved)| saved)
        };
        let edited = Edited {
            changed: true,
            dry_run: (!mode.saves()).then_some(true),
            version: saved(&id).and_then(|saved| saved.version.clone()),
            previous_revision: saved(&id).and_then(|saved| saved.previous_revision.clone()),
            change: done.change.clone(),
            notice: done.notice.text(),
            links_repaired: done
                .changes
                .ids()
                .filter(|other| **other != id && Some(*other) != target.as_ref())
                .cloned()
                .collect(),
            link_warnings: std::mem::take(&mut done.link_warnings),
            ..Edited::default()
        };
        let target_version = target.as_ref().and_then(|target| saved(target)?.version.clone());
        let reply = Self { target_page: target, target_version, ..Self::of(id, edited) };
        let part = call.job_diff(&done.changes, shown, &reply)?;
        Ok(reply.with_diff(part))
    }
}

/// Show the diff that apply_edit would make with the same arguments. Writes nothing. The diff
/// grows with the change, and long lines are clipped.
#[derive(Debug, Deserialize, JsonSchema)]
pub struct PreviewEdit {
    #[serde(flatten)]
    pub edit: SectionEdit,
    #[schemars(with = "Option<String>")]
    pub expected_version: Option<ExpectedVersion>,
    pub cursor: Option<String>,
}

impl Operation for PreviewEdit {
    const NAME: &str = "preview_edit";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Reads;
    type Reply = PageEdited;

    fn run(self, call: &Call<'_>) -> Result<PageEdited> {
        let (step, cursor) = (self.edit.step(self.expected_version)?, self.cursor.as_deref());
        let Step::Edit(edit) = &step.step else {
            return PageEdited::transfer(call, step, Mode::Preview, Shown::Preview(cursor));
        };
        let mut reply = PageEdited::new(call.wiki()?.preview_edit(step.page, edit)?, false);
        let diff = std::mem::take(&mut reply.edited.diff);
        let part = call.piece_of(&diff, cursor, call.room_beside(&reply))?;
        Ok(reply.with_diff(part))
    }
}

/// Change one section and no other byte. Prefer old_text with new_text for a small fix. The result
/// is checked before it is saved; a stale version writes nothing and returns the current text.
/// Returns a diff that grows with the change, and a change for undo_changes.
#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct ApplyEdit {
    #[serde(flatten)]
    #[command(flatten)]
    pub edit: SectionEdit,
    /// A read's section_version (edits to other sections are then no conflict) or version
    #[schemars(with = "String")]
    #[arg(long, value_name = "VERSION", help = VERSION_HELP)]
    pub expected_version: Option<ExpectedVersion>,
    /// For the history
    #[arg(short, long)]
    pub message: Option<String>,
}

impl Operation for ApplyEdit {
    const NAME: &str = "apply_edit";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Changes;
    type Reply = PageEdited;

    fn run(self, call: &Call<'_>) -> Result<PageEdited> {
        let (step, message) = (self.edit.step(self.expected_version)?, self.message.as_deref());
        let Step::Edit(edit) = &step.step else {
            let note = Note::new("edit", message, || {
                format!("Move the section {:?} to another page", self.edit.section_anchor)
            });
            return PageEdited::transfer(call, step, Mode::Save(&note), Shown::Saved);
        };
        Ok(PageEdited::new(call.wiki()?.apply_edit(step.page, edit, message)?, true))
    }

    fn target(&self) -> Target {
        Target::page(&self.edit.page_id, self.expected_version.as_ref())
    }

    fn outcome(reply: &PageEdited) -> Outcome {
        reply.edited.outcome(&reply.page_id)
    }
}

/// Undo: save an old revision, or one section of it, as a new revision. Also brings back a deleted
/// page. Returns a diff that grows with the change.
#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct RestorePage {
    #[arg(value_name = "PAGE", help = PAGE_HELP)]
    pub page_id: String,
    /// From page_history, or a write's previous_revision
    #[arg(help = "A revision from `history`")]
    pub revision: String,
    /// Required unless the page is deleted
    #[schemars(with = "Option<String>")]
    #[arg(long, value_name = "VERSION", help = VERSION_HELP)]
    pub expected_version: Option<ExpectedVersion>,
    /// Restore only this section's body
    #[arg(short, long = "section", value_name = "SECTION")]
    pub section_anchor: Option<String>,
    #[serde(default)]
    #[arg(long, help = "Print the diff and write nothing")]
    pub dry_run: bool,
}

impl Operation for RestorePage {
    const NAME: &str = "restore_page";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Changes;
    type Reply = PageEdited;

    fn run(self, call: &Call<'_>) -> Result<PageEdited> {
        let restore = Restore {
            revision: &self.revision,
            expected_version: self.expected_version,
            section: self.section_anchor.as_deref(),
            dry_run: self.dry_run,
            message: None,
        };
        Ok(PageEdited::new(call.wiki()?.restore(&self.page_id, &restore)?, !self.dry_run))
    }

    fn target(&self) -> Target {
        Target::page(&self.page_id, self.expected_version.as_ref())
    }

    fn outcome(reply: &PageEdited) -> Outcome {
        reply.edited.outcome(&reply.page_id)
    }
}
