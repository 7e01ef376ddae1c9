//! XWiki text as a run of tokens, each span being one.

use std::ops::Range;

use super::spans::{Call, Spans, is_blank, is_word};

/// How far labels and macro bodies are followed into one another. Each level is a pass over its
/// text, so this bounds both the time and the stack.
pub(super) const MOST_NESTING: usize = 12;

#[derive(Debug, Clone)]
pub(super) enum Kind {
    /// Characters that stand for themselves, once the escaping `~` is removed.
    Text,
    /// Spaces and tabs, none of them escaped.
    Blanks,
    LineBreak,
    /// `\\`.
    ForcedBreak,
    /// A run of `=`.
    Equals,
    GroupOpen,
    GroupClose,
    Parameters,
    /// Formatting marks and bare images, which leave no text.
    Silent,
    /// A bare URL or `attach:…`.
    Reference,
    Link,
    /// With its content.
    Verbatim(Range<usize>),
    Macro(Call),
}

#[derive(Debug, Clone)]
pub(super) struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
}

pub(super) struct Tokens<'a> {
    pub text: &'a str,
    pub spans: Spans<'a>,
    /// Where the next token starts.
    pub at: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, spans: Spans::new(text), at: 0 }
    }

    /// The end of a run of `wanted` bytes, each of which may be escaped.
    fn escaped_run(&self, mut at: usize, wanted: impl Fn(u8) -> bool + Copy) -> usize {
        loop {
            at = self.spans.run(at, wanted);
            match self.text.as_bytes()[at..] {
                [b'~', next, ..] if wanted(next) => at += 1,
                _ => return at,
            }
        }
    }

    fn blanks(&self, at: usize) -> (Kind, usize) {
        let (plain, all) = (self.spans.blanks(at), self.escaped_run(at, is_blank));
        (if plain == all { Kind::Blanks } else { Kind::Text }, all)
    }

    fn word(&mut self, at: usize) -> (Kind, usize) {
        if self.spans.has(at, "image:") {
            (Kind::Silent, self.spans.bare_reference(at))
        } else if self.spans.has(at, "attach:") {
            (Kind::Reference, self.spans.bare_reference(at))
        } else if let Some(end) = self.spans.url(at) {
            (Kind::Reference, end)
        } else {
            (Kind::Text, self.escaped_run(at, is_word))
        }
    }
}

impl Iterator for Tokens<'_> {
    type Item = Token;

    fn next(&mut self) -> Option<Token> {
        let at = self.at;
        let symbol = (Kind::Text, at + 1);
        let (kind, end) = match self.text.as_bytes()[at..] {
            [] => return None,
            [byte, ..] | [b'~', byte, ..] if is_word(byte) => self.word(at),
            [byte, ..] | [b'~', byte, ..] if is_blank(byte) => self.blanks(at),
            [b'~', byte, ..] if byte.is_ascii_punctuation() => (Kind::Text, at + 2),
            [b'\r' | b'\n', ..] => (Kind::LineBreak, self.spans.line_break(at)?),
            [b'=', ..] => (Kind::Equals, self.spans.run(at, |byte| byte == b'=')),
            [b'\\', b'\\', ..] => (Kind::ForcedBreak, at + 2),
            [b'(', b'(', b'(', ..] => (Kind::GroupOpen, at + 3),
            [b')', b')', b')', ..] => (Kind::GroupClose, at + 3),
            [b'(', b'%', ..] => {
                self.spans.parameters(at).map_or(symbol, |end| (Kind::Parameters, end))
            }
            [b'[', b'[', ..] => self.spans.link(at).map_or(symbol, |end| (Kind::Link, end)),
            [b'{', b'{', b'{', ..] => {
                let (content, end) = self.spans.verbatim(at);
                (Kind::Verbatim(content), end)
            }
            [b'{', b'{', ..] => self.spans.call(at).map_or(symbol, |call| {
                let end = call.end;
                (Kind::Macro(call), end)
            }),
            [mark @ (b'*' | b'/' | b'-' | b'_' | b'^' | b',' | b'#'), next, ..] if mark == next => {
                (Kind::Silent, at + 2)
            }
            _ => symbol,
        };
        self.at = end;
        Some(Token { kind, span: at..end })
    }
}
