//! The toolset `files`: attachments, and pages from documents and from other wikis.

mod add;
mod convert;
mod disk;
mod import;
mod naming;
mod read;
mod sources;

pub use add::{AddAttachment, AttachmentAdded};
pub use import::{ImportPage, PagesImported};
pub use read::{AttachmentList, AttachmentRead, GetAttachment, ListAttachments};
