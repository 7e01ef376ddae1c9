//! What a commit does to the repository's files, in order.

use std::borrow::Cow;

/// Its paths are the store's own.
pub(crate) enum Edit<'a> {
    Put { path: String, mode: &'a str, bytes: Cow<'a, [u8]> },
    Remove { path: &'a str },
    Rename { from: &'a str, to: &'a str },
}
