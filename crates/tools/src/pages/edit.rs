//! `preview_edit`, `apply_edit` and `restore_page`, which each give one page a new text.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_audit::AuditEntry;
use wikismith_wiki::steps::{EditedSection, Restore};
use wikismith_wiki::{Done, Draft, ExpectedVersion, PageId, Result, Version, steps};

use crate::diff::Shown;
use crate::edit::{EditOptions, PAGE_HELP, SectionNow, Step, VERSION_HELP};
use crate::toolset::Effect;
use crate::write::{Shared, Write};

#[derive(Debug, Clone, Default, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct SectionEdit {
    #[arg(value_name = "PAGE", help = PAGE_HELP)]
    pub page_id: String,
    /// An anchor from the outline, a unique heading, (top) or (front matter)
    #[schemars(title = "Anchor, heading, (top) or (front matter)")]
    #[arg(short, long = "section", value_name = "SECTION")]
    pub section_anchor: String,
    /// In the page's own syntax, without the section's heading
    #[schemars(title = "Without the section's heading")]
    #[arg(skip)]
    pub new_text: Option<String>,
    #[serde(flatten)]
    #[command(flatten)]
    pub options: EditOptions,
}

/// What an edit has done beside changing its page.
pub struct Planned {
    section: Option<EditedSection>,
    target: Option<PageId>,
}

impl SectionEdit {
    pub(super) fn steps(
        &self,
        draft: &mut Draft<'_>,
        expected: Option<&ExpectedVersion>,
    ) -> Result<Planned> {
        let text = ("new_text", self.new_text.as_deref());
        let step = self.options.step(&self.section_anchor, text, expected)?;
        let page = draft.open(&self.page_id)?;
        Ok(match step {
            Step::Edit(edit) => {
                Planned { section: steps::edit(draft, &page, &edit)?, target: None }
            }
            Step::Transfer(to) => Planned {
                section: None,
                target: Some(steps::transfer(draft, &page, &self.section_anchor, to, expected)?),
            },
        })
    }
}

#[derive(Debug, Serialize)]
pub struct PageEdited {
    pub page_id: Option<PageId>,
    /// The page that the section has gone to.
    pub target_page: Option<PageId>,
    pub target_version: Option<Version>,
    #[serde(flatten)]
    pub section: Option<SectionNow>,
}

impl PageEdited {
    fn new(Planned { section, target }: Planned, done: &Done, shared: &Shared) -> Self {
        Self {
            page_id: done.page.clone(),
            target_version: target
                .as_ref()
                .and_then(|target| done.saved_page(target)?.version.clone()),
            target_page: target,
            section: SectionNow::of(section, done, shared),
        }
    }
}

/// Show the diff that apply_edit would make with the same arguments.
///
/// Writes nothing. Long lines are clipped. Bounded by cursor.
#[derive(Debug, Deserialize, Serialize, JsonSchema)]
#[schemars(transform = crate::json::without_titles)]
pub struct PreviewEdit {
    #[serde(flatten)]
    pub edit: SectionEdit,
    #[schemars(with = "Option<String>")]
    pub expected_version: Option<ExpectedVersion>,
    pub cursor: Option<String>,
}

impl Write for PreviewEdit {
    const NAME: &str = "preview_edit";
    const EFFECT: Effect = Effect::Reads;
    type Planned = Planned;
    type Keys = PageEdited;

    fn steps(&self, draft: &mut Draft<'_>) -> Result<Planned> {
        self.edit.steps(draft, self.expected_version.as_ref())
    }

    fn keys(&self, planned: Planned, done: &Done, shared: &mut Shared) -> PageEdited {
        PageEdited::new(planned, done, shared)
    }

    fn is_dry_run(&self) -> bool {
        true
    }

    fn diff(&self) -> Result<Shown<'_>> {
        Ok(Shown::Preview(self.cursor.as_deref()))
    }
}

/// Change one section and no other byte. For a small fix give old_text and new_text.
///
/// The result is checked before it is saved; a stale version writes nothing and returns the current
/// text. Returns the diff, or a sample of a long one, and a change for undo_changes.
#[derive(Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
pub struct ApplyEdit {
    #[serde(flatten)]
    #[command(flatten)]
    pub edit: SectionEdit,
    /// A read's section_version (edits to other sections are then no conflict) or version
    #[schemars(title = "A section_version or the page's version")]
    #[schemars(with = "String")]
    #[arg(long, value_name = "VERSION", help = VERSION_HELP)]
    pub expected_version: Option<ExpectedVersion>,
    /// For the history
    #[arg(short, long)]
    pub message: Option<String>,
}

impl Write for ApplyEdit {
    const NAME: &str = "apply_edit";
    type Planned = Planned;
    type Keys = PageEdited;

    fn steps(&self, draft: &mut Draft<'_>) -> Result<Planned> {
        draft.set_message(self.message.as_deref());
        self.edit.steps(draft, self.expected_version.as_ref())
    }

    fn keys(&self, planned: Planned, done: &Done, shared: &mut Shared) -> PageEdited {
        PageEdited::new(planned, done, shared)
    }

    fn diff(&self) -> Result<Shown<'_>> {
        Ok(Shown::Brief)
    }

    fn audit_entry(&self) -> AuditEntry {
        AuditEntry::page(&self.edit.page_id, self.expected_version.as_ref())
    }
}

/// Bring back an old revision, one section of it, or a deleted page.
///
/// It is saved as a new revision. Returns the diff, or a sample of a long one.
#[derive(Debug, Deserialize, Serialize, JsonSchema, clap::Args)]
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

impl Write for RestorePage {
    const NAME: &str = "restore_page";
    type Planned = Planned;
    type Keys = PageEdited;

    fn steps(&self, draft: &mut Draft<'_>) -> Result<Planned> {
        let restore = Restore {
            revision: &self.revision,
            expected_version: self.expected_version.as_ref(),
            section: self.section_anchor.as_deref(),
        };
        Ok(Planned { section: steps::restore(draft, &self.page_id, &restore)?, target: None })
    }

    fn keys(&self, planned: Planned, done: &Done, shared: &mut Shared) -> PageEdited {
        PageEdited::new(planned, done, shared)
    }

    fn is_dry_run(&self) -> bool {
        self.dry_run
    }

    fn diff(&self) -> Result<Shown<'_>> {
        Ok(Shown::of_write(self.dry_run))
    }

    fn audit_entry(&self) -> AuditEntry {
        AuditEntry::page(&self.page_id, self.expected_version.as_ref())
    }
}
