//! The toolset `files`: attachments, and pages from documents and from other wikis.

mod add;
mod copy;
mod disk;
mod import;
mod read;
mod source;

pub use add::{AddAttachment, AttachmentAdded};
pub use import::{ImportPage, PagesImported};
pub use read::{AttachmentList, AttachmentRead, GetAttachment, ListAttachments};
