//! Where the spans of XWiki syntax end: parameters, links, macros, verbatim text and URLs.
//!
//! An opener that is never closed is plain text, so the scan goes on just behind it. To keep that
//! linear, a search that runs off the page marks its path, and later ones stop where they join it.

use std::ops::Range;

/// What a search is inside of. Each is one bit of a mark.
#[derive(Clone, Copy)]
enum Inside {
    Parameters = 1,
    Link = 2,
    Tag = 4,
    DoubleQuotes = 8,
    SingleQuotes = 16,
}

enum Step {
    /// Bytes to advance by, and the state there.
    On(usize, Inside),
    /// The length of the closer that stands here.
    Closed(usize),
}

fn step(rest: &[u8], inside: Inside) -> Step {
    use Inside::{DoubleQuotes, Link, Parameters, SingleQuotes, Tag};
    match (inside, rest) {
        (_, [b'~', ..]) => Step::On(2, inside),
        (Parameters, [b'%', b')', ..]) | (Link, [b']', b']', ..]) | (Tag, [b'}', b'}', ..]) => {
            Step::Closed(2)
        }
        (Tag, [b'/', b'}', b'}', ..]) => Step::Closed(3),
        // Half a closer takes the next character with it, whatever that is.
        (Parameters, [b'%', next, ..]) | (Tag, [b'}', next, ..]) if *next != b'~' => {
            Step::On(2, inside)
        }
        (Tag, [b'"', ..]) => Step::On(1, DoubleQuotes),
        (Tag, [b'\'', ..]) => Step::On(1, SingleQuotes),
        (DoubleQuotes, [b'"', ..]) | (SingleQuotes, [b'\'', ..]) => Step::On(1, Tag),
        _ => Step::On(1, inside),
    }
}

/// A macro call.
#[derive(Debug, Clone)]
pub(super) struct Call {
    pub name: Range<usize>,
    pub parameters: Range<usize>,
    pub body: Range<usize>,
    pub end: usize,
}

pub(super) struct Spans<'a> {
    bytes: &'a [u8],
    /// For each byte, the states in which no closer follows. Empty until a search fails.
    dead_ends: Vec<u8>,
    /// No `scheme://` starts before this offset.
    no_scheme_before: usize,
}

