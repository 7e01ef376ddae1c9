//! Words, postings and ranking, over any set of pages.
//!
//! Internal to Wikismith. A page becomes a [`Document`] of numbered terms. A [`Query`] is planned
//! against the words that the [`Index`] has, and then ranked.

mod chunk;
mod dictionary;
mod document;
mod file;
mod forms;
mod ids;
mod index;
mod keys;
mod known;
mod languages;
mod matcher;
mod plan;
mod postings;
mod query;
mod rank;
mod records;
mod roster;
mod saved;
mod sequence;
mod snapshot;
mod substitutes;
#[cfg(test)]
mod tests;
mod texts;
mod titles;
mod varint;
mod vocabulary;
mod words;

pub use document::{Analyser, Document, Indexed, Text};
pub use file::Damaged;
pub use ids::Slot;
pub use index::{Index, Recover};
pub use matcher::{Match, Matcher};
pub use query::Query;
pub use rank::{Hit, Ranking};
pub use snapshot::{Snapshot, SnapshotError};
pub use substitutes::Substitution;
pub use titles::{letters, similar_to_title};
