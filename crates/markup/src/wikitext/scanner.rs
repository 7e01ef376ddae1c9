//! One pass over a page, with a stack of what is open. A closer acts only on the innermost.

use std::ops::Range;

use super::tags::{Hidden, Tags};
use crate::Heading;

const DEEPEST_LEVEL: usize = 6;

enum Open {
    /// A line that starts with `=`. It is a heading if it ends with one too.
    Line {
        start: usize,
        /// The last comments in the line, with the blanks before and between them.
        comments: Range<usize>,
    },
    /// A template call or a parameter. After a dash, one brace that is left over makes `-{`.
    Braces { count: usize, follows_dash: bool },
    /// `[[`
    Link { count: usize },
    /// `-{`, which marks text for the language converter.
    Conversion,
}

struct Frame {
    open: Open,
    /// How many headings had been found before it.
    headings_before: usize,
    /// Between a `|` and that argument's first `=`.
    awaits_equals: bool,
}

struct Scanner<'a> {
    page: &'a str,
    at: usize,
    tags: Tags<'a>,
    stack: Vec<Frame>,
    headings: Vec<Heading>,
}

/// The headings that start a section. Their texts and anchors are left empty.
pub(super) fn headings(page: &str, extension_tags: &'static [&'static str]) -> Vec<Heading> {
    let tags = Tags::new(page, extension_tags);
    let mut scanner = Scanner { page, at: 0, tags, stack: Vec::new(), headings: Vec::new() };
    scanner.start_line();
    while scanner.at < page.len() {
        scanner.step();
    }
    scanner.end_line();
    scanner.headings
}

impl Scanner<'_> {
    fn step(&mut self) {
        match self.page.as_bytes()[self.at..] {
            [b'\n', ..] => {
                self.end_line();
                self.at += 1;
                self.start_line();
            }
            [b'<', ..] => self.skip_hidden(),
            [b'{', b'{', ..] => {
                let count = self.run(b'{', usize::MAX);
                let follows_dash = self.page[..self.at].ends_with('-');
                self.open(Open::Braces { count, follows_dash }, count);
            }
            [b'-', b'{', b'{', ..] => self.at += 1,
            [b'-', b'{', ..] => self.open(Open::Conversion, 2),
            [b'[', b'[', ..] => {
                let count = self.run(b'[', usize::MAX);
                self.open(Open::Link { count }, count);
            }
            [b'}' | b']', ..] => self.close(),
            [byte @ (b'|' | b'='), ..] => {
                if let Some(frame) = self.stack.last_mut() {
                    let has_arguments =
                        matches!(frame.open, Open::Braces { .. } | Open::Conversion);
                    frame.awaits_equals = has_arguments && byte == b'|';
                }
                self.at += 1;
            }
            _ => self.at += 1,
        }
    }

    fn run(&self, byte: u8, most: usize) -> usize {
        self.page.as_bytes()[self.at..].iter().take(most).take_while(|next| **next == byte).count()
    }

    fn open(&mut self, open: Open, length: usize) {
        self.stack.push(Frame { open, headings_before: self.headings.len(), awaits_equals: false });
        self.at += length;
    }

    fn close(&mut self) {
        let (braces, brackets) = (self.run(b'}', 3), self.run(b']', 2));
        let ends_conversion = self.page.as_bytes()[self.at..].starts_with(b"}-");
        let (left_open, length) = match self.stack.last().map(|frame| &frame.open) {
            Some(&Open::Braces { count, follows_dash }) if braces >= 2 => {
                let closed = braces.min(count);
                let left_open = match count - closed {
                    count @ 2.. => Some(Open::Braces { count, follows_dash }),
                    1 if follows_dash => Some(Open::Conversion),
                    _ => None,
                };
                (left_open, closed)
            }
            Some(&Open::Link { count }) if brackets == 2 => {
                ((count >= 4).then(|| Open::Link { count: count - 2 }), 2)
            }
            Some(Open::Conversion) if ends_conversion => (None, 2),
            _ => return self.at += 1,
        };
        // What is in a template call belongs to the template, so it starts no section here.
        if let Some(Frame { open: Open::Braces { .. }, headings_before, .. }) = self.stack.pop() {
            self.headings.truncate(headings_before);
        }
        match left_open {
            Some(open) => self.open(open, length),
            None => self.at += length,
        }
    }

    fn skip_hidden(&mut self) {
        let Some((hidden, end)) = self.tags.hidden_at(self.at) else { return self.at += 1 };
        if let Hidden::Comment { is_closed: true } = hidden
            && let Some(Frame { open: Open::Line { comments, .. }, .. }) = self.stack.last_mut()
        {
            let start = without_blanks(self.page, self.at);
            *comments = if comments.end == start { comments.start..end } else { start..end };
        }
        self.at = end;
    }

    fn start_line(&mut self) {
        let count = self.run(b'=', DEEPEST_LEVEL);
        // There a single `=` parts an argument's name from its value.
        let is_separator = count == 1 && self.stack.last().is_some_and(|frame| frame.awaits_equals);
        if count > 0 && !is_separator {
            self.open(Open::Line { start: self.at, comments: 0..0 }, count);
        }
    }

    fn end_line(&mut self) {
        if let Some(Frame { open: Open::Line { start, comments }, headings_before, .. }) =
            self.stack.pop_if(|frame| matches!(frame.open, Open::Line { .. }))
        {
            let end = without_blanks(self.page, self.at);
            let shown_end = if comments.end == end { comments.start } else { end };
            if let Some(heading) = self.heading(start..shown_end) {
                self.headings.truncate(headings_before);
                self.headings.push(heading);
            }
        }
    }

    fn heading(&self, line: Range<usize>) -> Option<Heading> {
        let source = &self.page[line.clone()];
        let opening = source.len() - source.trim_start_matches('=').len();
        let closing = source.len() - source.trim_end_matches('=').len();
        let level = if opening == source.len() { (opening - 1) / 2 } else { opening.min(closing) };
        let level = level.min(DEEPEST_LEVEL);
        let (open, close) = (line.start..line.start + level, line.end - level..line.end);
        let inner = self.page[open.end..close.start].trim_start_matches([' ', '\t']);
        let title_start = close.start - inner.len();
        Some(Heading {
            level: u8::try_from(level).ok().filter(|level| *level > 0)?,
            text: String::new(),
            anchor: String::new(),
            nested: false,
            start: line.start,
            open,
            title: title_start..without_blanks(self.page, close.start).max(title_start),
            close,
            end: (self.at + 1).min(self.page.len()),
        })
    }
}

/// `end`, moved back over spaces and tabs.
fn without_blanks(page: &str, end: usize) -> usize {
    page[..end].trim_end_matches([' ', '\t']).len()
}
