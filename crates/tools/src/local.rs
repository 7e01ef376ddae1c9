//! The `local` toolset: seven tools for the project's own wiki, which name pages by their files.

mod browse;
mod files;
mod read;
mod upkeep;
mod write;

pub use browse::{LocalHit, WikiLint, WikiList, WikiQuery};
pub use read::WikiRead;
pub use upkeep::{CaptureSession, FeedProjectMemory, Refresh, Refreshed};
pub use write::{Ingested, WikiAdd, WikiDelete, WikiIngest};
