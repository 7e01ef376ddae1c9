//! Text cut into words.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::chunk::Block;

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
    /// Whether an ASCII capital follows its first byte, as in an identifier.
    pub has_inner_capital: bool,
}

impl<'a> Word<'a> {
    #[inline(always)]
    fn new(whole: &'a str, span: Range<usize>, shape: Shape) -> Self {
        let end = if span.len() > WORD_BYTES {
            whole.floor_char_boundary(span.start + WORD_BYTES)
        } else {
            span.end
        };
        Self { text: &whole[span.start..end], span, shape, has_inner_capital: false }
    }
}

/// Calls `found` for each word in order. Punctuation only separates.
#[inline]
pub(crate) fn for_each_word<'a>(text: &'a str, mut found: impl FnMut(Word<'a>)) {
    let (bytes, mut at, mut last_character) = (text.as_bytes(), 0, None);
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        if byte.is_ascii() {
            at = ascii_words(text, start, &mut found);
        }
        if at > start {
            last_character = None;
            continue;
        }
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
        if first.is_alphanumeric() {
            at += bytes[at..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
            at = word_end(text, start..at);
            let word = Word::new(text, start..at, Shape::Word);
            let has_inner_capital = word.text.bytes().skip(1).any(|byte| byte.is_ascii_uppercase());
            found(Word { has_inner_capital, ..word });
            at += usize::from(bytes.get(at) == Some(&b' '));
        }
    }
}

/// The quick way through the next [`Block`]. It stops before any word that may go on with a sign, in
/// another alphabet or in the next block, and returns how far it has come.
#[inline(always)]
fn ascii_words<'a>(text: &'a str, from: usize, found: &mut impl FnMut(Word<'a>)) -> usize {
    let bytes = &text.as_bytes()[from..];
    let Block { ascii_letters_and_digits: inside, ascii_capitals, beyond_ascii } =
        Block::starting(bytes);
    let stop = beyond_ascii.trailing_zeros() as usize;
    let (mut starts, mut ends) = (inside & !(inside << 1), !inside & (inside << 1));
    loop {
        let (start, end) = (starts.trailing_zeros() as usize, ends.trailing_zeros() as usize);
        if end >= stop || matches!(bytes.get(end), Some(b'+' | b'#')) {
            return from + start.min(stop);
        }
        let has_inner_capital =
            start + 1 + ((ascii_capitals >> start >> 1).trailing_zeros() as usize) < end;
        found(Word { has_inner_capital, ..Word::new(text, from + start..from + end, Shape::Word) });
        (starts, ends) = (starts & (starts - 1), ends & (ends - 1));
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_the_same_wherever_a_block_ends() {
        let long = "x".repeat(70);
        let text = format!("C++ or C#, a_b 42 naïve été+x {long} 設定 ok設 定 end");
        let expected = [
            "C++", "or", "C#", "a", "b", "42", "naïve", "été", "x", &long, "設", "定", "設定",
            "ok", "設", "定", "end",
        ];
        for lead in 0..130 {
            let shifted = ".".repeat(lead) + &text;
            assert_eq!(Vec::from_iter(words(&shifted).iter().map(|word| word.text)), expected);
            let shifted = ".".repeat(lead) + "Aa aA a Bé éB";
            let inner = words(&shifted).into_iter().filter(|word| word.has_inner_capital);
            assert_eq!(Vec::from_iter(inner.map(|word| word.text)), ["aA", "éB"]);
        }
    }
}
