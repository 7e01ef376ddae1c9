//! The flags, variables and settings files, and the checked [`Settings`] made from them.
//!
//! Internal to Wikismith.

mod config;
mod environment;
mod flags;
mod settings;

pub use config::{Config, FolderEntry, PROJECT_FILE, RemoteEntry, ServerAddress, WikiFlags};
pub use environment::{cache_folder, state_folder, user, variable};
pub use flags::{Flags, Limits};
pub use settings::{Settings, existing_folder, find_root};
