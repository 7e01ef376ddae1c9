//! `list_pages`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_reply::Rows;
use wikismith_wiki::read::Listing;
use wikismith_wiki::{ListedPage, Order, Result, read};

use super::filters::Filters;
use super::space::Within;
use crate::call::Call;
use crate::operation::Operation;
use crate::paging::{Cursor, LIST_LIMIT, Paging, counting_from, cursor_after};
use crate::toolset::Effect;

/// List pages, each with its version for edits.
///
/// They come by id unless sorted otherwise. Bounded by limit (30, at most 50) and cursor.
#[derive(Debug, Default, Deserialize, JsonSchema, clap::Args)]
pub struct ListPages {
    #[serde(flatten)]
    #[command(flatten)]
    pub within: Within,
    #[serde(flatten)]
    #[command(flatten)]
    pub filters: Filters,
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
    pub pages: Rows<ListedPage>,
    pub total_count: usize,
    pub notice: Option<String>,
    pub next_cursor: Option<Cursor>,
}

impl Operation for ListPages {
    const NAME: &str = "list_pages";
    const EFFECT: Effect = Effect::Reads;
    type Reply = PageList;

    fn run(self, call: &Call<'_>) -> Result<PageList> {
        let (selection, limit) =
            (self.filters.selection()?, call.limit(self.paging.limit, LIST_LIMIT)?);
        let wiki = call.wiki()?;
        let Listing { pages: all, notice } =
            read::list(wiki, &self.within.space()?, self.deleted, &selection)?;
        let notice = all.is_empty().then(|| call.docs_notice(wiki)).flatten().or(notice);
        let reply = PageList { total_count: all.len(), notice, ..PageList::default() };
        // One row beyond the limit tells whether there are more.
        let shown = |skip: usize| {
            let rows = all.iter().skip(skip).take(limit.saturating_add(1)).cloned().collect();
            if self.deleted { rows } else { read::with_versions(wiki, rows) }
        };
        let (pages, next_cursor) = if selection.order.is_none_or(|order| order == Order::Id) {
            let after = self.paging.after()?;
            let skip = all.iter().take_while(|row| row.page.id.as_str() <= after).count();
            call.rows(shown(skip), limit, &reply, |_, last| cursor_after(last.page.id.as_str()))
        } else {
            let skip = self.paging.skip()?;
            call.rows(shown(skip), limit, &reply, counting_from(skip))
        };
        Ok(PageList { pages, next_cursor, ..reply })
    }
}
