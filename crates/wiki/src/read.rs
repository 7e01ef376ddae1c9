//! The operations that only read. They get pages from [`Wiki`](crate::Wiki), which hides what the
//! caller may not see.

mod affected;
mod attachments;
mod browse;
mod changes;
mod export;
mod grep;
mod links;
mod lint;
mod list;
mod revisions;
mod search;

pub use affected::{Affected, AffectedSection, Holder, Question, affected};
pub use attachments::{attachment, attachments};
pub use browse::{Folder, folder_contents};
pub use changes::{
    ChangeFilter, ChangeSummary, change, changes, compare, selected_changes, sitting,
};
pub use export::export;
pub(crate) use grep::scan;
pub use grep::{Grep, GrepLine, grep};
pub use links::{Backlink, Neighbours, backlinks, neighbours};
pub use lint::{LintReport, ReferenceCounts, lint, why_no_pages};
pub use list::{Listing, list, with_versions};
pub use revisions::{
    compare_revisions, diff_revisions, revision, revisions, revisions_and_commits,
};
pub use search::{Hit, Search, SearchResults, excerpt, search};
