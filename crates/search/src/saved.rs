//! The parts of the saved index that are read when they are needed.

use std::sync::Arc;

use crate::file::ChunkReader;
use crate::records::Records;

pub(crate) struct Saved {
    pub file: Arc<ChunkReader>,
    /// By slot.
    pub entries: Records,
    pub sequences: Records,
    /// By term.
    pub postings: Records,
    pub keys: Records,
}

impl Saved {
    pub fn page_count(&self) -> usize {
        self.entries.count()
    }
}
