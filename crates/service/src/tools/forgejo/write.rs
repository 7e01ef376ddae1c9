//! `create_wiki_page`, `update_wiki_page` and `delete_wiki_page`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_forgejo::{Removed, Stored, Update};
use wikismith_wiki::{ExpectedVersion, Result, Space};

use super::repository::{AboutPage, Repository};
use crate::audit::{Outcome, Status, Target};
use crate::budget::Whole;
use crate::call::Call;
use crate::operation::Operation;
use crate::toolset::{Effect, Toolset};

#[derive(Serialize)]
pub struct PageSaved {
    #[serde(flatten)]
    about: AboutPage,
    changed: bool,
    previous_revision: Option<String>,
    notice: Option<String>,
}

impl From<Stored> for PageSaved {
    fn from(
        Stored { title, page_name, commit_sha, changed, previous_revision, notice }: Stored,
    ) -> Self {
        let about = AboutPage { title, page_name: Whole(page_name), commit_sha };
        Self { about, changed, previous_revision, notice }
    }
}

impl PageSaved {
    fn outcome(&self) -> Outcome {
        let AboutPage { page_name, commit_sha, .. } = &self.about;
        let status = if self.changed { Status::Ok } else { Status::Unchanged };
        Outcome {
            status,
            ..Outcome::saved(&**page_name, Some(commit_sha), self.previous_revision.as_ref())
        }
    }
}

#[derive(Serialize)]
pub struct PageRemoved {
    deleted: bool,
    page_name: Whole<String>,
    previous_revision: String,
    notice: Option<&'static str>,
}

/// Create a Forgejo or Gitea wiki page. Never overwrites. Use the returned page_name from then on.
#[derive(Deserialize, JsonSchema)]
pub struct CreateWikiPage {
    #[serde(flatten)]
    repository: Repository,
    title: String,
    /// Markdown
    content: String,
    /// The commit message
    message: Option<String>,
}

impl Operation for CreateWikiPage {
    const NAME: &str = "create_wiki_page";
    const TOOLSET: Toolset = Toolset::Forgejo;
    const EFFECT: Effect = Effect::Adds;
    type Reply = PageSaved;

    fn run(self, call: &Call<'_>) -> Result<PageSaved> {
        if let Some(wiki) = self.repository.to_propose(call)? {
            wiki.create(&self.title, Space::TOP, &self.content, self.message.as_deref())?;
        }
        call.check_needs_no_approval()?;
        let wiki = self.repository.wiki(call)?;
        Ok(wiki.create(&self.title, &self.content, self.message.as_deref())?.into())
    }

    fn target(&self) -> Target {
        self.repository.target(&self.title)
    }

    fn outcome(reply: &PageSaved) -> Outcome {
        reply.outcome()
    }
}

/// Replace the whole text of an existing Forgejo or Gitea wiki page. Without last_commit_sha the
/// last writer wins. To change a part, use apply_edit.
#[derive(Deserialize, JsonSchema)]
pub struct UpdateWikiPage {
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

impl Operation for UpdateWikiPage {
    const NAME: &str = "update_wiki_page";
    const TOOLSET: Toolset = Toolset::Forgejo;
    const EFFECT: Effect = Effect::Changes;
    type Reply = PageSaved;

    fn run(self, call: &Call<'_>) -> Result<PageSaved> {
        let update = Update {
            content: &self.content,
            title: self.title.as_deref(),
            message: self.message.as_deref(),
            last_commit_sha: self.last_commit_sha.as_deref().filter(|sha| !sha.is_empty()),
            allow_shrink: self.allow_shrink,
        };
        let rest = self.repository.wiki(call)?;
        Ok(match self.repository.to_propose(call)? {
            Some(wiki) => rest.update_through(&wiki, &self.page_name, &update)?.into(),
            None => rest.update(&self.page_name, &update)?.into(),
        })
    }

    fn target(&self) -> Target {
        Target {
            expected_version: self.last_commit_sha.clone(),
            ..self.repository.target(&self.page_name)
        }
    }

    fn outcome(reply: &PageSaved) -> Outcome {
        reply.outcome()
    }
}

/// Delete a Forgejo or Gitea wiki page. restore_page with previous_revision undoes it.
#[derive(Deserialize, JsonSchema)]
pub struct DeleteWikiPage {
    #[serde(flatten)]
    repository: Repository,
    /// A sub_url as listed, or a title
    page_name: String,
}

impl Operation for DeleteWikiPage {
    const NAME: &str = "delete_wiki_page";
    const TOOLSET: Toolset = Toolset::Forgejo;
    const EFFECT: Effect = Effect::Changes;
    type Reply = PageRemoved;

    fn run(self, call: &Call<'_>) -> Result<PageRemoved> {
        if let Some(wiki) = self.repository.to_propose(call)? {
            wiki.delete(&self.page_name, &ExpectedVersion::Latest, None)?;
        }
        call.check_needs_no_approval()?;
        let Removed { page_name, previous_revision, notice } =
            self.repository.wiki(call)?.delete(&self.page_name)?;
        Ok(PageRemoved { deleted: true, page_name: Whole(page_name), previous_revision, notice })
    }

    fn target(&self) -> Target {
        self.repository.target(&self.page_name)
    }

    fn outcome(reply: &PageRemoved) -> Outcome {
        Outcome::saved(&*reply.page_name, None::<&str>, Some(&reply.previous_revision))
    }
}
