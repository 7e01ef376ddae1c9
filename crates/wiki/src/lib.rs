//! The [`Store`] trait, and the operations written once above it.
//!
//! Internal to Wikismith.

mod error;
pub mod limits;
mod link_rules;
mod page;
mod store;

pub use error::{Error, ErrorKind, Result};
pub use link_rules::LinkRules;
pub use page::{Page, PageId, PageRef, Revision, RevisionId, Version, decode, digest};
pub use store::{Capabilities, Change, Commit, Found, Outcome, Repair, Saved, Store};

/// The searchable list of a store's pages and links.
pub struct Catalog;

/// The age and size above which lint reports a page.
#[derive(Default)]
pub struct LintLimits;
