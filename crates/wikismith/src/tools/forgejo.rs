//! The `forgejo` toolset: the six wiki tools of forgejo-mcp, which work on whole pages by REST.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wikismith_forgejo::{PageName, Paged, Paging, RepoName, RestWiki, Update};
use wikismith_markup::lines::LineRange;
use wikismith_wiki::Result;

use super::budget::{merge, size};
use super::paging::LIST_LIMIT;
use super::read::select;
use super::{Arguments, Call, Effect, Tool, Toolset};

pub(super) fn tools() -> Vec<Tool> {
    vec![
        Tool::of::<ListWikiPages>(),
        Tool::of::<GetWikiPage>(),
        Tool::of::<GetWikiRevisions>(),
        Tool::of::<CreateWikiPage>(),
        Tool::of::<UpdateWikiPage>(),
        Tool::of::<DeleteWikiPage>(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct Repository {
    owner: String,
    repo: String,
}

impl Repository {
    fn wiki(&self, call: &Call<'_>) -> Result<RestWiki> {
        call.app.rest_wiki(call.caller, &RepoName::new(&self.owner, &self.repo)?)
    }
}

#[derive(Deserialize, JsonSchema)]
struct Part {
    /// Which part of the list, from 1
    page: Option<usize>,
    limit: Option<usize>,
}

impl Part {
    /// A numbered part cannot be cut without hiding rows, so one that is over the budget is read
    /// again as a smaller part that starts at the same row.
    fn reply<T: Serialize>(
        &self,
        call: &Call<'_>,
        key: &str,
        read: impl Fn(Paging) -> Result<Paged<T>>,
    ) -> Result<Value> {
        let asked = call.limit(self.limit, LIST_LIMIT)?;
        let skip = Paging::new(self.page.unwrap_or(1), asked).skip();
        let mut limit = asked;
        loop {
            let page = skip / limit + 1;
            let Paged { rows, has_next, total_count } = read(Paging::new(page, limit))?;
            let is_cut = limit < asked && has_next;
            let notice = if is_cut {
                Some(format!(
                    "Cut. For more, repeat the call with limit={limit} and page={}.",
                    page + 1
                ))
            } else {
                (rows.is_empty() && has_next).then(|| {
                    format!("This part held only other files. Go on with page={}.", page + 1)
                })
            };
            let reply = merge(
                json!({key: rows, "page": page, "limit": limit, "has_next": has_next, "total_count": total_count}),
                json!({"truncated": is_cut.then_some(true), "notice": notice}),
            );
            let fitting = (rows.len() * call.room() / size(&reply)).min(limit - 1).max(1);
            if size(&reply) <= call.room() || limit == 1 {
                return Ok(reply);
            }
            limit = (1..=fitting).rfind(|smaller| skip.is_multiple_of(*smaller)).unwrap_or(1);
        }
    }
}

/// List the pages of a Forgejo or Gitea wiki. To find pages by their text, use search_pages.
/// Bounded by page and limit (30, at most 50); go on while has_next, even after a short part.
#[derive(Deserialize, JsonSchema)]
struct ListWikiPages {
    #[serde(flatten)]
    repository: Repository,
    #[serde(flatten)]
    part: Part,
}

impl Arguments for ListWikiPages {
    const NAME: &str = "list_wiki_pages";
    const TOOLSET: Toolset = Toolset::Forgejo;
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let wiki = self.repository.wiki(call)?;
        self.part.reply(call, "pages", |paging| wiki.list(paging))
    }
}

/// Read a Forgejo or Gitea wiki page as Markdown. For one section, use get_page. Bounded by
/// start_line and end_line; a cut reply says how to go on.
#[derive(Deserialize, JsonSchema)]
struct GetWikiPage {
    #[serde(flatten)]
    repository: Repository,
    /// A sub_url as listed, or a title
    page_name: String,
    /// 1-based, inclusive
    start_line: Option<usize>,
    end_line: Option<usize>,
    /// A cut reply's next_offset
    offset: Option<usize>,
}

impl Arguments for GetWikiPage {
    const NAME: &str = "get_wiki_page";
    const TOOLSET: Toolset = Toolset::Forgejo;
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let page = self.repository.wiki(call)?.get(PageName::Plain(&self.page_name))?;
        let range =
            LineRange { start_line: self.start_line, end_line: self.end_line, offset: self.offset };
        Ok(call.with_content(json!(page), select(range, &page.text)?))
    }
}

/// List the commits of a Forgejo or Gitea wiki page, newest first. restore_page brings one back.
/// Bounded by page and limit (30, at most 50).
#[derive(Deserialize, JsonSchema)]
struct GetWikiRevisions {
    #[serde(flatten)]
    repository: Repository,
    /// A sub_url as listed, or a title
    page_name: String,
    #[serde(flatten)]
    part: Part,
}

impl Arguments for GetWikiRevisions {
    const NAME: &str = "get_wiki_revisions";
    const TOOLSET: Toolset = Toolset::Forgejo;
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let wiki = self.repository.wiki(call)?;
        self.part.reply(call, "revisions", |paging| {
            wiki.revisions(PageName::Plain(&self.page_name), paging)
        })
    }
}

