//! `list_pages`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_wiki::{PageRef, Result};

use super::space::Within;
use crate::budget::Rows;
use crate::call::Call;
use crate::operation::Operation;
use crate::paging::{Cursor, LIST_LIMIT, Paging, cursor_after};
use crate::toolset::{Effect, Toolset};

/// List a wiki's pages by id. Bounded by limit (30, at most 50) and cursor.
#[derive(Debug, Default, Deserialize, JsonSchema, clap::Args)]
pub struct ListPages {
    #[serde(flatten)]
    #[command(flatten)]
    pub within: Within,
    /// List the deleted pages that can be restored
    #[serde(default)]
    #[arg(long)]
    pub deleted: bool,
    #[serde(flatten)]
    #[command(flatten)]
    pub paging: Paging,
}

#[derive(Debug, Default, Serialize)]
pub struct PageList {
    pub pages: Rows<PageRef>,
    pub total_count: usize,
    pub next_cursor: Option<Cursor>,
}

impl Operation for ListPages {
    const NAME: &str = "list_pages";
    const TOOLSET: Toolset = Toolset::Pages;
    const EFFECT: Effect = Effect::Reads;
    type Reply = PageList;

    fn run(self, call: &Call<'_>) -> Result<PageList> {
        let (after, limit) = (self.paging.after()?, call.limit(self.paging.limit, LIST_LIMIT)?);
        let all = call.wiki()?.list(&self.within.space()?, self.deleted)?;
        let reply = PageList { total_count: all.len(), ..PageList::default() };
        let rest = all.into_iter().skip_while(|page| page.id.as_str() <= after);
        let (pages, next_cursor) =
            call.rows(rest, limit, &reply, |_, last| cursor_after(last.id.as_str()));
        Ok(PageList { pages, next_cursor, ..reply })
    }
}
