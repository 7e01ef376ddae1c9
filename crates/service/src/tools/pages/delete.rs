//! `delete_page`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{ChangeId, Done, ExpectedVersion, LinkWarning, PageId, Result, RevisionId};

use crate::audit::{Outcome, Target};
use crate::call::Call;
use crate::operation::Operation;
use crate::tools::diff::{DiffPart, Shown};
use crate::tools::edit::{PAGE_HELP, VERSION_HELP, required};
use crate::toolset::{Effect, Toolset};

/// Delete a page, or merge it into another. Returns a change for undo_changes, and the pages whose links break, as
/// far as they fit; lint_pages lists them all.
#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct DeletePage {
    #[arg(value_name = "PAGE", help = PAGE_HELP)]
    pub page_id: String,
    /// The page's version
    #[schemars(with = "String")]
    #[arg(long, value_name = "VERSION", help = VERSION_HELP)]
    pub expected_version: Option<ExpectedVersion>,
    /// Append it to this page as a section. Links follow
    #[arg(long, value_name = "PAGE")]
    pub merge_into: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct PageDeleted {
    pub page_id: PageId,
    pub deleted: bool,
    pub merged_into: Option<PageId>,
    pub previous_revision: Option<RevisionId>,
    pub change: Option<ChangeId>,
    pub broken_links: Vec<PageId>,
    pub notice: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub link_warnings: Vec<LinkWarning>,
    #[serde(flatten)]
    pub diff: Option<DiffPart>,
}

impl PageDeleted {
    fn merged(call: &Call<'_>, done: Done<(PageId, PageId)>) -> Result<Self> {
        let (page_id, target) = done.planned;
        let own = done
            .changes
            .changes()
            .iter()
            .zip(done.saved)
            .find(|(change, _)| *change.id() == page_id);
        let reply = Self {
            previous_revision: own.and_then(|(_, saved)| saved.previous_revision),
            page_id,
            deleted: true,
            merged_into: Some(target),
            change: done.change,
            broken_links: Vec::new(),
            notice: done.notice.text(),
            link_warnings: done.link_warnings,
            diff: None,
        };
        Ok(Self { diff: Some(call.job_diff(&done.changes, Shown::Saved, &reply)?), ..reply })
    }
}

impl Operation for DeletePage {
    const NAME: &str = "delete_page";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Changes;
    type Reply = PageDeleted;

    fn run(self, call: &Call<'_>) -> Result<PageDeleted> {
        let (wiki, expected) = (call.wiki()?, required(self.expected_version.as_ref())?);
        if let Some(target) = &self.merge_into {
            return PageDeleted::merged(call, wiki.merge(&self.page_id, target, expected)?);
        }
        let gone = wiki.delete(&self.page_id, expected, None)?;
        Ok(PageDeleted {
            page_id: gone.id,
            deleted: true,
            previous_revision: gone.previous_revision,
            change: gone.change,
            broken_links: gone.broken_links,
            notice: gone.notice.text(),
            link_warnings: gone.link_warnings,
            merged_into: None,
            diff: None,
        })
    }

    fn target(&self) -> Target {
        Target::page(&self.page_id, self.expected_version.as_ref())
    }

    fn outcome(reply: &PageDeleted) -> Outcome {
        Outcome::saved(&reply.page_id, None::<&str>, reply.previous_revision.as_ref())
    }
}
