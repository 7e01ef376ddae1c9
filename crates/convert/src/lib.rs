//! Turning a document, or a page of another syntax, into a draft for a wiki. The `pandoc` program
//! reads and writes; in between we mark the links, take the pictures, and keep text from becoming
//! markup.
//!
//! Internal to Wikismith.

mod archive;
mod builders;
mod document;
mod format;
mod pandoc;
mod tables;
mod tree;

pub use document::{Conversion, Surroundings};
pub use format::Format;
