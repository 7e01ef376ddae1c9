//! `delete_page`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{ChangeId, ExpectedVersion, LinkWarning, PageId, Result, RevisionId};

use crate::audit::{Outcome, Target};
use crate::call::Call;
use crate::operation::Operation;
use crate::tools::edit::{PAGE_HELP, VERSION_HELP, required};
use crate::toolset::{Effect, Toolset};

/// Delete a page. Returns previous_revision for restore_page, and the pages whose links break, as
/// far as they fit; lint_pages lists them all.
#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct DeletePage {
    #[arg(value_name = "PAGE", help = PAGE_HELP)]
    pub page_id: String,
    /// The page's version
    #[schemars(with = "String")]
    #[arg(long, value_name = "VERSION", help = VERSION_HELP)]
    pub expected_version: Option<ExpectedVersion>,
}

#[derive(Debug, Serialize)]
pub struct PageDeleted {
    pub page_id: PageId,
    pub deleted: bool,
    pub previous_revision: Option<RevisionId>,
    pub change: Option<ChangeId>,
    pub broken_links: Vec<PageId>,
    pub notice: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub link_warnings: Vec<LinkWarning>,
}

impl Operation for DeletePage {
    const NAME: &str = "delete_page";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Changes;
    type Reply = PageDeleted;

    fn run(self, call: &Call<'_>) -> Result<PageDeleted> {
        let gone =
            call.wiki()?.delete(&self.page_id, required(self.expected_version.as_ref())?, None)?;
        Ok(PageDeleted {
            page_id: gone.id,
            deleted: true,
            previous_revision: gone.previous_revision,
            change: gone.change,
            broken_links: gone.broken_links,
            notice: gone.notice.text(),
            link_warnings: gone.link_warnings,
        })
    }

    fn target(&self) -> Target {
        Target::page(&self.page_id, self.expected_version.as_ref())
    }

    fn outcome(reply: &PageDeleted) -> Outcome {
        Outcome::saved(&reply.page_id, None::<&str>, reply.previous_revision.as_ref())
    }
}
