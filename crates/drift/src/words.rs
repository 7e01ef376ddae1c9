//! Code and prose, cut into the same words. `maxRetries`, `MAX_RETRIES` and `--max-retries` are
//! one name, of two words.

use std::ops::Range;

/// The hash of a word or a name.
pub(crate) type Term = u64;

/// A longer run of letters and digits is data.
const LONGEST_NAME: usize = 80;

/// A run of letters and digits, which `_` and `-` may join, or a number such as `3.12`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

pub(crate) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let (bytes, mut end) = (text.as_bytes(), 0);
    let is_inside = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let all = std::iter::from_fn(move || {
        let start = end + bytes[end..].iter().position(is_inside)?;
        let joins = |at: usize| match bytes[at] {
            b'-' => bytes.get(at + 1).is_some_and(is_inside),
            b'.' => {
                bytes[start].is_ascii_digit() && bytes.get(at + 1).is_some_and(u8::is_ascii_digit)
            }
            byte => is_inside(&byte),
        };
        end = (start..bytes.len()).find(|at| !joins(*at)).unwrap_or(bytes.len());
        Some(Token { text: &text[start..end], start })
    });
    all.filter(|token| token.text.len() <= LONGEST_NAME)
}

impl<'a> Token<'a> {
    /// Its parts as they are written.
    pub fn parts(self) -> impl Iterator<Item = &'a str> {
        let (bytes, mut end) = (self.text.as_bytes(), 0);
        let is_joiner = |byte: &u8| matches!(byte, b'_' | b'-');
        let starts_a_part = move |at: usize| {
            // The `s` of `URLs` is a plural, whereas `Reply` in `HTTPReply` is a word.
            let is_a_word = || {
                bytes.get(at + 1..at + 3).is_some_and(|two| two.iter().all(u8::is_ascii_lowercase))
            };
            bytes[at].is_ascii_uppercase() && (!bytes[at - 1].is_ascii_uppercase() || is_a_word())
        };
        std::iter::from_fn(move || {
            let start = end + bytes[end..].iter().position(|byte| !is_joiner(byte))?;
            let next =
                (start + 1..bytes.len()).find(|at| is_joiner(&bytes[*at]) || starts_a_part(*at));
            end = next.unwrap_or(bytes.len());
            Some(&self.text[start..end])
        })
    }

    pub fn words(self) -> impl Iterator<Item = Term> {
        self.parts().map(|part| hash(stem(part).bytes()))
    }

    /// The same for all spellings of one name. `None` for a number or a single letter.
    pub fn name(self) -> Option<Term> {
        let letters = || self.text.bytes().filter(u8::is_ascii_alphanumeric);
        let is_name = letters().next()?.is_ascii_alphabetic() && letters().nth(1).is_some();
        is_name.then(|| hash(letters()))
    }

    pub fn is_compound(self) -> bool {
        self.parts().nth(1).is_some()
    }
}

pub(crate) fn words(text: &str) -> impl Iterator<Item = Term> {
    tokens(text).flat_map(Token::words)
}

pub(crate) fn names(text: &str) -> impl Iterator<Item = Term> {
    tokens(text).filter_map(Token::name)
}

/// Where `text` first has this name or word, in any spelling.
pub fn find_name(text: &str, name: &str) -> Option<Range<usize>> {
    let wanted: Vec<Term> = words(name).collect();
    let exact = text.find(name).map(|start| start..start + name.len());
    let is_it = |token: &Token<'_>| token.words().eq(wanted.iter().copied());
    tokens(text).find(is_it).map(|token| token.start..token.start + token.text.len()).or(exact)
}

/// Without the commonest English endings, so that `cache`, `caches` and `caching` are one word.
fn stem(word: &str) -> &str {
    const SHORTEST: usize = 3;
    #[inline(always)]
    fn without<'a>(word: &'a str, endings: &[&str]) -> &'a str {
        let cut = |ending: &&str| {
            let start = word.len().checked_sub(ending.len()).filter(|start| *start >= SHORTEST)?;
            word[start..].eq_ignore_ascii_case(ending).then_some(&word[..start])
        };
        endings.iter().find_map(cut).unwrap_or(word)
    }
    match word.as_bytes() {
        [.., b's' | b'S', b's' | b'S'] => word,
        // Most words have none of the endings, which their last letter shows.
        [.., last] if !b"gdseyi".contains(&last.to_ascii_lowercase()) => word,
        _ => without(without(word, &["ing", "ed", "s"]), &["ie", "e", "y", "i"]),
    }
}

const FNV_PRIME: u64 = 0x0100_0000_01b3;

/// FNV-1a, which can fold letter case as it goes.
fn hash(letters: impl Iterator<Item = u8>) -> Term {
    let mixed = |hash: Term, letter: u8| {
        (hash ^ Term::from(letter.to_ascii_lowercase())).wrapping_mul(FNV_PRIME)
    };
    letters.fold(0xcbf2_9ce4_8422_2325, mixed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_spellings_of_a_name_are_one() {
        let text = "maxRetries MAX_RETRIES --max-retries 设置max_retries为 __maxRetries__";
        let found: Vec<Term> = names(text).collect();
        assert_eq!(found, [found[0]; 5]);
        assert!(words("max retry").eq(words("MaxRetries")));
        assert!(words("classes caching").eq(words("class cache")));
    }

    #[test]
    fn names_split_where_people_read_a_new_word() {
        let parts: Vec<_> =
            tokens("parseHTTPReply(URLs, 3.12, a.b) -x").flat_map(Token::parts).collect();
        assert_eq!(parts, ["parse", "HTTP", "Reply", "URLs", "3.12", "a", "b", "x"]);
    }
}
