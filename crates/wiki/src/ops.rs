//! The operations of a [`Wiki`](crate::Wiki). Each is written once, for every store.

mod approve;
pub(crate) mod attachments;
pub(crate) mod backlinks;
pub(crate) mod batch;
pub(crate) mod browse;
pub(crate) mod changes;
pub(crate) mod create;
pub(crate) mod delete;
pub(crate) mod edit;
mod export;
pub(crate) mod fix_links;
pub(crate) mod grep;
pub(crate) mod history;
pub(crate) mod import;
mod link_to;
pub(crate) mod lint;
pub(crate) mod list;
pub(crate) mod move_folder;
pub(crate) mod move_page;
pub(crate) mod repair_links;
pub(crate) mod replace;
pub(crate) mod restore;
pub(crate) mod rewrite;
pub(crate) mod search;
pub(crate) mod transfer;
pub(crate) mod undo;
