//! Which languages in Latin letters a wiki is written in.
//!
//! The index stems all such words as English, since a word alone does not tell its language. The
//! others are applied to the query, so a wiki's language can change without a new index.

use rust_stemmers::{Algorithm, Stemmer};

use crate::forms::{Spelling, without_accents};
use crate::substitutes::{Candidate, completions};
use crate::texts::Texts;
use crate::vocabulary::Vocabulary;

/// A language counts if each of its common words is in one of this many pages.
const ONE_PAGE_IN: usize = 20;

/// Too many words begin like a shorter one.
const SHORTEST_STEM: usize = 3;

/// Words that nearly every text of a language has, and that no other language has together. They
/// are written as their [keys](Spelling::key), since every query looks them up.
type CommonWords = [&'static str; 3];

const STEMMED: [(Algorithm, CommonWords); 13] = [
    (Algorithm::Danish, ["af", "og", "til"]),
    (Algorithm::Dutch, ["het", "een", "van"]),
    (Algorithm::Finnish, ["etta\0että", "ja", "ovat"]),
    (Algorithm::French, ["les", "est", "une"]),
    (Algorithm::German, ["und", "der", "die"]),
    (Algorithm::Hungarian, ["es\0és", "az", "egy"]),
    (Algorithm::Italian, ["che", "il", "della"]),
    (Algorithm::Norwegian, ["og", "av", "til"]),
    (Algorithm::Portuguese, ["uma", "em", "os"]),
    (Algorithm::Romanian, ["in\0în", "cu", "pe"]),
    (Algorithm::Spanish, ["los", "el", "del"]),
    (Algorithm::Swedish, ["och", "att", "ar\0är"]),
    (Algorithm::Turkish, ["bir", "ve", "icin\0için"]),
];
const VIETNAMESE: CommonWords = ["cua\0của", "va\0và", "cac\0các"];

pub(crate) struct Languages {
    stemmers: Vec<Stemmer>,
    /// Its words take no endings, and its accents tell them apart.
    pub has_vietnamese: bool,
}

impl Languages {
    pub fn of(vocabulary: &Vocabulary, texts: Texts<'_>, page_count: usize) -> Self {
        let is_common = |word: &str| {
            let term = vocabulary.words.get(word);
            term.is_some_and(|term| texts.holding(term).nth(page_count / ONE_PAGE_IN).is_some())
        };
        let is_written = |words: CommonWords| words.into_iter().all(is_common);
        let found = STEMMED.into_iter().filter(|(_, words)| is_written(*words));
        Self {
            stemmers: found.map(|(algorithm, _)| Stemmer::create(algorithm)).collect(),
            has_vietnamese: is_written(VIETNAMESE),
        }
    }

    /// The words of the wiki that have the same stem as `word` in one of its languages.
    pub fn forms_of(&self, vocabulary: &Vocabulary, word: &Spelling) -> Vec<Candidate> {
        let mut forms = Vec::new();
        for stemmer in &self.stemmers {
            let stem = stemmer.stem(word.exact());
            let start = without_accents(&stem);
            if start.chars().count() >= SHORTEST_STEM {
                let longer = completions(vocabulary, &start).into_iter();
                forms.extend(longer.filter(|other| stemmer.stem(other.spelling.exact()) == stem));
            }
        }
        forms
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_common_words_are_written_as_their_keys() {
        for key in STEMMED.iter().flat_map(|(_, words)| words).chain(&VIETNAMESE) {
            assert_eq!(Spelling::of(Spelling::from_key(key).exact()).key(), *key);
        }
    }
}
