//! The review page: a person sees what agents have changed, undoes it, and decides their proposals.
//!
//! Internal to Wikismith. Every view reads through a `Wiki` and writes through an operation, so
//! the access rules are those of the tools.

mod auth;
mod diffs;
mod frame;
mod guard;
mod render;
mod routes;
mod sign_in;
mod url;
mod views;
mod visit;
mod words;

pub use auth::{Audience, Auth};
pub use routes::{router, views};
pub use url::PATH;
