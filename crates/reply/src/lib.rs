//! A reply or an error as one JSON object that fits its budget.
//!
//! Internal to Wikismith.

mod budget;
mod cut;
mod json;
mod measure;
mod tree;

pub use budget::{Budget, Rows, Whole};
pub use cut::start_within;
pub use json::{failure, success, word};
pub use measure::{size, size_when_cut};
