//! Text cut into words, and words turned into terms.

use std::cell::RefCell;
use std::ops::Range;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// Longer runs of letters are data, not words; only their start counts.
const WORD_BYTES: usize = 128;
const CACHED_WORDS: usize = 200_000;

/// A 48-bit hash of a word's form, so that pages are analysed without a shared dictionary.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Term(pub u64);

/// Each kind of term has hashes of its own.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Kind {
    Stem,
    /// The stem of a word that had accents.
    Folded,
    /// A word with its accents, or with the signs of `C++` and `C#`.
    Exact,
    Title,
    Tag,
}

impl Term {
    pub fn of(kind: Kind, text: &str) -> Self {
        Self(xxh3_64_with_seed(text.as_bytes(), kind as u64) >> 16)
    }

    pub fn tag(tag: &str) -> Self {
        Self::of(Kind::Tag, &tag.trim().to_lowercase().nfc().collect::<String>())
    }

    pub fn as_kind(self, kind: Kind) -> Self {
        Self(xxh3_64_with_seed(&self.0.to_le_bytes(), kind as u64) >> 16)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Word,
    /// One character of a script that is written without spaces.
    Character,
    /// Two such characters in a row.
    Pair,
}

#[derive(Debug, Clone)]
pub(crate) struct Word {
    pub span: Range<usize>,
    pub shape: Shape,
    /// In lower case, without accents, and stemmed as English.
    pub stem: Term,
    /// The form that the stem loses, if there is one.
    pub exact: Option<Term>,
}

type Forms = (Term, Option<Term>);

thread_local! {
    /// Stemming costs ten times a look-up, and most words have been seen before.
    static FORMS: RefCell<HashMap<u64, Forms>> = RefCell::default();
}

/// Calls `found` for each word in order. Punctuation only separates.
pub(crate) fn for_each_word(text: &str, found: impl FnMut(Word)) {
    for_each_word_with(text, Initials::ALL, found);
}

/// A set of first letters. Stemming keeps the first letter, so a word that starts with another
/// cannot match and need not be analysed.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Initials(u128);

impl Initials {
    pub const ALL: Self = Self(u128::MAX);

    pub fn add(&mut self, word: &str) {
        let first = without_accents(&word.nfkc().collect::<String>().to_lowercase()).bytes().next();
        self.0 |= first.filter(u8::is_ascii).map_or(0, |first| 1 << first);
    }

    fn may_hold(self, first: char) -> bool {
        !first.is_ascii() || self.0 >> first.to_ascii_lowercase() as u32 & 1 == 1
    }
}

pub(crate) fn for_each_word_with(text: &str, initials: Initials, mut found: impl FnMut(Word)) {
    let mut cache = FORMS.take();
    if cache.len() > CACHED_WORDS {
        cache.clear();
    }
    let mut emit = |span: Range<usize>, shape| {
        let word =
            &text[span.start..text.floor_char_boundary(span.end.min(span.start + WORD_BYTES))];
        let (stem, exact) = *cache.entry(xxh3_64(word.as_bytes())).or_insert_with(|| forms(word));
        found(Word { span, shape, stem, exact });
    };
    let (mut at, mut last_character) = (0, None);
    while let Some(c) = text[at..].chars().next() {
        let start = at;
        at += c.len_utf8();
        if !c.is_ascii() && is_unspaced(c) {
            at += run_length(&text[at..], |c| is_combining_mark(c) || matches!(c, 'ﾞ' | 'ﾟ'));
            emit(start..at, Shape::Character);
            if let Some(previous) = last_character.replace(start) {
                emit(previous..at, Shape::Pair);
            }
            continue;
        }
        last_character = None;
        if c.is_alphanumeric() {
            at += text.as_bytes()[at..]
                .iter()
                .take_while(|byte| byte.is_ascii_alphanumeric())
                .count();
            at += run_length(&text[at..], |c| {
                (c.is_alphanumeric() || is_combining_mark(c)) && !is_unspaced(c)
            });
            if at - start == 1 && c.is_ascii_alphabetic() {
                at += ["++", "#"]
                    .iter()
                    .find(|sign| text[at..].starts_with(**sign))
                    .map_or(0, |sign| sign.len());
            }
            if initials.may_hold(c) {
                emit(start..at, Shape::Word);
            }
        }
    }
    FORMS.set(cache);
}

fn run_length(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    if text.as_bytes().first().is_none_or(u8::is_ascii) {
        return 0;
    }
    text.find(|c| !belongs(c)).unwrap_or(text.len())
}

/// Thai, Lao, Myanmar, Khmer, kana, Han and Hangul.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3005}'..='\u{3007}'
        | '\u{3040}'..='\u{31ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}'
        | '\u{ff66}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
        && c.is_alphanumeric()
}

/// Hangul saved as separate letters has to be composed before it can be cut into syllables.
pub(crate) fn composed(text: &str) -> std::borrow::Cow<'_, str> {
    let has_jamo = !text.is_ascii() && text.contains(|c| ('\u{1100}'..='\u{11ff}').contains(&c));
    if has_jamo { text.nfc().collect::<String>().into() } else { text.into() }
}

fn forms(word: &str) -> Forms {
    let exact = if word.is_ascii() {
        word.to_ascii_lowercase()
    } else {
        word.nfkc().collect::<String>().to_lowercase()
    };
    let folded = if exact.is_ascii() {
        exact.trim_end_matches(['+', '#']).to_owned()
    } else {
        without_accents(&exact)
    };
    let stem = Term::of(Kind::Stem, &Stemmer::create(Algorithm::English).stem(&folded));
    (stem, (folded != exact).then(|| Term::of(Kind::Exact, &exact)))
}

fn without_accents(word: &str) -> String {
    let mut plain = String::with_capacity(word.len());
    for c in word.nfd() {
        match c {
            '\u{300}'..='\u{36f}' => {}
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'œ' => plain.push_str("oe"),
            'đ' | 'ð' => plain.push('d'),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'ı' => plain.push('i'),
            _ => plain.push(c),
        }
    }
    plain.nfc().collect()
}
