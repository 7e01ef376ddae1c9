//! A page's words, counted.

use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::query::title_terms;
use crate::words::{Kind, Shape, Term, composed, for_each_word};

/// How many occurrences in the body one in a title or tag is worth. One in a heading is worth two.
const TITLE_WEIGHT: u64 = 3;
const MOST_OCCURRENCES: u64 = 0xffff;

/// What the index's user keeps of a page. It is saved with the index, and comes back in hits.
pub trait Indexed: Serialize + DeserializeOwned + Send + Sync {
    /// Unique among the pages of one index.
    fn id(&self) -> &str;
}

/// The parts of a page that are searched.
#[derive(Debug, Clone, Copy, Default)]
pub struct Text<'a> {
    pub title: &'a str,
    pub tags: &'a [String],
    pub headings: &'a str,
    /// All the text, so the words of `headings` count twice.
    pub body: &'a str,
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

/// A page's text, analysed and ready to be put in the index.
#[derive(Debug)]
pub struct Document {
    pub(crate) terms: Terms,
    /// Its weighted number of words.
    pub(crate) length: u32,
}

impl Document {
    pub fn new(Text { title, tags, headings, body }: Text<'_>) -> Self {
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
        add(title, TITLE_WEIGHT);
        tags.iter().for_each(|tag| add(tag, TITLE_WEIGHT));
        let labels = tags.iter().map(|tag| Term::tag(tag)).chain(title_terms(title));
        packed.extend(labels.map(|term| term.0 << 16 | 1));
        packed.sort_unstable();
        let terms = packed.chunk_by(|a, b| a >> 16 == b >> 16).map(|run| {
            let count: u64 = run.iter().map(|packed| packed & MOST_OCCURRENCES).sum();
            run[0] & !MOST_OCCURRENCES | count.min(MOST_OCCURRENCES)
        });
        Self { terms: Terms(terms.collect()), length: u32::try_from(length).unwrap_or(u32::MAX) }
    }
}
