//! What the REST API sends and takes.

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use wikismith_wiki::PageId;

#[derive(Deserialize)]
pub(crate) struct ServerVersion {
    pub version: Option<String>,
}

#[derive(Deserialize)]
pub(crate) struct Repository {
    pub has_wiki: bool,
    pub external_wiki: Option<IgnoredAny>,
    pub archived: bool,
    pub mirror: bool,
    pub permissions: Option<Rights>,
    /// Only Forgejo has this. It lets anyone who is signed in write.
    #[serde(default)]
    pub globally_editable_wiki: bool,
    /// Only Forgejo has this. It need not be the branch that `HEAD` names.
    pub wiki_branch: Option<String>,
}

/// What the token's account may do in a repository.
#[derive(Deserialize)]
pub(crate) struct Rights {
    /// This is about the code, so it is false for everyone where that is turned off.
    pub push: bool,
    #[serde(default)]
    pub admin: bool,
}

#[derive(Deserialize)]
pub(crate) struct User {
    pub login: String,
    pub full_name: String,
    pub email: String,
}

#[derive(Deserialize)]
pub(crate) struct UserSettings {
    pub hide_email: bool,
}

#[derive(Deserialize)]
pub struct ListedPage {
    pub title: String,
    pub sub_url: PageId,
}

#[derive(Deserialize)]
pub(crate) struct WikiPage {
    pub title: String,
    pub sub_url: PageId,
    /// Empty for an empty page, and for one above the server's size limit.
    pub content_base64: Option<String>,
    pub last_commit: WikiCommit,
}

#[derive(Deserialize)]
pub(crate) struct WikiCommit {
    pub sha: String,
    pub author: CommitAuthor,
    pub message: String,
}

#[derive(Deserialize)]
pub(crate) struct CommitAuthor {
    pub name: String,
    pub date: jiff::Timestamp,
}

#[derive(Deserialize)]
pub(crate) struct WikiCommits {
    pub commits: Option<Vec<WikiCommit>>,
    pub count: usize,
}

/// The body of a create or an update.
#[derive(Serialize)]
pub(crate) struct PageBody<'a> {
    pub title: String,
    pub content_base64: String,
    pub message: &'a str,
}

/// The body of a refusal.
#[derive(Deserialize)]
pub(crate) struct ErrorBody {
    pub message: String,
}
