//! What a wiki must provide ([`Store`], [`Names`], [`Conventions`]), and what is written once above
//! that: [`Wiki`], the operations that [`read`], and the [`steps`] of a [`write()`].
//!
//! Internal to Wikismith.

mod access;
mod attachment;
mod author;
mod backend;
mod caller;
mod catalog;
mod change;
mod comment;
mod comparison;
mod conventions;
mod deadline;
mod detail;
mod error;
mod hint;
mod incoming;
mod indexed_page;
mod issue;
mod json_bytes;
pub mod language_codes;
mod last_commits;
mod layout;
pub mod limits;
mod links;
mod names;
mod naming;
mod notice;
mod packed;
mod page;
mod pattern;
mod permissions;
pub mod read;
mod record;
mod refusal;
mod section;
mod selection;
mod snippet;
pub mod steps;
mod store;
mod surroundings;
mod text;
mod turns;
mod undone;
mod version;
mod wiki;
mod workers;
mod write;

pub use access::{Access, Scope};
pub use attachment::{Attachment, Placement, is_picture};
pub use author::{Author, Person};
pub use backend::Backend;
pub use caller::{Caller, OnProgress};
pub use catalog::Catalog;
pub use catalog::cache::IndexFolder;
pub use catalog::pages::Pages;
pub use change::{Change, ChangeSet, FileChange, Note, OlderLink, Place};
pub use comment::Comment;
pub use comparison::Comparison;
pub use conventions::{Attachments, Authoring, Conventions, LintRules, Upkeep, WriteContext};
pub use deadline::{Attempt, Cancel, Deadline, Pause, WRITE_TIMEOUT};
pub use detail::{Detail, Section};
pub use error::{Error, ErrorKind, Result, Written};
pub use hint::Hint;
pub use incoming::{Incoming, Reference};
pub use indexed_page::{IndexedPage, Properties};
pub use issue::{Issue, IssueKind, Severity};
pub use json_bytes::Base64;
pub use layout::Layout;
pub use links::mentions::{Mention, Mentions};
pub use links::paths;
pub use links::rules::{Destination, LinkRules, Node, Spelling, Strictness};
pub use links::served::rules::{NewTarget, ServedLink, ServedLinks, Sources};
pub use links::target::{Doubt, IfMissing, LinkKey, LinkTarget, Part, TargetKind, label_key};
pub use links::warnings::LinkWarning;
pub use names::{
    BadName, ChangeId, FilePath, NEVER_CUT, PageId, PageOrFile, RevisionId, Space, Version,
    WHOLE_OR_ABSENT, WikiName,
};
pub use naming::{Lookup, Names};
pub use notice::Notice;
pub use page::{InBin, ListedPage, Page, PageFacts, PageFile, PageRef, Revision, sections_changed};
pub use pattern::{Pattern, PatternOptions};
pub use permissions::{Permissions, Readable, Writable};
pub use record::{ChangeRecord, PageState, Touched};
pub use refusal::check_shrink;
pub use section::{find_section, section_of_fragment};
pub use selection::{Condition, Order, Selection};
pub use store::{
    Capabilities, Changed, Commit, Feed, FileState, FolderMove, History, Listed, Listing, Loaded,
    Outcome, Prepared, Provider, Queries, Reader, Saved, SavedPage, ScoredPage, Stamp, Store,
    Symlink, Writer,
};
pub use surroundings::{
    Companion, Found, FoundLine, LineTest, Navigation, NewEntry, PathTest, SourceFile, Surroundings,
};
pub use text::{decode, digest};
pub use version::{ExpectedVersion, Extent, SectionVersion};
pub use wiki::Wiki;
pub use wiki::code_change::Since;
pub use wiki::landings::{LandedLink, Landing};
pub use wiki::links::{FollowedLink, LinkEnd};
pub use wiki::sources::{StaleSource, StaleSources};
pub use wikismith_drift::{ChangeKind, Reason};
pub use wikismith_search::{Matcher, Substitution};
pub use workers::join_shared_pool;
pub use write::aftermath::{Cautions, aftermath};
pub use write::done::{Done, SavedName};
pub use write::draft::{Draft, Mode};
pub use write::proposed::Proposed;
pub use write::rivals::Prospect;
pub use write::{approve, write};
