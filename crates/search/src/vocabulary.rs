//! Every word that an index has met, each with a number.

use serde::{Deserialize, Serialize};

use crate::dictionary::Dictionary;
use crate::forms::Spelling;
use crate::ids::Term;

/// A term that is matched only as it is.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Label(pub String);

impl Label {
    /// One or two characters of a script that is written without spaces.
    pub fn characters(text: &str) -> Self {
        Self(Spelling::of(text).plain)
    }

    pub fn tag(tag: &str) -> Self {
        Self(format!("#{}", Spelling::of(tag.trim()).exact()))
    }

    pub fn in_title(stem: &str) -> Self {
        Self(format!("={stem}"))
    }
}

/// The spellings that share a stem are a chain, and the first of them stands for the stem.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Link {
    first: Term,
    /// [`Term::GAP`] ends the chain.
    next: Term,
    is_marked: bool,
}

#[derive(Clone)]
pub(crate) struct Vocabulary {
    /// By [`Spelling::key`].
    pub words: Dictionary,
    /// For each stem its first spelling.
    pub stems: Dictionary,
    pub labels: Dictionary,
    /// One for each term.
    pub links: Vec<Link>,
}

impl Default for Vocabulary {
    fn default() -> Self {
        let [words, stems, labels] = Default::default();
        let gap = Link { first: Term::GAP, next: Term::GAP, is_marked: false };
        Self { words, stems, labels, links: vec![gap] }
    }
}

impl Vocabulary {
    /// The number that the next new term will get.
    pub fn next_term(&self) -> Term {
        Term(self.links.len() as u32)
    }

    /// The term that stands for the stem of `term`.
    pub fn stem_of(&self, term: Term) -> Term {
        self.links[term.index()].first
    }

    pub fn is_marked(&self, term: Term) -> bool {
        self.links[term.index()].is_marked
    }

    /// All spellings that have the same stem as `term`.
    pub fn spellings(&self, term: Term) -> impl Iterator<Item = Term> {
        let next =
            |term: &Term| Some(self.links[term.index()].next).filter(|next| *next != Term::GAP);
        std::iter::successors(Some(self.stem_of(term)), next)
    }

    pub fn add_word(&mut self, spelling: &Spelling, stem: &str) -> Term {
        let (key, term) = (spelling.key(), self.next_term());
        if let Some(known) = self.words.get(&key) {
            return known;
        }
        self.words.insert(&key, term);
        let (first, next) = match self.stems.get(stem) {
            Some(first) => (first, std::mem::replace(&mut self.links[first.index()].next, term)),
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
