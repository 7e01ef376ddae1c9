//! Where in a text a query matches.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::chunk::first_chunk;
use crate::forms::Spelling;
use crate::query::Query;
use crate::words::{Shape, Word, for_each_word, parts};

const REMEMBERED_WORDS: usize = 50_000;
/// What `C` is worth where `C++` was asked for.
const OTHER_SIGN: f32 = 0.5;

/// The hash of a stem.
type Stem = u64;

thread_local! {
    /// By the hash of a word. Stemming costs ten times a look-up, and most words come again.
    static STEMS: RefCell<HashMap<u64, Stem>> = RefCell::default();
}

/// A place where a text matches a query.
#[derive(Debug, Clone, PartialEq)]
pub struct Match {
    pub span: Range<usize>,
    /// Which of the query's words or phrases matched.
    pub part: usize,
    pub weight: f32,
}

#[derive(Debug, Clone, Default)]
pub struct Matcher {
    /// For each stem, the part of the query that it matches and what that is worth.
    stems: HashMap<Stem, (usize, f32)>,
    /// By their parts.
    phrases: BTreeMap<usize, Vec<Stem>>,
    beginnings: Beginnings,
    /// By their parts, the words such as `C++`, whose stem is also that of `C`.
    signed: BTreeMap<usize, String>,
}

/// The first three letters of some stems, as a table of bits. It rules out most words before they
/// are stemmed.
#[derive(Debug, Clone)]
struct Beginnings(Box<[[u32; 32]; 32]>);

impl Default for Beginnings {
    fn default() -> Self {
        Self(Box::new([[0; 32]; 32]))
    }
}

impl Beginnings {
    /// It is the same in both letter cases.
    fn place(byte: u8) -> usize {
        usize::from(byte % 32)
    }

    /// The places of what a word may have where its stem has `byte`. The stem of `dying` is `die`.
    fn places(byte: u8) -> impl Iterator<Item = usize> {
        [Some(byte), (byte == b'i').then_some(b'y')].into_iter().flatten().map(Self::place)
    }

    /// A stem's last two letters need not be those of its words.
    fn add(&mut self, stem: &str) {
        let (first, second, thirds) = match *stem.as_bytes() {
            [] => return,
            [only] => return Self::places(only).for_each(|only| self.0[only] = [u32::MAX; 32]),
            [first, second, third, _, _, ..] => (first, second, 1 << Self::place(third)),
            [first, second, ..] => (first, second, u32::MAX),
        };
        for first in Self::places(first) {
            Self::places(second).for_each(|second| self.0[first][second] |= thirds);
        }
    }

    /// `text` starts with the word, and may go on beyond it.
    #[inline(always)]
    fn may_begin(&self, text: &[u8]) -> bool {
        let [first, second, third] = first_chunk(text);
        let thirds = self.0[Self::place(first)][Self::place(second)];
        !(first | second | third).is_ascii() || thirds >> Self::place(third) & 1 == 1
    }
}

impl Matcher {
    /// Matches the words as they were typed, with nothing in their place.
    pub fn new(query: &Query) -> Self {
        let mut matcher = Self::default();
        for (part, word) in query.words.iter().enumerate() {
            matcher.add_stem(&word.stem, part, word.weight);
            if word.spelling.has_sign() {
                matcher.signed.insert(part, word.spelling.exact().to_owned());
            }
        }
        for (part, phrase) in (query.words.len()..).zip(&query.phrases) {
            matcher.add_phrase(part, phrase.words.iter().map(|word| &*word.stem));
        }
        matcher
    }

    pub(crate) fn add_phrase<'s>(&mut self, part: usize, stems: impl Iterator<Item = &'s str>) {
        self.phrases.insert(part, stems.map(|stem| xxh3_64(stem.as_bytes())).collect());
    }

    pub(crate) fn add_stem(&mut self, stem: &str, part: usize, weight: f32) {
        self.beginnings.add(stem);
        let known = self.stems.entry(xxh3_64(stem.as_bytes())).or_insert((part, weight));
        if known.1 < weight {
            *known = (part, weight);
        }
    }

    /// Where `whole` matches, in order.
    pub fn matches(&self, whole: &str) -> Vec<Match> {
        let mut memory = STEMS.take();
        if memory.len() > REMEMBERED_WORDS {
            memory.clear();
        }
        let mut stem_of = |text: &str, shape| {
            *memory.entry(xxh3_64(text.as_bytes())).or_insert_with(|| {
                let spelling = Spelling::of(text);
                xxh3_64(
                    if shape == Shape::Word { spelling.stem() } else { spelling.plain }.as_bytes(),
                )
            })
        };
        let (mut found, mut in_order) = (Vec::new(), Vec::new());
        let mut look_at = |Word { text, span, shape, has_inner_capital }: Word<'_>| {
            if !self.phrases.is_empty() && shape != Shape::Pair {
                in_order.push((stem_of(text, shape), span.clone()));
            }
            let parts = if has_inner_capital { parts(text) } else { Vec::new() };
            let mut pieces = [text]
                .into_iter()
                .chain(parts)
                .filter(|piece| self.beginnings.may_begin(piece.as_bytes()));
            if let Some(&(part, weight)) =
                pieces.find_map(|piece| self.stems.get(&stem_of(piece, shape)))
            {
                let is_other = |own: &String| !own.eq_ignore_ascii_case(text);
                let share =
                    if self.signed.get(&part).is_some_and(is_other) { OTHER_SIGN } else { 1.0 };
                found.push(Match { span, part, weight: share * weight });
            }
        };
        for_each_word(
            whole,
            #[inline(always)]
            |word| {
                if word.has_inner_capital
                    || self.beginnings.may_begin(&whole.as_bytes()[word.span.start..])
                    || !self.phrases.is_empty()
                {
                    look_at(word);
                }
            },
        );
        STEMS.set(memory);
        for (part, stems) in &self.phrases {
            let runs = in_order.windows(stems.len());
            found.extend(runs.filter(|run| run.iter().map(|(stem, _)| stem).eq(stems)).map(
                |run| {
                    let span = run[0].1.start..run[run.len() - 1].1.end;
                    Match { span, part: *part, weight: stems.len() as f32 }
                },
            ));
        }
        found.sort_by_key(|found| found.span.start);
        found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_word_is_ruled_out_by_its_own_stem() {
        let starts =
            ["", "a", "y", "d", "sk", "fl", "by", "ab", "tid", "rel", "hop", "sens", "Use"];
        let endings = "y ies ied ying yed ing ed ily ility ibility ational ization iness ly ely s e \
            encies ancy ousli fulness alism icate ative ping";
        for start in starts {
            for word in endings.split(' ').map(|ending| format!("{start}{ending}")) {
                let mut beginnings = Beginnings::default();
                beginnings.add(&Spelling::of(&word).stem());
                assert!(beginnings.may_begin(word.as_bytes()), "{word}");
            }
        }
    }
}
