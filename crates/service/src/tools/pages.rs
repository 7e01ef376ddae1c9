//! The `pages` toolset: one contract for every kind of wiki.

mod create;
mod delete;
mod edit;
mod get;
mod history;
mod lint;
mod list;
mod move_page;
mod search;
mod space;

pub use create::{CreatePage, PageCreated};
pub use delete::{DeletePage, PageDeleted};
pub use edit::{ApplyEdit, PageEdited, PreviewEdit, RestorePage, SectionEdit};
pub use get::{AboutPage, GetPage};
pub use history::{PageHistory, Revisions};
pub use lint::{Findings, FixLinks, IssueFilter, LinksFixed, LintPages};
pub use list::{ListPages, PageList};
pub use move_page::{MovePage, PageMoved};
pub(crate) use search::rounded;
pub use search::{Hit, Hits, SearchPages};
pub use space::Within;
