//! `create_wiki_page`, `update_wiki_page` and `delete_wiki_page`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_audit::{AuditEntry, Status};
use wikismith_forgejo::{Removed, Stored, Update};
use wikismith_wiki::steps::{self, MoveTo};
use wikismith_wiki::{Done, Draft, ExpectedVersion, PageId, Result, Version, digest};

use super::repository::Repository;
use crate::call::Call;
use crate::operation::Operation;
use crate::pages::{CreatePage, DeletePage, PageCreated, PageDeleted};
use crate::seen::Portion;
use crate::toolset::{Effect, Toolset};
use crate::write::{Shared, Write, WriteReply};

/// Notes a write of `text` by REST for the audit log, and as what the caller knows of the page.
fn saved<Keys>(
    call: &Call<'_>,
    repository: &Repository,
    page: Stored,
    text: &str,
) -> Answer<Stored, Keys> {
    if let Some(seen) = &call.client.seen {
        seen.note(&repository.name(), &page.page_name, text, Portion::WHOLE);
    }
    let mut entry = call.audit.borrow_mut();
    entry.outcome = if page.changed { Status::Ok } else { Status::Unchanged };
    (entry.page, entry.version) = (Some(page.page_name.to_string()), Some(page.commit_sha.clone()));
    entry.previous_revision.clone_from(&page.previous_revision);
    Answer::Saved(page)
}

/// A request by REST cannot be kept for approval, so then the same write is proposed over git.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer<Reply, Keys> {
    Saved(Reply),
    Proposed(Box<WriteReply<Keys>>),
}

impl Repository {
    fn propose<Reply, W: Write>(
        &self,
        call: &Call<'_>,
        write: W,
    ) -> Result<Answer<Reply, W::Keys>> {
        Ok(Answer::Proposed(Box::new(write.run(&call.at(&self.name()))?)))
    }
}

/// What `update_wiki_page` proposes.
#[derive(Deserialize, Serialize)]
pub struct ReplacePage {
    page: PageId,
    expected_version: ExpectedVersion,
    content: String,
    new_title: Option<String>,
    message: Option<String>,
}

impl Write for ReplacePage {
    const NAME: &str = "replace a page";
    type Planned = ();
    type Keys = ();

    fn steps(&self, draft: &mut Draft<'_>) -> Result<()> {
        let page = draft.read(&self.page)?;
        draft.check_page(&page, Some(&self.expected_version))?;
        draft.rely_on(|| &page.text);
        draft.set_text(&page.id, self.content.clone());
        let mut id = page.id.clone();
        if let Some(title) = &self.new_title {
            let to = MoveTo::Title { title, space: None };
            id = steps::move_page(draft, id.as_str(), to, Some(&self.expected_version))?;
        }
        let title = self.new_title.as_ref().unwrap_or(&page.title);
        draft.set_message(self.message.as_deref());
        draft.describe("update", Some(&id), format!("Update \"{title}\""));
        Ok(())
    }

    fn keys(&self, (): (), _: &Done, _: &mut Shared) {}
}

#[derive(Serialize)]
pub struct PageRemoved {
    deleted: bool,
    #[serde(flatten)]
    page: Removed,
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
    type Reply = Answer<Stored, PageCreated>;

    fn run(self, call: &Call<'_>) -> Result<Self::Reply> {
        let Self { repository, title, content, message } = self;
        if call.client.needs_approval {
            return repository
                .propose(call, CreatePage { title, content, message, ..CreatePage::default() });
        }
        let page = repository.wiki(call)?.create(&title, &content, message.as_deref())?;
        Ok(saved(call, &repository, page, &content))
    }

    fn audit_entry(&self) -> AuditEntry {
        self.repository.audit_entry(&self.title)
    }
}

/// Replace the whole text of an existing Forgejo or Gitea wiki page. Refuses if it has changed since
/// you read it; if that is unknown, `replaced` names what was overwritten. To change a part, use apply_edit.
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
    /// The commit_sha that was read. The write is then a push, which fires no webhook
    last_commit_sha: Option<String>,
    /// Allow dropping much of the text
    #[serde(default)]
    allow_shrink: bool,
}

impl Operation for UpdateWikiPage {
    const NAME: &str = "update_wiki_page";
    const TOOLSET: Toolset = Toolset::Forgejo;
    const EFFECT: Effect = Effect::Changes;
    type Reply = Answer<Stored, ()>;

    fn run(self, call: &Call<'_>) -> Result<Self::Reply> {
        let update = Update {
            content: &self.content,
            title: self.title.as_deref(),
            message: self.message.as_deref(),
            last_commit_sha: self.last_commit_sha.as_deref().filter(|sha| !sha.is_empty()),
            allow_shrink: self.allow_shrink,
        };
        let rest = self.repository.wiki(call)?;
        let last_seen =
            |page: &PageId| call.client.seen.as_ref()?.digest_of(&self.repository.name(), page);
        let checked = rest.check_update(&self.page_name, update, last_seen)?;
        if !call.client.needs_approval || checked.changes_nothing() {
            return Ok(saved(call, &self.repository, rest.update(checked)?, &self.content));
        }
        let write = ReplacePage {
            page: checked.permit.id().clone(),
            // The page may change again before the steps read it.
            expected_version: ExpectedVersion::Page(Version::new(digest(&checked.old.text))),
            new_title: checked.new_title.map(str::to_owned),
            content: self.content,
            message: self.message,
        };
        self.repository.propose(call, write)
    }

    fn audit_entry(&self) -> AuditEntry {
        AuditEntry {
            expected_version: self.last_commit_sha.clone(),
            ..self.repository.audit_entry(&self.page_name)
        }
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
    type Reply = Answer<PageRemoved, PageDeleted>;

    fn run(self, call: &Call<'_>) -> Result<Self::Reply> {
        if call.client.needs_approval {
            let expected_version = Some(ExpectedVersion::Latest);
            let write = DeletePage {
                page_id: self.page_name,
                expected_version,
                merge_into: None,
                dry_run: false,
            };
            return self.repository.propose(call, write);
        }
        let page = self.repository.wiki(call)?.delete(&self.page_name)?;
        let mut entry = call.audit.borrow_mut();
        entry.page = Some(page.page_name.to_string());
        entry.previous_revision = Some(page.previous_revision.clone());
        Ok(Answer::Saved(PageRemoved { deleted: true, page }))
    }

    fn audit_entry(&self) -> AuditEntry {
        self.repository.audit_entry(&self.page_name)
    }
}
