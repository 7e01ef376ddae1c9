//! `page_history`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{PageId, Result, Revision};

use crate::budget::Rows;
use crate::call::Call;
use crate::operation::Operation;
use crate::paging::{Cursor, LIST_LIMIT, Paging, counting_from};
use crate::tools::edit::PAGE_HELP;
use crate::toolset::{Effect, Toolset};

/// List a page's revisions, newest first, across moves and for a deleted page too. Bounded by
/// limit (30, at most 50) and cursor.
#[derive(Debug, Default, Deserialize, JsonSchema, clap::Args)]
pub struct PageHistory {
    #[arg(value_name = "PAGE", help = PAGE_HELP)]
    pub page_id: String,
    #[serde(flatten)]
    #[command(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Serialize)]
pub struct Revisions {
    pub revisions: Rows<Revision>,
    pub page_id: PageId,
    pub next_cursor: Option<Cursor>,
}

impl Operation for PageHistory {
    const NAME: &str = "page_history";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Reads;
    type Reply = Revisions;

    fn run(self, call: &Call<'_>) -> Result<Revisions> {
        let (skip, limit) = (self.paging.skip()?, call.limit(self.paging.limit, LIST_LIMIT)?);
        // One revision beyond the limit tells whether there are more.
        let (page_id, found) =
            call.wiki()?.history(&self.page_id, skip, limit.saturating_add(1))?;
        let reply = Revisions { revisions: Rows::default(), page_id, next_cursor: None };
        let (revisions, next_cursor) = call.rows(found, limit, &reply, counting_from(skip));
        Ok(Revisions { revisions, next_cursor, ..reply })
    }
}
