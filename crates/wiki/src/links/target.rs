//! What a link asks for, in terms that need no knowledge of the other pages.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

/// The hash of a name by which a link finds a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LinkKey(#[serde(with = "postcard::fixint::le")] u64);

impl LinkKey {
    pub fn new(name: &str) -> Self {
        Self(xxh3_64(name.as_bytes()))
    }

    pub(crate) fn shortened(self) -> u32 {
        self.0 as u32
    }

    pub fn all(names: &[String]) -> Vec<Self> {
        names.iter().map(|name| Self::new(name)).collect()
    }
}

/// What a link looks as if it leads to.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TargetKind {
    #[default]
    Page,
    /// A place in the page that holds the link.
    OwnPage,
    File,
}

/// What it means if a link finds nothing.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum IfMissing {
    #[default]
    Broken,
    /// A plugin, a theme or the web server may still supply the target.
    Doubtful,
    /// The target may well lie beyond what we can see.
    Unknown,
}

/// Links and pages meet through keys: opaque strings that both sides can compute alone.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkTarget<Key = String> {
    pub kind: TargetKind,
    pub if_missing: IfMissing,
    /// The keys of the page that it asks for, best first.
    pub keys: Vec<Key>,
    /// How many of the first keys take the `#` for a part of the page's name, as in `C# notes`.
    pub keys_with_hash: usize,
    /// The files or folders that it may mean if it finds no page, by their paths from the top.
    pub files: Vec<String>,
    /// Failing those, it means a file whose path ends so, in any letter case.
    pub file_ending: Option<String>,
    /// The anchor that it names, decoded.
    pub fragment: Option<String>,
    /// The target as it is written, where the link holds more than that, such as a label.
    pub written: Option<String>,
    /// How lint names the missing page, where that is not as it is written.
    pub wanted: Option<String>,
}

impl<Key> LinkTarget<Key> {
    /// The anchor that it names, given the position of the key that found its page.
    pub(crate) fn anchor(&self, key: Option<usize>) -> Option<&str> {
        self.fragment.as_deref().filter(|_| key.is_none_or(|key| key >= self.keys_with_hash))
    }
}

impl LinkTarget {
    pub fn own_page(fragment: Option<String>) -> Self {
        Self { kind: TargetKind::OwnPage, fragment, ..Self::default() }
    }

    pub(crate) fn hashed(&self) -> LinkTarget<LinkKey> {
        self.clone().into_hashed()
    }

    pub(crate) fn into_hashed(self) -> LinkTarget<LinkKey> {
        LinkTarget {
            kind: self.kind,
            if_missing: self.if_missing,
            keys: LinkKey::all(&self.keys),
            keys_with_hash: self.keys_with_hash,
            files: self.files,
            file_ending: self.file_ending,
            fragment: self.fragment,
            written: self.written,
            wanted: self.wanted,
        }
    }
}
