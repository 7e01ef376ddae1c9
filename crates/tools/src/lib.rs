//! Each operation as a typed request and a typed reply, for every front end. [`App::run`] is the
//! only way to run one. A module named after a toolset holds its tools.
//!
//! Internal to Wikismith.

mod app;
pub mod approval;
mod call;
pub mod content;
pub mod diff;
pub mod edit;
pub mod files;
pub mod forgejo;
pub mod json;
pub mod local;
mod operation;
pub mod pages;
mod paging;
pub mod read;
pub mod seen;
mod since;
mod toolset;
mod write;

pub use app::App;
pub use call::{Address, Call, Client};
pub use operation::{Operation, Picture};
pub use paging::Paging;
pub use since::parse_since;
pub use toolset::{Effect, Toolset};
pub use write::{PENDING, Shared, WriteReply};
