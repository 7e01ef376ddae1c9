//! Pages, and the names of their states.

use std::fmt;

use serde::Serialize;
use sha2::{Digest, Sha256};
use wikismith_markup::{Outline, Syntax};

use crate::{Error, ErrorKind, Result, limits};

macro_rules! name_type {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        pub struct $name(String);

        impl $name {
            pub fn new(text: impl Into<String>) -> Self {
                Self(text.into())
            }

            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    };
}

name_type! {
    /// A page's name in its store's own spelling. Stores make these; callers' text becomes one
    /// only through [`Store::id`](crate::Store::id) or [`Store::find`](crate::Store::find).
    PageId
}

name_type! {
    /// Stands for the present state of a whole page. It never starts with `s:`, which marks a
    /// section's version.
    Version
}

name_type! {
    /// Stands for one entry of a page's history.
    RevisionId
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct PageRef {
    #[serde(rename = "page_id")]
    pub id: PageId,
    pub title: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Page {
    pub id: PageId,
    pub title: String,
    pub syntax: Syntax,
    /// The wiki's own name for the syntax, such as `markdown` or `xwiki/2.1`.
    pub syntax_name: String,
    /// Every byte of the source, with any BOM and front matter.
    pub text: String,
    pub version: Version,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Revision {
    pub revision: RevisionId,
    pub author: String,
    pub date: jiff::Timestamp,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bytes: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sections_changed: Option<Vec<String>>,
}

/// For a [`Revision`]: the anchors of the first sections in which two Markdown texts differ.
pub fn sections_changed(old: &str, new: &str) -> Vec<String> {
    const NAMED: usize = 20;
    let changed =
        Outline::parse(new, Syntax::Markdown).changed_since(&Outline::parse(old, Syntax::Markdown));
    changed.into_iter().filter(|anchor| anchor.len() < 1_000).take(NAMED).collect()
}

/// A stored page's bytes as text.
pub fn decode(name: &str, bytes: Vec<u8>) -> Result<String> {
    limits::check_page(name, bytes.len() as u64)?;
    String::from_utf8(bytes).map_err(|cause| {
        Error::new(
            ErrorKind::Unsupported,
            format!("{name} has an encoding other than UTF-8 ({})", cause.utf8_error()),
            "Save the page as UTF-8 in an editor, then retry.",
        )
    })
}

/// The first 16 hex digits of the SHA-256 of `bytes`.
pub fn digest(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes)[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}
