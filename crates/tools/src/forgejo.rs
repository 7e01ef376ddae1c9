//! The `forgejo` toolset: the six wiki tools of forgejo-mcp, which work on whole pages by REST.

mod list;
mod read;
mod repository;
mod write;

pub use list::{GetWikiRevisions, ListWikiPages};
pub use read::GetWikiPage;
pub(crate) use write::ReplacePage;
pub use write::{CreateWikiPage, DeleteWikiPage, UpdateWikiPage};
