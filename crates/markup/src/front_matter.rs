//! The block of metadata at the top of a Markdown page.

mod block;
mod dates;
mod fields;
mod json;
mod keys;
mod line_rules;
mod metadata;
mod toml;
mod write;
mod yaml;

pub(crate) use block::lines;
pub use block::{body_start, has_block};
pub use dates::parse_date;
pub use keys::KeysError;
pub(crate) use keys::{set_keys, unset_keys};
pub use metadata::Metadata;
pub use write::{Unwritable, Value, render, set};
