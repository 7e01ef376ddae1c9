//! Words, postings and ranking, over any set of pages.
//!
//! Internal to Wikismith. Postings live in a tantivy index, except those of recent changes, which
//! stay in memory until the next save. One scorer reads both, so a page ranks the same in either.

mod document;
mod index;
mod postings;
mod query;
mod rank;
mod snapshot;
mod words;

pub use document::{Document, Indexed, Text};
pub use index::{Index, Slot};
pub use query::{Match, Phrase, Query, is_similar_title};
pub use rank::Hit;
pub use snapshot::{Snapshot, SnapshotError, Unsaved};
