//! What the index keeps of a page.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::query::title_terms;
use crate::words::{Kind, Shape, Term, composed, for_each_word};

/// How many occurrences in the body one in a title or tag is worth. One in a heading is worth two.
const TITLE_WEIGHT: u64 = 3;
const MOST_OCCURRENCES: u64 = 0xffff;

/// Changes whenever a page's text may have, so that an unchanged page need not be read.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp(pub u64);

impl Stamp {
    /// Vouches for nothing: a page that has it is read again at the next check.
    pub const UNKNOWN: Self = Self(0);
}

/// A name by which a link finds a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(u64);

impl Key {
    pub fn new(name: &str) -> Self {
        Self(xxh3_64(name.as_bytes()))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct LinkRef {
    /// Best first.
    pub keys: Vec<Key>,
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

/// A page's line in the catalog.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    pub id: String,
    pub stamp: Stamp,
    pub title: String,
    pub keys: Vec<Key>,
    pub links: Vec<LinkRef>,
    pub tags: Vec<String>,
    pub category: Option<String>,
    pub confidence: Option<String>,
    /// Seconds since 1970.
    pub updated: Option<i64>,
    pub summary: String,
    pub body_bytes: u64,
    pub problem: Option<Problem>,
}

/// A page's terms in order, each packed with its weighted count.
#[derive(Debug, Clone)]
pub(crate) struct Terms(pub Arc<[u64]>);

impl Terms {
    pub fn count(&self, term: Term) -> Option<u32> {
        let at = self.0.binary_search_by_key(&term.0, |packed| packed >> 16).ok()?;
        Some((self.0[at] & MOST_OCCURRENCES) as u32)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Term, u32)> {
        self.0.iter().map(|packed| (Term(packed >> 16), (packed & MOST_OCCURRENCES) as u32))
    }
}

/// A page, analysed and ready to be put in the index.
#[derive(Debug)]
pub struct Document {
    pub(crate) entry: Entry,
    pub(crate) terms: Terms,
    /// Its weighted number of words.
    pub(crate) length: u32,
}

impl Document {
    /// `body` is all the text, so the words of `headings` count twice.
    pub fn new(entry: Entry, headings: &str, body: &str) -> Self {
        let mut packed = Vec::with_capacity(body.len() / 5);
        let mut length = 0;
        let mut add = |text: &str, weight: u64| {
            for_each_word(&composed(text), |word| {
                length += if word.shape == Shape::Pair { 0 } else { weight };
                let stem =
                    if word.exact.is_some() { word.stem.as_kind(Kind::Folded) } else { word.stem };
                packed.push(stem.0 << 16 | weight);
                packed.extend(word.exact.map(|exact| exact.0 << 16 | weight));
            });
        };
        add(body, 1);
        add(headings, 1);
        add(&entry.title, TITLE_WEIGHT);
        entry.tags.iter().for_each(|tag| add(tag, TITLE_WEIGHT));
        let labels = entry.tags.iter().map(|tag| Term::tag(tag)).chain(title_terms(&entry.title));
        packed.extend(labels.map(|term| term.0 << 16 | 1));
        packed.sort_unstable();
        let terms = packed.chunk_by(|a, b| a >> 16 == b >> 16).map(|run| {
            let count: u64 = run.iter().map(|packed| packed & MOST_OCCURRENCES).sum();
            run[0] & !MOST_OCCURRENCES | count.min(MOST_OCCURRENCES)
        });
        Self {
            entry,
            terms: Terms(terms.collect()),
            length: u32::try_from(length).unwrap_or(u32::MAX),
        }
    }
}
