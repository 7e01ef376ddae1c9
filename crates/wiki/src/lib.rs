//! What a wiki must provide ([`Store`], [`Names`], [`Conventions`]), and the operations that are
//! written once above that ([`Wiki`]).
//!
//! Internal to Wikismith.

mod access;
mod attachment;
mod backend;
mod catalog;
mod change;
mod commit;
mod conventions;
mod deadline;
mod detail;
mod draft;
mod error;
mod hint;
mod incoming;
mod indexed_page;
mod issue;
mod layout;
pub mod limits;
mod links;
mod names;
mod observer;
mod ops;
mod packed;
mod page;
mod pattern;
mod permissions;
mod proposed;
mod record;
mod refusal;
mod section;
mod selection;
mod snippet;
mod store;
mod text;
mod turns;
mod version;
mod wiki;
mod write;

pub use access::Access;
pub use attachment::{Attachment, Placement, is_picture};
pub use backend::Backend;
pub use catalog::pages::Pages;
pub use catalog::{Catalog, Progress};
pub use change::{Change, ChangeSet, FileChange, Note};
pub use conventions::{Conventions, FileEdit, FollowLinks, LintRules, Names, Navigation};
pub use deadline::{Attempt, Cancel, Deadline, Pause, WRITE_TIMEOUT};
pub use detail::{Detail, Section};
pub use error::{Error, ErrorKind, Result, Written};
pub use hint::Hint;
pub use incoming::{Incoming, Reference};
pub use indexed_page::{IndexedPage, Properties};
pub use issue::{Issue, IssueKind, Severity};
pub use layout::Layout;
pub use links::paths;
pub use links::relocations::{MovedAnchor, MovedText, Relocations};
pub use links::rules::{Destination, LinkRules, Node, Spelling, Strictness};
pub use links::target::{IfMissing, LinkKey, LinkTarget, TargetKind};
pub use links::warnings::LinkWarning;
pub use names::{
    Author, BadName, ChangeId, FilePath, PageId, RevisionId, Space, Version, WikiName,
};
pub use observer::{Observer, OnProgress, SavedName};
pub use ops::attachments::Attached;
pub use ops::backlinks::Backlink;
pub use ops::batch::{BatchEdit, Step};
pub use ops::browse::{Folder, Lead, Neighbours};
pub use ops::changes::{ChangeFilter, ChangeSummary};
pub use ops::create::Created;
pub use ops::delete::Deleted;
pub use ops::edit::{Applied, Edit};
pub use ops::grep::{Grep, GrepLine};
pub use ops::import::{Import, Imported};
pub use ops::lint::LintReport;
pub use ops::list::Listing;
pub use ops::move_page::{MoveTo, Moved};
pub use ops::replace::{Replace, Replaced, Skipped};
pub use ops::restore::Restore;
pub use ops::rewrite::Rewritten;
pub use ops::search::{Hit, Search, SearchResults};
pub use ops::transfer::Transfer;
pub use page::{Page, PageRef, Revision, sections_changed};
pub use pattern::{Pattern, PatternOptions};
pub use permissions::{Caller, Permissions, Readable, Writable};
pub use proposed::{Held, Proposed};
pub use record::{ChangeRecord, Comparison, Kept, PageState, Touched, comment_for};
pub use refusal::check_shrink;
pub use section::find_section;
pub use selection::{Condition, Order, Selection};
pub use store::{
    Capabilities, Changed, Commit, Feed, FileState, History, Listed, Loaded, Outcome, Prepared,
    Provider, Queries, Reader, Saved, SavedPage, ScoredPage, Stamp, Store, Writer,
};
pub use text::{decode, digest};
pub use version::{ExpectedVersion, Extent, SectionVersion};
pub use wiki::Wiki;
pub use wikismith_search::Substitution;
pub use write::{Done, Mode, Notice};
