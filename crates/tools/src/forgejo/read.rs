//! `get_wiki_page`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_forgejo::{PageContent, PageName};
use wikismith_markup::lines::LineRange;
use wikismith_reply::size_when_cut;
use wikismith_wiki::Result;

use super::repository::Repository;
use crate::call::Call;
use crate::content::{Content, select};
use crate::operation::Operation;
use crate::toolset::{Effect, Toolset};

#[derive(Serialize)]
pub struct PageText {
    #[serde(flatten)]
    about: PageContent,
    #[serde(flatten)]
    content: Content,
}

/// Read a Forgejo or Gitea wiki page as Markdown. For one section, use get_page. Bounded by
/// start_line and end_line; a cut reply says how to go on.
#[derive(Deserialize, JsonSchema)]
pub struct GetWikiPage {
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

impl Operation for GetWikiPage {
    const NAME: &str = "get_wiki_page";
    const TOOLSET: Toolset = Toolset::Forgejo;
    const EFFECT: Effect = Effect::Reads;
    type Reply = PageText;

    fn run(self, call: &Call<'_>) -> Result<PageText> {
        let about = self.repository.wiki(call)?.get(PageName::Plain(&self.page_name))?;
        let range =
            LineRange { start_line: self.start_line, end_line: self.end_line, offset: self.offset };

        let room = call.room().saturating_sub(size_when_cut(&about, call.room() / 3));
        let content = call.content(select(range, &about.text)?, room);
        if let Some(seen) = &call.client.seen {
            seen.note(
                &self.repository.name(),
                &about.page_name,
                &about.text,
                content.portion(self.offset),
            );
        }
        Ok(PageText { content, about })
    }
}
