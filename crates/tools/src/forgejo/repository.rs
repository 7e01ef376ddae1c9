//! What the tools of the `forgejo` toolset have in common.

use schemars::JsonSchema;
use serde::Deserialize;
use wikismith_audit::AuditEntry;
use wikismith_forgejo::{RepoName, RestWiki};
use wikismith_wiki::Result;

use crate::call::Call;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Repository {
    owner: String,
    repo: String,
}

impl Repository {
    pub fn wiki(&self, call: &Call<'_>) -> Result<RestWiki> {
        call.rest_wiki(&RepoName::new(&self.owner, &self.repo)?)
    }

    /// The name of its wiki.
    pub fn name(&self) -> String {
        format!("{}/{}", self.owner, self.repo)
    }

    pub fn audit_entry(&self, page: &str) -> AuditEntry {
        AuditEntry { wiki: Some(self.name()), ..AuditEntry::page(page, None) }
    }
}
