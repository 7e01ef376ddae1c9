//! Requests and replies as JSON, for MCP and for `--json`. Nothing else in this crate reads or
//! builds JSON by key.

mod arguments;
mod cut;
pub(crate) mod measure;
mod reference;
mod reply;
mod schema;
mod tool;
mod tree;

pub use arguments::edits_in;
pub use reference::reference;
pub use reply::{failure, success, word};
pub use tool::{ALL, Tool, find};
