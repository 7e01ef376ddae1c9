//! The numbers that stand for words and pages.

/// A page's place in the index. It holds until the page is replaced or removed, or the index is
/// compacted.
pub type Slot = u32;

/// The number of one spelling of a word, or of a label. It never changes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Term(pub u32);

impl Term {
    /// Stands between two parts of a page, so that no phrase runs across them.
    pub const GAP: Self = Self(0);

    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}
