//! The review page: a person sees what agents have changed, undoes it, and decides their proposals.
//!
//! Internal to Wikismith. Every view reads through a `Wiki` and writes through an operation, so
//! the access rules are those of the tools.

mod auth;
mod diffs;
mod frame;
mod render;
mod request;
mod routes;
mod sign_in;
mod url;
mod views;
mod when;

pub use auth::Auth;
pub use routes::views;
pub use url::PATH;
