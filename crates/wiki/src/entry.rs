//! What the catalog keeps of a page.

use serde::{Deserialize, Serialize};
use wikismith_markup::front_matter::Metadata;
use wikismith_search::Indexed;
use xxhash_rust::xxh3::xxh3_64;

use crate::names::PageId;
use crate::page::PageRef;
use crate::store::Stamp;

/// The hash of a name by which a link finds a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct LinkKey(u64);

impl LinkKey {
    pub fn new(name: &str) -> Self {
        Self(xxh3_64(name.as_bytes()))
    }

    pub fn all(names: &[String]) -> Vec<Self> {
        names.iter().map(|name| Self::new(name)).collect()
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkRef {
    /// The best comes first.
    pub keys: Vec<LinkKey>,
    /// The page that it asks for, for messages.
    pub wanted: String,
    /// The paths of files that it may mean, if it finds no page.
    pub files: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Problem {
    Unreadable(String),
    FrontMatter(String),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub id: PageId,
    pub stamp: Stamp,
    pub title: String,
    /// The names that the page answers to.
    pub keys: Vec<LinkKey>,
    pub links: Vec<LinkRef>,
    pub tags: Vec<String>,
    pub properties: Properties,
    /// Seconds since 1970.
    pub updated: Option<i64>,
    pub summary: String,
    pub body_bytes: u64,
    pub problem: Option<Problem>,
}

impl Entry {
    pub fn to_ref(&self) -> PageRef {
        PageRef { id: self.id.clone(), title: self.title.clone() }
    }
}

impl Indexed for Entry {
    fn id(&self) -> &str {
        self.id.as_str()
    }
}

/// The short values of a page's front matter, in lower case. They are one string of
/// `key NUL value NUL` pairs, since a large wiki has hundreds of thousands of them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Properties(Box<str>);

impl Properties {
    const LONGEST_VALUE: usize = 200;
    const MOST_VALUES: usize = 50;
    /// An entry has fields of its own for these.
    const KEPT_ELSEWHERE: [&str; 3] = ["title", "tags", "updated"];

    pub(crate) fn of(metadata: &Metadata) -> Self {
        let mut packed = String::new();
        for (key, values) in metadata.iter() {
            let key = key.to_lowercase();
            if Self::KEPT_ELSEWHERE.contains(&&*key) || key.contains('\0') {
                continue;
            }
            let is_kept =
                |value: &&String| value.len() <= Self::LONGEST_VALUE && !value.contains('\0');
            for value in values.iter().filter(is_kept).take(Self::MOST_VALUES) {
                packed.extend([&key, "\0", &value.trim().to_lowercase(), "\0"]);
            }
        }
        Self(packed.into())
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut pieces = self.0.split_terminator('\0');
        std::iter::from_fn(move || pieces.next().zip(pieces.next()))
    }

    /// The first value of a key, which is given in lower case.
    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().find(|(name, _)| *name == key).map(|(_, value)| value)
    }
}
