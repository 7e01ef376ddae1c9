//! The [`Store`] trait, and the operations written once above it: see [`Wiki`].
//!
//! Internal to Wikismith.

mod access;
mod catalog;
mod edit;
mod error;
mod file_lock;
mod history;
mod lifecycle;
pub mod limits;
mod link_rules;
mod lint;
mod page;
mod relink;
mod relocate;
mod search;
mod section;
mod store;
mod turns;
mod wiki;
mod write;

pub use access::Access;
pub use catalog::{Catalog, Loaded, Progress};
pub use edit::{Applied, Edit, check_shrink};
pub use error::{Error, ErrorKind, Result};
pub use file_lock::lock_until;
pub use history::Restore;
pub use lifecycle::{Created, Deleted};
pub use link_rules::LinkRules;
pub use lint::{Issue, IssueKind, LintLimits, LintReport, LintStats, Severity};
pub use page::{
    Page, PageId, PageRef, Revision, RevisionId, Version, decode, digest, sections_changed,
};
pub use relocate::Moved;
pub use search::{Hit, Search, SearchResults};
pub use section::{SectionVersion, find_section};
pub use store::{Capabilities, Change, Commit, Found, Outcome, Repair, Saved, Store};
pub use wiki::{Wiki, is_in_space};
pub use wikismith_index::{Entry, Index, Key, Stamp, follow_links};
pub use write::{Note, PATIENCE, Written};
