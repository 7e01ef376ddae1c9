//! A page's words, counted and in order.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::{Mutex, RwLock};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::chunk::hash_of_start;
use crate::forms::Spelling;
use crate::ids::Term;
use crate::known::{FREE, Known, KnownWords};
use crate::titles::{letters_label, telling_words, word_label};
use crate::varint;
use crate::vocabulary::{Label, Vocabulary};
use crate::words::{Shape, composed, for_each_word, parts};

/// How many occurrences in the body one in a title, name or tag is worth.
const TITLE_WEIGHT: u16 = 3;
const REMEMBERED_WORDS: usize = 200_000;
/// Each look-up of a word waits for memory. In a run of this many, those waits overlap.
const WORDS_AT_ONCE: usize = 64;

/// What the index's user keeps of a page. It is saved with the index, and comes back in hits.
pub trait Indexed: Serialize + DeserializeOwned + Send + Sync {
    /// The little that is known of every page without reading its entry.
    type Status: Copy + Serialize + DeserializeOwned + Send + Sync;

    /// Unique among the pages of one index.
    fn id(&self) -> &str;

    fn status(&self) -> Self::Status;

    /// The numbers by which [`Index::with_key`](crate::Index::with_key) finds it.
    fn keys(&self) -> Vec<u32>;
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
    pub(crate) sequence: Arc<[u8]>,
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
    known: KnownWords,
    /// The words that have parts, by their hash, with the terms of those parts.
    identifiers: HashMap<u64, (Known, Vec<Term>)>,
    /// The labels of the words that titles have had, by the hash of the word.
    title_words: HashMap<u64, Term>,
    /// By term. All are zero between pages.
    counts: Vec<u16>,
}

impl Analyser {
    pub(crate) fn new(vocabulary: Vocabulary) -> Self {
        Self { vocabulary: Arc::new(RwLock::new(vocabulary)), idle: Arc::default() }
    }

    pub fn analyse(&self, text: Text<'_>) -> Document {
        let idle = self.idle.lock().pop();
        let has_room =
            |memory: &Memory| memory.known.count() + memory.identifiers.len() < REMEMBERED_WORDS;
        let memory = idle.filter(has_room).unwrap_or_default();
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
        pass.add_labels(&text);
        let Pass { mut memory, terms, sequence, length, .. } = pass;
        let mut take = |term: Term| std::mem::take(&mut memory.counts[term.index()]);
        let counts = terms.into_iter().map(|term| (term, take(term).into())).collect();
        self.idle.lock().push(memory);
        Document { counts, sequence: sequence.into(), length }
    }
}

/// A word of a page, before it is looked up.
#[derive(Clone, Copy)]
struct Met<'a> {
    hash: u64,
    text: &'a str,
    shape: Shape,
}

