//! `create_page`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{ChangeId, Error, LinkWarning, PageId, PageRef, Result, Version};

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
    /// An exact name or path, in place of one made from title and space
    #[arg(long = "id", value_name = "PAGE", conflicts_with = "space")]
    pub page_id: Option<String>,
    /// For the history
    #[arg(skip)]
    pub message: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct PageCreated {
    pub page_id: PageId,
    pub version: Option<Version>,
    pub change: Option<ChangeId>,
    pub similar_pages: Vec<PageRef>,
    pub notice: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub link_warnings: Vec<LinkWarning>,
}

impl Operation for CreatePage {
    const NAME: &str = "create_page";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Adds;
    type Reply = PageCreated;

    fn run(self, call: &Call<'_>) -> Result<PageCreated> {
        let (wiki, message) = (call.wiki()?, self.message.as_deref());
        let page = match (&self.page_id, self.space.as_deref()) {
            (None, space) => wiki.create(&self.title, &or_top(space)?, &self.content, message)?,
            (Some(id), None) => wiki.create_as(id, &self.title, &self.content, message)?,
            (Some(_), Some(_)) => {
                let hint = "Leave `space` out, and give the whole path as `page_id`.";
                return Err(Error::invalid("With `page_id`, `space` would be ignored", hint));
            }
        };
        Ok(PageCreated {
            page_id: page.id,
            version: page.version,
            change: page.change,
            similar_pages: page.similar_pages,
            notice: page.notice.text(),
            link_warnings: page.link_warnings,
        })
    }

    fn target(&self) -> Target {
        Target::page(&self.title, None)
    }

    fn outcome(reply: &PageCreated) -> Outcome {
        Outcome::saved(&reply.page_id, reply.version.as_ref(), None::<&str>)
    }
}
