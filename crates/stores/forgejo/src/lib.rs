//! Forgejo and Gitea wikis, by REST and by git.
//!
//! Internal to Wikismith. There are two ways in, and [`Forge`] hands out both:
//!
//! - A `Backend` on the git store, for which this crate is the host. A push is a compare-and-swap,
//!   so no write is lost.
//! - [`RestWiki`] works on whole pages by REST, so webhooks fire. It turns to the git store for
//!   what REST cannot do.

mod client;
mod connection;
mod forge;
mod host;
mod links;
mod model;
mod names;
mod repo_name;
mod rest;

pub use forge::{Config, Forge};
pub use host::git_rules;
pub use model::ListedPage;
pub use repo_name::RepoName;
pub use rest::{
    CheckedUpdate, PageContent, PageName, Paged, Paging, Removed, Replaced, RestWiki,
    RevisionSummary, Stored, Update,
};