/// Create a Forgejo or Gitea wiki page. Never overwrites. Use the returned page_name from then on.
#[derive(Deserialize, JsonSchema)]
struct CreateWikiPage {
    #[serde(flatten)]
    repository: Repository,
    title: String,
    /// Markdown
    content: String,
    /// The commit message
    message: Option<String>,
}

impl Arguments for CreateWikiPage {
    const NAME: &str = "create_wiki_page";
    const TOOLSET: Toolset = Toolset::Forgejo;
    const EFFECT: Effect = Effect::Adds;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        Ok(json!(self.repository.wiki(call)?.create(
            &self.title,
            &self.content,
            self.message.as_deref()
        )?))
    }
}

/// Replace the whole text of an existing Forgejo or Gitea wiki page. Without last_commit_sha the
/// last writer wins. To change a part, use apply_edit.
#[derive(Deserialize, JsonSchema)]
struct UpdateWikiPage {
    #[serde(flatten)]
    repository: Repository,
    /// A sub_url as listed, or a title
    page_name: String,
    content: String,
    /// Renames the page; move_page also repairs the links to it
    title: Option<String>,
    /// The commit message
    message: Option<String>,
    /// The commit_sha that was read. Refuses if the page has changed since; fires no webhook
    last_commit_sha: Option<String>,
    /// Allow dropping much of the text
    #[serde(default)]
    allow_shrink: bool,
}

impl Arguments for UpdateWikiPage {
    const NAME: &str = "update_wiki_page";
    const TOOLSET: Toolset = Toolset::Forgejo;
    const EFFECT: Effect = Effect::Changes;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        let update = Update {
            content: &self.content,
            title: self.title.as_deref(),
            message: self.message.as_deref(),
            last_commit_sha: self.last_commit_sha.as_deref().filter(|sha| !sha.is_empty()),
            allow_shrink: self.allow_shrink,
        };
        Ok(json!(self.repository.wiki(call)?.update(&self.page_name, &update)?))
    }
}

/// Delete a Forgejo or Gitea wiki page. restore_page with previous_revision undoes it.
#[derive(Deserialize, JsonSchema)]
struct DeleteWikiPage {
    #[serde(flatten)]
    repository: Repository,
    /// A sub_url as listed, or a title
    page_name: String,
}

impl Arguments for DeleteWikiPage {
    const NAME: &str = "delete_wiki_page";
    const TOOLSET: Toolset = Toolset::Forgejo;
    const EFFECT: Effect = Effect::Changes;

    fn run(self, call: &Call<'_>) -> Result<Value> {
        Ok(merge(
            json!({"deleted": true}),
            json!(self.repository.wiki(call)?.delete(&self.page_name)?),
        ))
    }
}