impl Met<'_> {
    const NONE: Self = Self { hash: 0, text: "", shape: Shape::Word };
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
    fn add(&mut self, text: &str, weight: u16) {
        let (text, mut words, mut count) = (composed(text), [Met::NONE; WORDS_AT_ONCE], 0);
        for_each_word(
            &text,
            #[inline(always)]
            |word| {
                let hash = hash_of_start(&text.as_bytes()[word.span.start..], word.text.len());
                words[count] = Met { hash, text: word.text, shape: word.shape };
                count += 1;
                if count == WORDS_AT_ONCE {
                    self.add_words(&words, weight);
                    count = 0;
                }
            },
        );
        self.add_words(&words[..count], weight);
        varint::push(&mut self.sequence, Term::GAP.0);
    }

    fn add_labels(&mut self, text: &Text<'_>) {
        let all = self.vocabulary;
        let of_word = |word: &str| {
            let known = self.memory.title_words.entry(hash_of_start(word.as_bytes(), word.len()));
            *known.or_insert_with(|| term_of_label(all, &word_label(word)))
        };
        let mut terms: Vec<Term> = telling_words(text.title).map(of_word).collect();
        terms.sort_unstable();
        terms.dedup();
        let others = text.tags.iter().map(|tag| Label::tag(tag)).chain([letters_label(text.title)]);
        terms.extend(others.map(|label| term_of_label(all, &label)));
        terms.chunks(WORDS_AT_ONCE).for_each(|terms| self.count(terms, 1));
    }

    /// Every step is done for all words before the next, so that no read from memory has to wait for
    /// the one before it.
    #[inline(never)]
    fn add_words(&mut self, words: &[Met<'_>], weight: u16) {
        let mut places = [FREE; WORDS_AT_ONCE];
        for (place, word) in places.iter_mut().zip(words) {
            *place = self.memory.known.first_place(word.hash);
        }
        let mut terms = [Term::GAP; WORDS_AT_ONCE];
        let (mut sequence, mut end, mut length) = ([0; WORDS_AT_ONCE * varint::ROOM], 0, 0);
        for ((term, &(found, known)), word) in terms.iter_mut().zip(&places).zip(words) {
            let is_there = found == word.hash && known != FREE.1;
            let known = if is_there { Some(known) } else { self.memory.known.get(word.hash) };
            let known = known.unwrap_or_else(|| self.add_parts(word, weight));
            *term = known.term;
            if word.shape != Shape::Pair {
                length += u32::from(weight);
                end += varint::write(&mut sequence[end..], known.stem.0);
            }
        }
        self.sequence.extend_from_slice(&sequence[..end]);
        self.length = self.length.saturating_add(length);
        self.count(&terms[..words.len()], weight);
    }

    /// There are no more `terms` than [`WORDS_AT_ONCE`].
    fn count(&mut self, terms: &[Term], weight: u16) {
        let needed = terms.iter().max().map_or(0, |last| last.index() + 1);
        if self.memory.counts.len() < needed {
            self.memory.counts.resize(needed, 0);
        }
        let (counts, mut are_new) = (&mut self.memory.counts[..], [false; WORDS_AT_ONCE]);
        for (is_new, term) in are_new.iter_mut().zip(terms) {
            let count = &mut counts[term.index()];
            (*is_new, *count) = (*count == 0, count.saturating_add(weight));
        }
        let (mut new, mut end) = ([Term::GAP; WORDS_AT_ONCE], 0);
        for (&is_new, &term) in are_new.iter().zip(terms) {
            // Writing the term in any case is quicker than a branch on whether it is new.
            new[end] = term;
            end += usize::from(is_new);
        }
        self.terms.extend_from_slice(&new[..end]);
    }

    /// Counts the parts of a word that is new or an identifier, and returns the word's own terms.
    #[cold]
    fn add_parts(&mut self, word: &Met<'_>, weight: u16) -> Known {
        let hash = word.hash;
        let (known, parts) =
            self.memory.identifiers.remove(&hash).unwrap_or_else(|| self.learn(word));
        if parts.is_empty() {
            self.memory.known.insert(hash, known);
        } else {
            self.count(&parts, weight);
            self.memory.identifiers.insert(hash, (known, parts));
        }
        known
    }

    fn learn(&self, word: &Met<'_>) -> (Known, Vec<Term>) {
        let known = match word.shape {
            Shape::Word => self.terms_of(word.text),
            _ => {
                let term = term_of_label(self.vocabulary, &Label::characters(word.text));
                Known { term, stem: term }
            }
        };
        (known, parts(word.text).into_iter().map(|part| self.terms_of(part).term).collect())
    }

    fn terms_of(&self, word: &str) -> Known {
        let spelling = Spelling::of(word);
        let with_stem = |all: &Vocabulary, term| Known { term, stem: all.stem_of(term) };
        let all = self.vocabulary.read();
        if let Some(term) = all.words.get(&spelling.key()) {
            return with_stem(&all, term);
        }
        drop(all);
        // Stemming is slow, so it is done before the lock is taken.
        let stem = spelling.stem();
        let mut all = self.vocabulary.write();
        let term = all.add_word(&spelling, &stem);
        with_stem(&all, term)
    }
}

fn term_of_label(vocabulary: &RwLock<Vocabulary>, label: &Label) -> Term {
    let known = vocabulary.read().labels.get(&label.0);
    known.unwrap_or_else(|| vocabulary.write().add_label(label))
}
