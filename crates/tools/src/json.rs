//! Requests as JSON, for MCP and for `wikismith apply`. Nothing else in this crate reads JSON by key.

mod arguments;
mod blanks;
mod reference;
mod schema;
mod tool;

pub use arguments::edits_in;
pub use reference::reference;
pub(crate) use schema::without_titles;
pub use tool::{ALL, Tool, find};
