//! `move_page`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{ExpectedVersion, PageId, Result, Space, Version};

use crate::audit::{Outcome, Target};
use crate::call::Call;
use crate::operation::Operation;
use crate::tools::edit::{PAGE_HELP, VERSION_HELP, required};
use crate::toolset::{Effect, Toolset};

/// Give a page another title or space, and repair the links to it. If it is interrupted, the same
/// call finishes it. Returns the pages repaired, as far as they fit, and their count.
#[derive(Debug, Deserialize, JsonSchema, clap::Args)]
pub struct MovePage {
    #[arg(value_name = "PAGE", help = PAGE_HELP)]
    pub page_id: String,
    #[arg(help = "Its new title")]
    pub new_title: String,
    /// The page's version
    #[schemars(with = "String")]
    #[arg(long, value_name = "VERSION", help = VERSION_HELP)]
    pub expected_version: Option<ExpectedVersion>,
    /// Default: where it is. Empty is the top
    #[arg(long)]
    pub space: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct PageMoved {
    pub page_id: PageId,
    pub version: Option<Version>,
    pub notice: Option<String>,
    pub links_repaired_count: usize,
    pub links_repaired: Vec<PageId>,
}

impl Operation for MovePage {
    const NAME: &str = "move_page";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Changes;
    type Reply = PageMoved;

    fn run(self, call: &Call<'_>) -> Result<PageMoved> {
        let space = self.space.as_deref().map(Space::new).transpose()?;
        let expected = required(self.expected_version.as_ref())?;
        let moved =
            call.wiki()?.move_page(&self.page_id, &self.new_title, space.as_ref(), expected)?;
        Ok(PageMoved {
            page_id: moved.id,
            version: moved.version,
            notice: moved.notice.text(),
            links_repaired_count: moved.links_repaired.len(),
            links_repaired: moved.links_repaired,
        })
    }

    fn target(&self) -> Target {
        Target::page(&self.page_id, self.expected_version.as_ref())
    }

    fn outcome(reply: &PageMoved) -> Outcome {
        Outcome::saved(&reply.page_id, reply.version.as_ref(), None::<&str>)
    }
}
