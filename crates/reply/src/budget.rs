//! The reply budget, and the types by which a reply says what must not be cut.

use std::ops::Deref;

use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget {
    pub bytes: usize,
    /// Whether lists come in pages. A person at a terminal gets them whole.
    pub is_paged: bool,
}

impl Budget {
    pub const UNBOUNDED: Self = Self { bytes: usize::MAX / 4, is_paged: false };

    pub fn of(bytes: usize) -> Self {
        Self { bytes, is_paged: true }
    }
}

/// What has been sized already, or what a caller needs whole in order to go on. A
/// [`PageId`](wikismith_wiki::PageId) is never cut either.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Whole<T>(pub T);

/// A list that a cursor follows, so no row may be dropped. A row that is too large alone is cut.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Rows<T>(pub Vec<T>);

/// The mark with which [`Rows`] are serialised.
pub(crate) const ROWS: &str = "$wikismith::rows";

impl<T: Serialize> Serialize for Whole<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(wikismith_wiki::NEVER_CUT, &self.0)
    }
}

impl<T: Serialize> Serialize for Rows<T> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(ROWS, &self.0)
    }
}

impl<T> Deref for Whole<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

impl<T> Deref for Rows<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T> Default for Rows<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}
