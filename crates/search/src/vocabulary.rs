//! Every word that an index has met, each with a number.

use crate::dictionary::Dictionary;
use crate::forms::Spelling;
use crate::ids::Term;

/// A term that is matched only as it is.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Label(pub String);

impl Label {
    /// One or two characters of a script that is written without spaces.
    pub fn characters(text: &str) -> Self {
        Self(Spelling::of(text).plain)
    }

    pub fn tag(tag: &str) -> Self {
        Self(["#", Spelling::of(tag.trim()).exact()].concat())
    }

    pub fn in_title(stem: &str) -> Self {
        Self(["=", stem].concat())
    }
}

/// The spellings that share a stem are a chain, and the first of them stands for the stem.
#[derive(Debug, Clone, Copy)]
struct Link {
    first: Term,
    /// [`Term::GAP`] ends the chain.
    next: Term,
    is_marked: bool,
}

const LINK_BYTES: usize = 9;

/// One for each term. They are kept as they lie in the file, so that opening it decodes none.
#[derive(Clone, Default)]
pub(crate) struct Links {
    saved: Vec<u8>,
    recent: Vec<u8>,
}

impl Links {
    pub fn from_bytes(saved: Vec<u8>) -> Self {
        Self { saved, recent: Vec::new() }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [&self.saved[..], &self.recent].concat()
    }

    pub fn count(&self) -> usize {
        (self.saved.len() + self.recent.len()) / LINK_BYTES
    }

    fn get(&self, term: Term) -> Link {
        let [saved, recent] = [&self.saved, &self.recent].map(|part| part.as_chunks().0);
        let bytes = saved.get(term.index()).unwrap_or_else(|| &recent[term.index() - saved.len()]);
        let [a, b, c, d, e, f, g, h, mark]: [u8; LINK_BYTES] = *bytes;
        let [first, next] = [[a, b, c, d], [e, f, g, h]].map(u32::from_le_bytes).map(Term);
        Link { first, next, is_marked: mark == 1 }
    }

    fn set(&mut self, term: Term, Link { first, next, is_marked }: Link) {
        let [[a, b, c, d], [e, f, g, h]] = [first.0, next.0].map(u32::to_le_bytes);
        let (saved, recent) = (self.saved.as_chunks_mut().0, self.recent.as_chunks_mut().0);
        let bytes = match term.index().checked_sub(saved.len()) {
            Some(at) => &mut recent[at],
            None => &mut saved[term.index()],
        };
        *bytes = [a, b, c, d, e, f, g, h, is_marked.into()];
    }

    fn push(&mut self, link: Link) {
        self.recent.extend([0; LINK_BYTES]);
        self.set(Term(self.count() as u32 - 1), link);
    }
}

#[derive(Clone)]
pub(crate) struct Vocabulary {
    /// By [`Spelling::key`].
    pub words: Dictionary,
    /// For each stem its first spelling.
    pub stems: Dictionary,
    pub labels: Dictionary,
    pub links: Links,
}

impl Default for Vocabulary {
    fn default() -> Self {
        let [words, stems, labels] = Default::default();
        let mut links = Links::default();
        links.push(Link { first: Term::GAP, next: Term::GAP, is_marked: false });
        Self { words, stems, labels, links }
    }
}

impl Vocabulary {
    /// The number that the next new term will get.
    pub fn next_term(&self) -> Term {
        Term(self.links.count() as u32)
    }

    /// The term that stands for the stem of `term`.
    pub fn stem_of(&self, term: Term) -> Term {
        self.links.get(term).first
    }

    pub fn is_marked(&self, term: Term) -> bool {
        self.links.get(term).is_marked
    }

    /// All spellings that have the same stem as `term`.
    pub fn spellings(&self, term: Term) -> impl Iterator<Item = Term> {
        let next = |term: &Term| Some(self.links.get(*term).next).filter(|next| *next != Term::GAP);
        std::iter::successors(Some(self.stem_of(term)), next)
    }

    pub fn add_word(&mut self, spelling: &Spelling, stem: &str) -> Term {
        let (key, term) = (spelling.key(), self.next_term());
        if let Some(known) = self.words.get(&key) {
            return known;
        }
        self.words.insert(&key, term);
        let (first, next) = match self.stems.get(stem) {
            Some(first) => {
                let link = self.links.get(first);
                self.links.set(first, Link { next: term, ..link });
                (first, link.next)
            }
            None => {
                self.stems.insert(stem, term);
                (term, Term::GAP)
            }
        };
        self.links.push(Link { first, next, is_marked: spelling.marked.is_some() });
        term
    }

    pub fn add_label(&mut self, Label(label): &Label) -> Term {
        self.labels.get(label).unwrap_or_else(|| {
            let term = self.next_term();
            self.labels.insert(label, term);
            self.links.push(Link { first: term, next: Term::GAP, is_marked: false });
            term
        })
    }
}
