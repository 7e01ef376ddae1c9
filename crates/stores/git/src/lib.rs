//! A wiki in a git repository: read from a bare mirror, and written by a push with a lease. Such a
//! push is a compare-and-swap, so no write is lost.
//!
//! Internal to Wikismith. A [`GitStore`] takes a [`Remote`], which is where the repository is, a
//! [`Host`], which is the service that keeps it, and that service's [`Naming`]. [`hosts::open`] puts
//! these together for any remote.

mod blobs;
mod branches;
mod changes;
mod command;
mod contents;
mod edits;
mod fault;
mod feed;
mod filters;
mod finder;
mod head;
mod history;
mod host;
pub mod hosts;
mod log;
mod mirror;
mod names;
mod objects;
mod process;
mod pull_request;
mod push;
mod refusal;
mod remote;
mod store;
mod trailer;
mod tree;
mod url;
mod user_setup;
mod write;

pub use contents::Write;
pub use head::{Branches, Head};
pub use history::names_commit;
pub use host::{Committer, FirstPage, Host, ListBranches, Pushed};
pub use log::{Log, LoggedCommit, PageCommit};
pub use names::{Naming, long_name_notice};
pub use remote::Remote;
pub use store::GitStore;
pub use trailer::{new_trailer, person_trailer, trailer_value, without_trailer};
pub use tree::{File, Tree};
pub use url::GitUrl;
pub use write::Landed;
