//! A page's words, counted and in order.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::{Mutex, RwLock};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use crate::forms::Spelling;
use crate::ids::Term;
use crate::titles::title_labels;
use crate::varint;
use crate::vocabulary::{Label, Vocabulary};
use crate::words::{Shape, Word, composed, for_each_word, parts};

/// How many occurrences in the body one in a title, name or tag is worth.
const TITLE_WEIGHT: u32 = 3;
const MOST_OCCURRENCES: u32 = 0xffff;
const REMEMBERED_WORDS: usize = 200_000;

/// What the index's user keeps of a page. It is saved with the index, and comes back in hits.
pub trait Indexed: Serialize + DeserializeOwned + Send + Sync {
    /// Unique among the pages of one index.
    fn id(&self) -> &str;
}

/// The parts of a page that are searched.
#[derive(Debug, Clone, Copy, Default)]
pub struct Text<'a> {
    pub title: &'a str,
    /// What else the page is called, such as its aliases and its file's name.
    pub names: &'a [&'a str],
    pub tags: &'a [String],
    /// What is said about the page, such as its description.
    pub properties: &'a [&'a str],
    pub headings: &'a str,
    /// All the text, so the words of `headings` count twice.
    pub body: &'a str,
}

/// A page's text, ready to be put in the index whose [`Analyser`] made it.
#[derive(Debug)]
pub struct Document {
    /// Each term once, with its weighted count.
    pub(crate) counts: Vec<(Term, u32)>,
    /// See [`crate::sequence`].
    pub(crate) sequence: Vec<u8>,
    /// Its weighted number of words.
    pub(crate) length: u32,
}

/// Makes documents for one index, on any number of threads, without holding up its searches.
#[derive(Clone, Default)]
pub struct Analyser {
    pub(crate) vocabulary: Arc<RwLock<Vocabulary>>,
    idle: Arc<Mutex<Vec<Memory>>>,
}

/// What one thread keeps from page to page.
#[derive(Default)]
struct Memory {
    /// By the hash of a word as it is written. Most words have been seen before.
    known: HashMap<u64, Known>,
    /// The parts of the identifiers among them.
    parts: Vec<Term>,
    /// By term. All are zero between pages.
    counts: Vec<u32>,
}

#[derive(Clone)]
struct Known {
    term: Term,
    stem: Term,
    parts: Range<u32>,
}

impl Analyser {
    pub(crate) fn new(vocabulary: Vocabulary) -> Self {
        Self { vocabulary: Arc::new(RwLock::new(vocabulary)), idle: Arc::default() }
    }

    pub fn analyse(&self, text: Text<'_>) -> Document {
        let idle = self.idle.lock().pop();
        let memory =
            idle.filter(|memory| memory.known.len() < REMEMBERED_WORDS).unwrap_or_default();
        let mut pass = Pass {
            vocabulary: &self.vocabulary,
            memory,
            terms: Vec::with_capacity(text.body.len().min(4_096) / 6),
            sequence: Vec::with_capacity(text.body.len() / 3),
            length: 0,
        };
        pass.add(text.headings, 1);
        // The headings stand in the body too, which has their words in order.
        pass.sequence.clear();
        pass.add(text.body, 1);
        text.properties.iter().for_each(|value| pass.add(value, 1));
        let tags = text.tags.iter().map(String::as_str);
        for name in [text.title].into_iter().chain(text.names.iter().copied()).chain(tags) {
            pass.add(name, TITLE_WEIGHT);
        }
        for label in text.tags.iter().map(|tag| Label::tag(tag)).chain(title_labels(text.title)) {
            let term = self.vocabulary.write().add_label(&label);
            pass.count(term, 1);
        }
        let Pass { mut memory, terms, sequence, length, .. } = pass;
        let mut take = |term: Term| std::mem::take(&mut memory.counts[term.index()]);
        let counts =
            terms.into_iter().map(|term| (term, take(term).min(MOST_OCCURRENCES))).collect();
        self.idle.lock().push(memory);
        Document { counts, sequence, length }
    }
}

/// One page, while it is read.
struct Pass<'a> {
    vocabulary: &'a RwLock<Vocabulary>,
    memory: Memory,
    terms: Vec<Term>,
    sequence: Vec<u8>,
    length: u32,
}

impl Pass<'_> {
    fn add(&mut self, text: &str, weight: u32) {
        for_each_word(&composed(text), |word| {
            let hash = xxh3_64(word.text.as_bytes());
            let known = self.memory.known.get(&hash).cloned();
            let known = known.unwrap_or_else(|| self.learn(hash, &word));
            self.count(known.term, weight);
            for at in known.parts {
                self.count(self.memory.parts[at as usize], weight);
            }
            if word.shape != Shape::Pair {
                self.length = self.length.saturating_add(weight);
                varint::push(&mut self.sequence, known.stem.0);
            }
        });
        varint::push(&mut self.sequence, Term::GAP.0);
    }

    #[inline]
    fn count(&mut self, term: Term, weight: u32) {
        if self.memory.counts.len() <= term.index() {
            self.memory.counts.resize(term.index() + 1, 0);
        }
        let count = &mut self.memory.counts[term.index()];
        if *count == 0 {
            self.terms.push(term);
        }
        *count = count.saturating_add(weight);
    }

    #[cold]
    fn learn(&mut self, hash: u64, word: &Word<'_>) -> Known {
        let term = match word.shape {
            Shape::Word => self.term_of(word.text),
            _ => self.vocabulary.write().add_label(&Label::characters(word.text)),
        };
        let start = self.memory.parts.len() as u32;
        for part in parts(word.text) {
            let part = self.term_of(part);
            self.memory.parts.push(part);
        }
        let stem = self.vocabulary.read().stem_of(term);
        let known = Known { term, stem, parts: start..self.memory.parts.len() as u32 };
        self.memory.known.insert(hash, known.clone());
        known
    }

    fn term_of(&self, word: &str) -> Term {
        let spelling = Spelling::of(word);
        let known = self.vocabulary.read().words.get(&spelling.key());
        known.unwrap_or_else(|| {
            // Stemming is slow, so it is done before the lock is taken.
            let stem = spelling.stem();
            self.vocabulary.write().add_word(&spelling, &stem)
        })
    }
}