impl<'a> Spans<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { bytes: text.as_bytes(), dead_ends: Vec::new(), no_scheme_before: 0 }
    }

    pub fn has(&self, at: usize, prefix: &str) -> bool {
        self.bytes.get(at..).is_some_and(|rest| rest.starts_with(prefix.as_bytes()))
    }

    /// The end of the run of bytes that `wanted` accepts.
    pub fn run(&self, at: usize, wanted: impl Fn(u8) -> bool) -> usize {
        at + self.bytes[at..].iter().take_while(|byte| wanted(**byte)).count()
    }

    pub fn blanks(&self, at: usize) -> usize {
        self.run(at, is_blank)
    }

    pub fn line_break(&self, at: usize) -> Option<usize> {
        match self.bytes[at..] {
            [b'\r', b'\n', ..] => Some(at + 2),
            [b'\r' | b'\n', ..] => Some(at + 1),
            _ => None,
        }
    }

    fn closer(&mut self, from: usize, state: Inside) -> Option<Range<usize>> {
        let is_open = |marks: &[u8], at: usize, inside: Inside| {
            at < self.bytes.len() && marks.get(at).is_none_or(|mark| mark & inside as u8 == 0)
        };
        let (mut at, mut inside) = (from, state);
        while is_open(&self.dead_ends, at, inside) {
            match step(&self.bytes[at..], inside) {
                Step::On(bytes, next) => (at, inside) = (at + bytes, next),
                Step::Closed(bytes) => return Some(at..at + bytes),
            }
        }
        self.dead_ends.resize(self.bytes.len(), 0);
        (at, inside) = (from, state);
        while is_open(&self.dead_ends, at, inside)
            && let Step::On(bytes, next) = step(&self.bytes[at..], inside)
        {
            self.dead_ends[at] |= inside as u8;
            (at, inside) = (at + bytes, next);
        }
        None
    }

    /// The end of `(% … %)`.
    pub fn parameters(&mut self, at: usize) -> Option<usize> {
        if !self.has(at, "(%") {
            return None;
        }
        self.closer(at + 2, Inside::Parameters).map(|closer| closer.end)
    }

    /// The end of the `[[…]]` that opens at `at`. An inner image's closer ends it only as a last
    /// resort.
    pub fn link(&mut self, at: usize) -> Option<usize> {
        let (mut from, mut end) = (at + 2, None);
        while let Some(closer) = self.closer(from, Inside::Link) {
            end = Some(closer.end);
            let has_image = (from..closer.start)
                .any(|at| self.has(at, "[[image:") && self.bytes[at - 1] != b'~');
            if !has_image {
                break;
            }
            from = closer.end;
        }
        end
    }

    /// The content and the end of the `{{{…}}}` that opens at `at`.
    pub fn verbatim(&self, at: usize) -> (Range<usize>, usize) {
        let start = at + 3;
        let (mut at, mut depth) = (start, 1_usize);
        while let Some(found) = self.find(at, |rest| memchr::memchr3(b'~', b'{', b'}', rest)) {
            at = found + 3;
            match self.bytes[found..] {
                [b'~', ..] => at = found + 2,
                [b'{', b'{', b'{', ..] => depth += 1,
                [b'}', b'}', b'}', ..] if depth == 1 => return (start..found, at),
                [b'}', b'}', b'}', ..] => depth -= 1,
                _ => at = found + 1,
            }
        }
        (start..self.bytes.len(), self.bytes.len())
    }

    fn find(&self, at: usize, search: impl Fn(&[u8]) -> Option<usize>) -> Option<usize> {
        Some(at + search(self.bytes.get(at..)?)?)
    }

    fn macro_name(&self, start: usize) -> Option<Range<usize>> {
        let mut end = self.run(start, is_word);
        while end > start
            && let [b'-' | b'_' | b'.' | b':', next, ..] = self.bytes[end..]
            && is_word(next)
        {
            end = self.run(end + 1, is_word);
        }
        (end > start).then_some(start..end)
    }

    /// The name and the closer (`}}` or `/}}`) of the tag that opens at `at`.
    fn tag(&mut self, at: usize) -> Option<(Range<usize>, Range<usize>)> {
        let name = self.macro_name(at + 2)?;
        let closer = match self.bytes[name.end..] {
            [b'}', b'}', ..] => name.end..name.end + 2,
            [b'/', b'}', b'}', ..] => name.end..name.end + 3,
            [b' ' | b'\t' | b'\r' | b'\n', ..] => self.closer(name.end, Inside::Tag)?,
            _ => return None,
        };
        Some((name, closer))
    }

    /// The name and the end of `{{/name}}`.
    fn end_tag(&self, at: usize) -> Option<(Range<usize>, usize)> {
        let name = self.has(at, "{{/").then(|| self.macro_name(at + 3))??;
        let closer = self.blanks(name.end);
        self.has(closer, "}}").then_some((name, closer + 2))
    }

    /// The macro call whose `{{` stands at `at`.
    pub fn call(&mut self, at: usize) -> Option<Call> {
        let (name, closer) = self.tag(at)?;
        let (body_end, end) =
            if closer.len() == 3 { (closer.end, closer.end) } else { self.body(&name, closer.end) };
        Some(Call { parameters: name.end..closer.start, name, body: closer.end..body_end, end })
    }

    /// The start and the end of the tag that closes a body.
    fn body(&mut self, name: &Range<usize>, mut at: usize) -> (usize, usize) {
        let bytes = self.bytes;
        let is_ours = |other: Range<usize>| bytes[other] == bytes[name.clone()];
        let mut depth = 1_usize;
        while let Some(found) = self.find(at, |rest| memchr::memchr2(b'~', b'{', rest)) {
            at = found + 1;
            if bytes[found] == b'~' {
                at += 1;
            } else if let Some((other, end)) = self.end_tag(found) {
                depth -= usize::from(is_ours(other));
                if depth == 0 {
                    return (found, end);
                }
                at = end;
            } else if self.has(found, "{{")
                && let Some((other, closer)) = self.tag(found)
            {
                // In a body, XWiki knows `{{name/}}` to be empty, but not `{{name a="1"/}}`.
                let is_bare = closer.len() == 3 && closer.start == other.end;
                depth += usize::from(!is_bare && is_ours(other));
                at = closer.end;
            }
        }
        (bytes.len(), bytes.len())
    }

    /// The end of a bare `image:…` or `attach:…`.
    pub fn bare_reference(&self, mut at: usize) -> usize {
        loop {
            match self.bytes[at..] {
                [] | [b' ' | b'\t' | b'\r' | b'\n', ..] => return at,
                [b'~', _, ..] => at += 2,
                _ => at += 1,
            }
        }
    }

    /// The end of the bare URL that starts at `at`.
    pub fn url(&mut self, at: usize) -> Option<usize> {
        let path_end = self.after_authority(at).max(self.after_mail_address(at))?;
        let mut end = path_end;
        if self.has(end, "/") || self.has(end, "?") {
            end = self.url_part(end, b":@/?");
        }
        Some(if self.has(end, "#") { self.url_part(end + 1, b":@/?") } else { end })
    }

    fn after_authority(&mut self, at: usize) -> Option<usize> {
        if at < self.no_scheme_before {
            return None;
        }
        let mut end = at;
        // A scheme may have several parts, as in `download:https://`.
        while self.bytes.get(end).is_some_and(u8::is_ascii_alphabetic) {
            end = self.run(end, |byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte));
            if self.has(end, "://") {
                let user_end = self.url_part(end + 3, b":");
                let host = if self.has(user_end, "@") { user_end + 1 } else { end + 3 };
                let host_end = self.url_part(host, b"");
                return Some(match self.bytes[host_end..] {
                    [b':', b'0'..=b'9', ..] => self.run(host_end + 1, |b| b.is_ascii_digit()),
                    _ => host_end,
                });
            }
            if !self.has(end, ":") {
                break;
            }
            end += 1;
        }
        self.no_scheme_before = end;
        None
    }

    fn after_mail_address(&self, at: usize) -> Option<usize> {
        let start = self.has(at, "mailto:").then_some(at + "mailto:".len())?;
        if self.has(start, "/") {
            return Some(start);
        }
        let end = (!self.has(start, "@")).then(|| self.url_part(start, b"@"))?;
        (end >= start + 2).then_some(end)
    }

    fn url_part(&self, mut at: usize, also: &[u8]) -> usize {
        loop {
            match self.bytes[at..] {
                [b'%', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                    at += 3;
                }
                [byte, ..]
                    if byte.is_ascii_alphanumeric()
                        || b"-._~!$&'()*+;=".contains(&byte)
                        || also.contains(&byte) =>
                {
                    at += 1;
                }
                _ => return at,
            }
        }
    }
}

pub(super) fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t')
}

pub(super) fn is_word(byte: u8) -> bool {
    !matches!(byte, b' ' | b'\t' | b'\r' | b'\n') && !byte.is_ascii_punctuation()
}
