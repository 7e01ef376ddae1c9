//! What every front end shares: the settings, the named wikis, and each operation as a typed
//! request and a typed reply. [`App::run`] is the only way to run one.
//!
//! Internal to Wikismith.

mod app;
mod audit;
mod budget;
mod call;
pub mod config;
pub mod json;
mod operation;
mod paging;
pub mod proposals;
pub mod settings;
mod since;
pub mod tools;
mod toolset;
pub mod wikis;

pub use app::{Answer, App};
pub use budget::{Budget, Rows, Whole};
pub use call::{Address, Call, Client};
pub use operation::Operation;
pub use paging::Paging;
pub use toolset::{Effect, Toolset};
