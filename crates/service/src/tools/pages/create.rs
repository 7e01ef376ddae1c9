//! `create_page`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{PageId, PageRef, Result, Version};

use super::space::or_top;
use crate::audit::{Outcome, Target};
use crate::call::Call;
use crate::operation::Operation;
use crate::toolset::{Effect, Toolset};

/// Create a page. Never overwrites. Search first; the reply names up to three similar pages.
#[derive(Debug, Default, Deserialize, JsonSchema, clap::Args)]
pub struct CreatePage {
    #[arg(help = "The new page's title")]
    pub title: String,
    /// In the wiki's own syntax
    #[arg(skip)]
    pub content: String,
    /// A folder or XWiki space
    #[arg(long)]
    pub space: Option<String>,
    /// For the history
    #[arg(skip)]
    pub message: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct PageCreated {
    pub page_id: PageId,
    pub version: Option<Version>,
    pub similar_pages: Vec<PageRef>,
    pub notice: Option<String>,
}

impl Operation for CreatePage {
    const NAME: &str = "create_page";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Adds;
    type Reply = PageCreated;

    fn run(self, call: &Call<'_>) -> Result<PageCreated> {
        let space = or_top(self.space.as_deref())?;
        let page =
            call.wiki()?.create(&self.title, &space, &self.content, self.message.as_deref())?;
        Ok(PageCreated {
            page_id: page.id,
            version: page.version,
            similar_pages: page.similar_pages,
            notice: page.notice.text(),
        })
    }

    fn target(&self) -> Target {
        Target::page(&self.title, None)
    }

    fn outcome(reply: &PageCreated) -> Outcome {
        Outcome::saved(&reply.page_id, reply.version.as_ref(), None::<&str>)
    }
}
