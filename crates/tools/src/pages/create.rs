//! `create_page`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_audit::AuditEntry;
use wikismith_wiki::steps::Created;
use wikismith_wiki::{Done, Draft, Error, PageId, PageRef, Result, steps};

use super::space::or_top;
use crate::toolset::Effect;
use crate::write::{Shared, Write};

/// Create a page. Never overwrites; search first.
///
/// The reply names up to three similar pages.
#[derive(Debug, Default, Deserialize, Serialize, JsonSchema, clap::Args)]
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
    pub similar_pages: Vec<PageRef>,
}

impl Write for CreatePage {
    const NAME: &str = "create_page";
    const EFFECT: Effect = Effect::Adds;
    type Planned = Created;
    type Keys = PageCreated;

    fn steps(&self, draft: &mut Draft<'_>) -> Result<Created> {
        let id = match (&self.page_id, self.space.as_deref()) {
            (None, space) => draft.wiki.id_for_title(&self.title, &or_top(space)?)?,
            (Some(id), None) => draft.wiki.names().parse_id(id)?,
            (Some(_), Some(_)) => {
                let hint = "Leave `space` out, and give the whole path as `page_id`.";
                return Err(Error::invalid("With `page_id`, `space` would be ignored", hint));
            }
        };
        draft.set_message(self.message.as_deref());
        steps::create(draft, id, &self.title, &self.content)
    }

    fn keys(
        &self,
        Created { id, similar_pages }: Created,
        _: &Done,
        _: &mut Shared,
    ) -> PageCreated {
        PageCreated { page_id: id, similar_pages }
    }

    fn audit_entry(&self) -> AuditEntry {
        AuditEntry::page(&self.title, None)
    }
}
