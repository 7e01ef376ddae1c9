//! Forgejo and Gitea wikis, by REST and by git.
//!
//! Internal to Wikismith. There are two ways in, and [`Forge`] hands out both:
//!
//! - [`ForgejoStore`] is a `Store` over a bare git mirror. A push is a compare-and-swap, so no
//!   write is lost.
//! - [`RestWiki`] works on whole pages by REST, so webhooks fire. It turns to the store for what
//!   REST cannot do.

mod api;
mod forge;
mod git;
mod http;
mod links;
mod names;
mod rest;
mod store;
mod write;

pub use forge::{Config, Forge, RepoName};
pub use rest::{
    PageContent, PageName, PageSummary, Paged, Paging, Removed, RestWiki, RevisionSummary, Stored,
    Update,
};
pub use store::ForgejoStore;
