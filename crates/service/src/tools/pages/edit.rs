//! `preview_edit`, `apply_edit` and `restore_page`, which each give one page a new text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{Applied, Edit, ExpectedVersion, PageId, Restore, Result};

use crate::audit::{Outcome, Target};
use crate::call::Call;
use crate::operation::Operation;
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
    pub(crate) fn edit(&self, expected_version: Option<ExpectedVersion>) -> Result<Edit<'_>> {
        let text = ("new_text", self.new_text.as_deref());
        self.options.edit(&self.section_anchor, text, expected_version)
    }
}

#[derive(Debug, Serialize)]
pub struct PageEdited {
    pub page_id: PageId,
    #[serde(flatten)]
    pub edited: Edited,
}

impl PageEdited {
    fn new(applied: Applied, is_saved: bool) -> Self {
        Self { page_id: applied.written.page.id.clone(), edited: Edited::new(applied, is_saved) }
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
}

impl Operation for PreviewEdit {
    const NAME: &str = "preview_edit";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Reads;
    type Reply = PageEdited;

    fn run(self, call: &Call<'_>) -> Result<PageEdited> {
        let edit = self.edit.edit(self.expected_version)?;
        Ok(PageEdited::new(call.wiki()?.preview_edit(&self.edit.page_id, &edit)?, false))
    }
}

/// Change one section and no other byte. Prefer old_text with new_text for a small fix. The result
/// is checked before it is saved; a stale version writes nothing and returns the current text.
/// Returns a diff that grows with the change, and previous_revision for restore_page.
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
        let edit = self.edit.edit(self.expected_version)?;
        let applied =
            call.wiki()?.apply_edit(&self.edit.page_id, &edit, self.message.as_deref())?;
        Ok(PageEdited::new(applied, true))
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
