//! Whole pages by REST, with a guard against each trap that the API answers with a success.
//!
//! What REST cannot serve comes from the mirror: a page above the server's size limit, a file
//! that was pushed under an unusual name, a page behind a proxy that rejects `%2F`.

mod collision;
mod paging;
mod read;
mod replay;
mod write;

pub use paging::{Paged, Paging, RevisionSummary};
pub use read::{PageContent, PageName, RestWiki};
pub use write::{CheckedUpdate, Removed, Replaced, Stored, Update};
