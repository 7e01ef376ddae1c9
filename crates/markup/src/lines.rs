//! Lines and line endings, and the one line-range routine.

use std::borrow::Cow;
use std::ops::Range;

/// The number of pieces when `text` is split on LF.
pub fn total_lines(text: &str) -> usize {
    memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1
}

/// The number of the line that holds the byte at `offset`, counted from 1.
pub fn line_number(text: &str, offset: usize) -> usize {
    total_lines(&text[..offset])
}

/// Gives the line numbers of many offsets. Where they ascend, it reads the text once.
pub struct LineCounter<'a> {
    text: &'a str,
    offset: usize,
    line: usize,
}

impl<'a> LineCounter<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, offset: 0, line: 1 }
    }

    pub fn line_at(&mut self, offset: usize) -> usize {
        let between = &self.text[offset.min(self.offset)..offset.max(self.offset)];
        let ends = line_number(between, between.len()) - 1;
        self.line = if offset < self.offset { self.line - ends } else { self.line + ends };
        self.offset = offset;
        self.line
    }
}

/// The lines that a caller asks for: 1-based, inclusive and clamped.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LineRange {
    pub start_line: Option<usize>,
    pub end_line: Option<usize>,
    /// Bytes to skip in the first line, to go on inside one huge line.
    pub offset: Option<usize>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RangeError {
    #[error("start_line {start} is after end_line {end}")]
    Inverted { start: usize, end: usize },
    #[error("offset {offset} is not the start of a character in line {line}")]
    Offset { offset: usize, line: usize },
}

/// A run of lines. It ends without the last line's LF, so excerpts join with one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Excerpt<'a> {
    pub text: &'a str,
    pub start_line: usize,
    pub end_line: usize,
    pub offset: usize,
    pub total_lines: usize,
}

impl LineRange {
    pub fn select<'a>(&self, text: &'a str) -> Result<Excerpt<'a>, RangeError> {
        if let (Some(start), Some(end)) = (self.start_line, self.end_line)
            && start > end
        {
            return Err(RangeError::Inverted { start, end });
        }
        let total_lines = total_lines(text);
        let start_line = self.start_line.unwrap_or(1).clamp(1, total_lines);
        let end_line = self.end_line.unwrap_or(total_lines).clamp(start_line, total_lines);
        let end_of = |line: usize| {
            memchr::memchr_iter(b'\n', text.as_bytes()).nth(line - 1).unwrap_or(text.len())
        };
        let start = if start_line == 1 { 0 } else { end_of(start_line - 1) + 1 };
        let offset = self.offset.unwrap_or(0);
        if !text[start..end_of(start_line)].is_char_boundary(offset) {
            return Err(RangeError::Offset { offset, line: start_line });
        }
        let text = &text[start + offset..end_of(end_line)];
        Ok(Excerpt { text, start_line, end_line, offset, total_lines })
    }
}

/// The line ending that most of a page's lines have. LF where it has none.
pub fn line_ending(text: &str) -> &'static str {
    let bytes = text.as_bytes();
    let (mut crlf, mut cr) = (0, 0);
    for at in memchr::memchr_iter(b'\r', bytes) {
        if bytes.get(at + 1) == Some(&b'\n') { crlf += 1 } else { cr += 1 }
    }
    let lf = total_lines(text) - 1 - crlf;
    match () {
        () if crlf > lf => "\r\n",
        () if lf == 0 && cr > 0 => "\r",
        () => "\n",
    }
}

/// `text` with each LF and CRLF written as `ending`.
pub fn with_line_ending<'a>(text: &'a str, ending: &str) -> Cow<'a, str> {
    if ending == "\n" && !text.contains('\r') {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.replace("\r\n", "\n").replace('\n', ending))
}

/// The start of the line that holds `at`. As for the parsers, a lone CR ends a line too.
pub fn line_start(text: &str, at: usize) -> usize {
    memchr::memrchr2(b'\n', b'\r', &text.as_bytes()[..at]).map_or(0, |found| found + 1)
}

/// The end of the line that holds `at`, before its line break.
pub fn line_end(text: &str, at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text.as_bytes()[at..]).map_or(text.len(), |found| at + found)
}

/// The start of the line after the one that holds `at`.
pub fn next_line(text: &str, at: usize) -> usize {
    let end = line_end(text, at);
    if text[end..].starts_with("\r\n") { end + 2 } else { text.len().min(end + 1) }
}

/// The lines of `span`, without their line breaks.
pub(crate) fn line_spans(text: &str, span: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let within = &text[..span.end];
    let starts = std::iter::successors(Some(span.start), move |at| Some(next_line(within, *at)));
    starts.take_while(move |at| *at < within.len()).map(move |at| at..line_end(within, at))
}

pub fn bom_len(text: &str) -> usize {
    if text.starts_with('\u{feff}') { 3 } else { 0 }
}

/// `span` without the blank lines at its ends and without its last line break.
/// If it is all blank, the empty span at its start.
pub(crate) fn trim_blank_lines(text: &str, span: Range<usize>) -> Range<usize> {
    let piece = &text[span.clone()];
    let is_text = |byte: u8| !matches!(byte, b' ' | b'\t' | b'\r' | b'\n');
    match (piece.bytes().position(is_text), piece.bytes().rposition(is_text)) {
        (Some(first), Some(last)) => {
            span.start + line_start(piece, first)..span.start + line_end(piece, last)
        }
        _ => span.start..span.start,
    }
}

/// `text` without the blank lines at its ends and without its last line break.
pub fn trimmed(text: &str) -> &str {
    &text[trim_blank_lines(text, 0..text.len())]
}

/// `text` as one line of at most `most` characters, with `…` where it was cut.
pub fn one_line(text: &str, most: usize) -> String {
    // Most texts are so already.
    let is_plain = text.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~'));
    if is_plain && text.len() <= most && !text.contains("  ") {
        return text.trim().to_owned();
    }
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|w| !w.is_empty());
    let (mut line, mut room) = (String::with_capacity(text.len().min(most)), most);
    for word in words {
        let gap = if line.is_empty() { "" } else { " " };
        let Some(left) = room.checked_sub(gap.len() + word.chars().count()) else {
            line.extend(gap.chars().chain(word.chars()).take(room));
            line.pop();
            return line + "…";
        };
        line.extend([gap, word]);
        room = left;
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    fn select(text: &str, start: usize, end: usize) -> Result<&str, RangeError> {
        let range = LineRange { start_line: Some(start), end_line: Some(end), offset: None };
        range.select(text).map(|excerpt| excerpt.text)
    }

    #[test]
    fn ranges_are_inclusive_and_clamped() {
        assert_eq!(select("a\nb\nc", 2, 3), Ok("b\nc"));
        assert_eq!(select("a\nb\n", 0, 99), Ok("a\nb\n"));
        assert_eq!(select("a\nb", 7, 9), Ok("b"));
        assert_eq!(select("a\nb", 2, 1), Err(RangeError::Inverted { start: 2, end: 1 }));
    }

    #[test]
    fn only_lf_ends_a_line() {
        assert_eq!(total_lines("a\r\nb\r\n"), total_lines("a\nb\n"));
        assert_eq!(total_lines("a\rb\u{85}c\u{2028}d"), 1);
    }

    #[test]
    fn an_offset_inside_a_character_is_refused() {
        let range = LineRange { offset: Some(1), ..LineRange::default() };
        assert_eq!(range.select("é"), Err(RangeError::Offset { offset: 1, line: 1 }));
    }
}
