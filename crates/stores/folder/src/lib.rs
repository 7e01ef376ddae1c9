//! A store over a folder: its files, the lock among its writers, and the history of its pages.
//!
//! Internal to Wikismith. The files are the truth. Which of them are pages is for a
//! [`Layout`](wikismith_wiki::Layout) to say.

mod commit;
pub mod files;
mod history;
mod move_mark;
mod past;
pub mod paths;
mod stamp;
mod state;
mod store;
mod tree;
mod watch;

pub use state::{Lock, State};
pub use store::{CAPABILITIES, FolderStore, Options};
