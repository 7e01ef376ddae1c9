//! The `pages` toolset: one contract for every kind of wiki.

mod affected;
mod batch;
mod changes;
mod create;
mod delete;
mod edit;
mod filters;
mod get;
mod grep;
mod history;
mod lint;
mod list;
mod move_page;
mod replace;
mod search;
mod space;

pub use affected::{AffectedList, AffectedRow, ListAffected, OutsideRow};
pub use batch::{EditPages, PageVersion, PagesChanged, UndoChanges};
pub use changes::{
    ChangeList, ChangeRow, Diff, GetDiff, ListChanges, ListProposals, Listed, ProposalList,
    ProposalRow,
};
pub use create::{CreatePage, PageCreated};
pub use delete::{DeletePage, PageDeleted};
pub use edit::{ApplyEdit, PageEdited, PreviewEdit, RestorePage, SectionEdit};
pub use filters::Filters;
pub use get::{AboutPage, GetPage};
pub use grep::{GrepMatch, GrepPages, Matches};
pub use history::{AdoptHistory, ExportHistory, Exported, PageHistory, Revisions};
pub use lint::{Findings, FixLinks, IssueFilter, LinksFixed, LintPages};
pub use list::{ListPages, PageList};
pub use move_page::{MovePage, PageMoved};
pub use replace::{ReplaceInPages, Replacements};
pub(crate) use search::rounded;
pub use search::{Hit, Hits, SearchPages};
pub use space::Within;
