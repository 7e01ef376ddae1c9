//! `get_wiki_page`, and the same page as an MCP resource.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_forgejo::{PageContent, PageName, Paged, Paging, RepoName, RevisionSummary};
use wikismith_markup::lines::LineRange;
use wikismith_reply::{Whole, size_when_cut};
use wikismith_wiki::Result;

use super::repository::{AboutPage, Repository};
use crate::call::Call;
use crate::content::{Content, select};
use crate::operation::Operation;
use crate::toolset::{Effect, Toolset};

#[derive(Serialize)]
pub struct PageText {
    #[serde(flatten)]
    about: AboutPage,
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
        let PageContent { title, page_name, commit_sha, text } =
            self.repository.wiki(call)?.get(PageName::Plain(&self.page_name))?;
        let range =
            LineRange { start_line: self.start_line, end_line: self.end_line, offset: self.offset };
        let about = AboutPage { title, page_name: Whole(page_name), commit_sha };
        let room = call.room.saturating_sub(size_when_cut(&about, call.room / 3));
        Ok(PageText { about, content: call.content(select(range, &text)?, room) })
    }
}

/// A whole page with its last revisions. A resource has a cap of its own in place of the budget.
pub struct ReadResource {
    pub repo: RepoName,
    /// The last segment of the resource's URI.
    pub segment: String,
    pub revisions: usize,
}

#[derive(Serialize)]
pub struct Resource {
    #[serde(skip)]
    pub page: PageContent,
    /// `None` where the history cannot be had.
    #[serde(skip)]
    pub revisions: Option<Paged<RevisionSummary>>,
}

impl Operation for ReadResource {
    const NAME: &str = "read_resource";
    const TOOLSET: Toolset = Toolset::Forgejo;
    const EFFECT: Effect = Effect::Reads;
    type Reply = Resource;

    fn run(self, call: &Call<'_>) -> Result<Resource> {
        let wiki = call.rest_wiki(&self.repo)?;
        let page = wiki.get(PageName::Segment(&self.segment))?;
        // The page is what was asked for, so it is served even where its history cannot be had.
        let revisions =
            wiki.revisions(PageName::Plain(&page.page_name), Paging::new(1, self.revisions));
        let revisions =
            revisions.inspect_err(|cause| tracing::warn!("no revisions for a resource: {cause}"));
        Ok(Resource { page, revisions: revisions.ok() })
    }
}
