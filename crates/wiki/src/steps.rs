//! What a write can do. Each step checks the caller's version, changes a [`Draft`](crate::Draft),
//! and notes there what it has moved. It repairs nothing, checks no access and saves nothing.

mod attach;
mod create;
mod delete;
mod edit;
mod fix_links;
mod import;
mod labels;
mod link_to;
mod move_folder;
mod move_page;
mod replace;
mod restore;
mod transfer;
mod undo;

pub use attach::attach;
pub use create::{Created, create, create_with};
pub use delete::delete;
pub use edit::{Edit, EditedSection, edit};
pub use fix_links::fix_links;
pub use import::{Imported, import};
pub(crate) use move_folder::move_contents;
pub use move_folder::move_folder;
pub use move_page::{MoveTo, move_page};
pub use replace::{Replace, Replaced, Skipped, Use, replace};
pub use restore::{Restore, restore};
pub use transfer::{Transfer, merge, transfer};
pub use undo::undo;
