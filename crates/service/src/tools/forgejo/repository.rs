//! What the tools of the `forgejo` toolset have in common.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_forgejo::{RepoName, RestWiki};
use wikismith_wiki::{Result, Wiki};

use crate::audit::Target;
use crate::budget::Whole;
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

    /// The wiki over git, for a write that needs approval. A request by REST cannot be kept.
    pub fn to_propose(&self, call: &Call<'_>) -> Result<Option<Wiki>> {
        call.client
            .needs_approval
            .then(|| call.wiki_named(&format!("{}/{}", self.owner, self.repo)))
            .transpose()
    }

    pub fn target(&self, page: &str) -> Target {
        Target { wiki: Some(format!("{}/{}", self.owner, self.repo)), ..Target::page(page, None) }
    }
}

#[derive(Serialize)]
pub(super) struct AboutPage {
    pub title: String,
    pub page_name: Whole<String>,
    pub commit_sha: String,
}
