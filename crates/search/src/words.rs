//! Text cut into words.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::chunk::ascii_word_length;

/// Longer runs of letters are data, not words; only their start counts.
const WORD_BYTES: usize = 128;
/// A word with more capitals than this is encoded data, and no identifier.
const MOST_PARTS: usize = 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shape {
    Word,
    /// One character of a script that is written without spaces.
    Character,
    /// Two such characters in a row.
    Pair,
}

#[derive(Debug, Clone)]
pub(crate) struct Word<'a> {
    pub text: &'a str,
    pub span: Range<usize>,
    pub shape: Shape,
}

impl<'a> Word<'a> {
    #[inline(always)]
    fn new(whole: &'a str, span: Range<usize>, shape: Shape) -> Self {
        let end = if span.len() > WORD_BYTES {
            whole.floor_char_boundary(span.start + WORD_BYTES)
        } else {
            span.end
        };
        Self { text: &whole[span.start..end], span, shape }
    }
}

/// Calls `found` for each word in order. Punctuation only separates.
#[inline]
pub(crate) fn for_each_word<'a>(text: &'a str, mut found: impl FnMut(Word<'a>)) {
    let (bytes, mut at, mut last_character) = (text.as_bytes(), 0, None);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        if byte.is_ascii() {
            last_character = None;
            at += ascii_word_length(&bytes[at..]);
            if at == start {
                at += 1;
                continue;
            }
        } else {
            let first = char_at(text, at);
            at += first.len_utf8();
            if is_unspaced(first) {
                at += run_length(&text[at..], |c| is_combining_mark(c) || matches!(c, 'ﾞ' | 'ﾟ'));
                found(Word::new(text, start..at, Shape::Character));
                if let Some(previous) = last_character.replace(start) {
                    found(Word::new(text, previous..at, Shape::Pair));
                }
                continue;
            }
            last_character = None;
            if !first.is_alphanumeric() {
                continue;
            }
            at += ascii_word_length(&bytes[at..]);
        }
        // Most words end at a space, and then nothing else needs a look.
        let is_spaced = bytes.get(at) == Some(&b' ');
        if !is_spaced {
            at = word_end(text, start..at);
        }
        found(Word::new(text, start..at, Shape::Word));
        at += usize::from(is_spaced);
    }
}

/// Where a word that begins with `known` ends: after letters of other alphabets, or after the
/// signs of `C++` and `C#`.
fn word_end(text: &str, known: Range<usize>) -> usize {
    let belongs = |c: char| (c.is_alphanumeric() || is_combining_mark(c)) && !is_unspaced(c);
    let end = known.end + run_length(&text[known.end..], belongs);
    let is_one_letter =
        end - known.start == 1 && text.as_bytes()[known.start].is_ascii_alphabetic();
    let sign = ["++", "#"].into_iter().find(|sign| is_one_letter && text[end..].starts_with(sign));
    end + sign.map_or(0, str::len)
}

pub(crate) fn words(text: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    for_each_word(text, |word| words.push(word));
    words
}

fn char_at(text: &str, at: usize) -> char {
    text[at..].chars().next().unwrap_or_default()
}

/// The parts of an identifier such as `parseHTTPReply`. Any other word has none.
pub(crate) fn parts(word: &str) -> Vec<&str> {
    let (mut parts, mut start, mut previous) = (Vec::new(), 0, ' ');
    for (at, letter) in word.char_indices() {
        // The `s` of `URLs` is a plural and no new part.
        let starts_a_word =
            || word[at..].chars().skip(1).take(2).filter(|c| c.is_lowercase()).count() == 2;
        if at > 0 && letter.is_uppercase() && (previous.is_lowercase() || starts_a_word()) {
            parts.push(&word[start..at]);
            start = at;
        }
        previous = letter;
    }
    if parts.is_empty() || parts.len() >= MOST_PARTS {
        return Vec::new();
    }
    parts.push(&word[start..]);
    parts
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
