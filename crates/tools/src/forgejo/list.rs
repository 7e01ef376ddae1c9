//! `list_wiki_pages` and `get_wiki_revisions`, whose lists come in numbered parts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_forgejo::{ListedPage, PageName, Paged, Paging, RevisionSummary};
use wikismith_reply::{Rows, size};
use wikismith_wiki::{PageId, Result};

use super::repository::Repository;
use crate::call::Call;
use crate::operation::Operation;
use crate::paging::LIST_LIMIT;
use crate::toolset::{Effect, Toolset};

/// Room for the key of a list, and the brace that its reply opens with.
const KEY_BYTES: usize = r#""revisions":,"#.len();

#[derive(Deserialize, JsonSchema)]
struct Part {
    /// Which part of the list, from 1
    page: Option<usize>,
    limit: Option<usize>,
}

/// Where a part stands in its list.
#[derive(Serialize)]
pub struct Position {
    page: usize,
    limit: usize,
    has_next: bool,
    total_count: Option<usize>,
    truncated: Option<bool>,
    notice: Option<String>,
}

impl Part {
    /// A numbered part cannot be cut without hiding rows, so one that is over the budget is read
    /// again as a smaller part that starts at the same row.
    fn read<T: Serialize>(
        &self,
        call: &Call<'_>,
        read: impl Fn(Paging) -> Result<Paged<T>>,
    ) -> Result<(Rows<T>, Position)> {
        let asked = call.limit(self.limit, LIST_LIMIT)?;
        let skip = Paging::new(self.page.unwrap_or(1), asked).skip();
        let mut limit = asked;
        loop {
            let (page, next_page) = (skip / limit + 1, skip / limit + 2);
            let Paged { rows, has_next, total_count } = read(Paging::new(page, limit))?;
            let is_cut = limit < asked && has_next;
            let notice = if is_cut {
                Some(format!(
                    "Cut. For more, repeat the call with limit={limit} and page={next_page}."
                ))
            } else if rows.is_empty() && has_next {
                Some(format!("This part held only other files. Go on with page={next_page}."))
            } else {
                None
            };
            let truncated = is_cut.then_some(true);
            let position = Position {
                page,
                limit,
                has_next,
                total_count: total_count.into(),
                truncated,
                notice,
            };
            let bytes = size(&rows) + size(&position) + KEY_BYTES;
            if bytes <= call.room() || limit == 1 {
                return Ok((Rows(rows), position));
            }
            let fitting = (rows.len() * call.room() / bytes).clamp(1, limit - 1);
            limit = (1..=fitting).rfind(|smaller| skip.is_multiple_of(*smaller)).unwrap_or(1);
        }
    }
}

#[derive(Serialize)]
pub struct PageList {
    pages: Rows<PageRow>,
    #[serde(flatten)]
    position: Position,
}

#[derive(Serialize)]
struct PageRow {
    title: String,
    page_name: PageId,
    sub_url: PageId,
}

#[derive(Serialize)]
pub struct RevisionList {
    revisions: Rows<RevisionSummary>,
    #[serde(flatten)]
    position: Position,
}

/// List the pages of a Forgejo or Gitea wiki. To find pages by their text, use search_pages.
/// Bounded by page and limit (30, at most 50); go on while has_next, even after a short part.
#[derive(Deserialize, JsonSchema)]
pub struct ListWikiPages {
    #[serde(flatten)]
    repository: Repository,
    #[serde(flatten)]
    part: Part,
}

impl Operation for ListWikiPages {
    const NAME: &str = "list_wiki_pages";
    const TOOLSET: Toolset = Toolset::Forgejo;
    const EFFECT: Effect = Effect::Reads;
    type Reply = PageList;

    fn run(self, call: &Call<'_>) -> Result<PageList> {
        let wiki = self.repository.wiki(call)?;
        let (pages, position) = self.part.read(call, |paging| {
            let Paged { rows, has_next, total_count } = wiki.list(paging)?;
            let row = |ListedPage { title, sub_url }| PageRow {
                title,
                page_name: sub_url.clone(),
                sub_url,
            };
            Ok(Paged { rows: rows.into_iter().map(row).collect(), has_next, total_count })
        })?;
        Ok(PageList { pages, position })
    }
}

/// List the commits of a Forgejo or Gitea wiki page, newest first. restore_page brings one back.
/// Bounded by page and limit (30, at most 50).
#[derive(Deserialize, JsonSchema)]
pub struct GetWikiRevisions {
    #[serde(flatten)]
    repository: Repository,
    /// A sub_url as listed, or a title
    page_name: String,
    #[serde(flatten)]
    part: Part,
}

impl Operation for GetWikiRevisions {
    const NAME: &str = "get_wiki_revisions";
    const TOOLSET: Toolset = Toolset::Forgejo;
    const EFFECT: Effect = Effect::Reads;
    type Reply = RevisionList;

    fn run(self, call: &Call<'_>) -> Result<RevisionList> {
        let wiki = self.repository.wiki(call)?;
        let name = PageName::Plain(&self.page_name);
        let (revisions, position) = self.part.read(call, |paging| wiki.revisions(name, paging))?;
        Ok(RevisionList { revisions, position })
    }
}
