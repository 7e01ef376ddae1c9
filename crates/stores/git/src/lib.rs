//! A wiki in a git repository: read from a bare mirror, and written by a push with a lease. Such a
//! push is a compare-and-swap, so no write is lost.
//!
//! Internal to Wikismith. A [`GitStore`] takes a [`Remote`], which is where the repository is, and
//! a [`Host`], which is all that differs between the services that show one as a wiki.

mod changes;
mod command;
mod fault;
mod feed;
mod head;
mod history;
mod host;
mod log;
mod mirror;
mod names;
mod objects;
mod process;
mod push;
mod remote;
mod store;
mod trailer;
mod tree;
mod write;

pub use head::{Branches, Head};
pub use history::names_commit;
pub use host::{Committer, Host, Pushed};
pub use log::{Log, LoggedCommit, PageCommit};
pub use names::{Naming, long_name_notice};
pub use remote::Remote;
pub use store::GitStore;
pub use trailer::{new_trailer, without_trailer};
pub use tree::{File, Tree};
pub use write::{Landed, Write};
