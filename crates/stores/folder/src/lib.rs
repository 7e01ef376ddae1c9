//! A store over a folder: its files, the lock among its writers, and the history of its pages.
//!
//! Internal to Wikismith. The files are the truth. Which of them are pages is for a
//! [`Layout`](wikismith_wiki::Layout) to say.

mod adopt;
mod change_log;
mod commit;
mod crash;
mod entries;
pub mod files;
mod folders;
mod git_marks;
mod history;
mod holder;
mod identity;
mod ignored;
mod item;
mod journal;
mod lock;
mod logged_change;
mod migrate;
mod ownership;
mod past;
pub mod paths;
mod prepare;
mod project_state;
mod project_walk;
mod record;
mod settle;
mod shelved;
mod spelling;
mod staging;
mod stamp;
mod state;
mod store;
mod tree;
mod watch;
mod writers;

pub use adopt::{Orphan, orphans};
pub use identity::ProjectFolder;
pub use ignored::{BadPattern, IgnoredByGit, is_ignored_by_git, warm_up};
pub use lock::Lock;
pub use ownership::FileAccess;
pub use project_state::ProjectState;
pub use project_walk::project_files;
pub use stamp::settled_stamp;
pub use state::State;
pub use store::{FolderStore, Options, Plain};
