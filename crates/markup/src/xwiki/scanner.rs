//! Finds the headings in a run of tokens.

use std::ops::Range;

use super::anchors::Anchors;
use super::plain::{self, LinkParts};
use super::tokens::{Kind, MOST_NESTING, Token, Tokens};
use crate::Heading;

/// The headings of a page, in source order.
pub fn headings(text: &str) -> Vec<Heading> {
    let mut headings = Scanner::new(text, 0).scan(true);
    let mut anchors = Anchors::default();
    for heading in &mut headings {
        heading.anchor = anchors.claim(&heading.text);
    }
    headings
}

struct Scanner<'a> {
    tokens: Tokens<'a>,
    /// How many labels this text stands in.
    depth: usize,
    open_groups: usize,
    headings: Vec<Heading>,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str, depth: usize) -> Self {
        Self { tokens: Tokens::new(text), depth, open_groups: 0, headings: Vec::new() }
    }

    fn scan(mut self, mut at_line_start: bool) -> Vec<Heading> {
        loop {
            if at_line_start && self.block_start() {
                at_line_start = false;
            }
            let Some(token) = self.tokens.next() else { return self.headings };
            match token.kind {
                Kind::GroupOpen => {
                    self.open_groups += 1;
                    self.tokens.at = self.tokens.spans.blanks(token.span.end);
                }
                Kind::GroupClose => self.open_groups = self.open_groups.saturating_sub(1),
                Kind::Link => self.label(&token.span, at_line_start),
                _ => {}
            }
            at_line_start = matches!(token.kind, Kind::LineBreak | Kind::GroupOpen);
        }
    }

    /// Passes the parameter lines that stand here, and reads a heading if one follows them.
    fn block_start(&mut self) -> bool {
        let start = self.tokens.at;
        let spans = &mut self.tokens.spans;
        let mut line = start;
        while let Some(next) = spans.parameters(line).and_then(|end| spans.line_break(end)) {
            line = next;
        }
        self.tokens.at = line;
        let marker = spans.blanks(line);
        let open = marker..spans.run(marker, |byte| byte == b'=');
        if open.is_empty() {
            return false;
        }
        self.heading(start, open);
        true
    }

    /// Reads a heading, and stops before whatever ends it other than its closing run.
    fn heading(&mut self, start: usize, open: Range<usize>) {
        let source = self.tokens.text;
        let first = self.tokens.spans.blanks(open.end);
        self.tokens.at = first;
        let place = self.headings.len();
        let (mut text, mut title, mut close) = (String::new(), first..first, None);
        // A line break counts as text only once more of the heading follows it.
        let (mut stop, mut has_break) = (first, false);
        while let Some(token) = self.tokens.next() {
            match token.kind {
                Kind::Equals => {
                    stop = token.span.end;
                    close = Some(token.span);
                    break;
                }
                Kind::LineBreak => {
                    let next = token.span.end;
                    let spans = &self.tokens.spans;
                    let is_over =
                        spans.line_break(next).is_some() || spans.has(spans.blanks(next), "=");
                    has_break = token.span.start > first;
                    if !is_over && !has_break {
                        text.push('\n');
                    }
                    if is_over || self.starts_block(next) {
                        self.tokens.at = token.span.start;
                        break;
                    }
                }
                Kind::Blanks if self.tokens.spans.has(token.span.end, "=") => {}
                _ if self.is_group_edge(&token) => {
                    self.tokens.at = token.span.start;
                    break;
                }
                _ => {
                    if std::mem::take(&mut has_break) {
                        text.push('\n');
                    }
                    plain::push(&mut text, source, &token, self.depth);
                    stop = token.span.end;
                    match token.kind {
                        Kind::Blanks => continue,
                        Kind::Link => self.label(&token.span, false),
                        _ => {}
                    }
                    title.end = stop;
                }
            }
        }
        let line_end = self.tokens.spans.blanks(stop);
        let end = self.tokens.spans.line_break(line_end);
        let heading = Heading {
            level: open.len().min(6) as u8,
            text,
            anchor: String::new(),
            nested: self.open_groups > 0,
            start,
            open,
            close: close.unwrap_or(title.end..title.end),
            title,
            end: end.unwrap_or(if line_end == source.len() { line_end } else { stop }),
        };
        self.headings.insert(place, heading);
    }

    /// Whether `token` opens or closes a group, or is the blanks or parameters that go with that.
    fn is_group_edge(&self, token: &Token) -> bool {
        let spans = &self.tokens.spans;
        let is_edge = |at| spans.has(at, "(((") || self.open_groups > 0 && spans.has(at, ")))");
        match token.kind {
            Kind::GroupOpen | Kind::GroupClose => is_edge(token.span.start),
            Kind::Blanks => is_edge(token.span.end),
            Kind::Parameters => {
                let next = spans.blanks(token.span.end);
                spans.has(spans.line_break(next).map_or(next, |line| spans.blanks(line)), "(((")
            }
            _ => false,
        }
    }

    /// Whether the line at `at` is a quote, a rule, a table row, parameters or a list item.
    fn starts_block(&mut self, at: usize) -> bool {
        let parameters = self.tokens.spans.parameters(at);
        let spans = &self.tokens.spans;
        let cell = parameters.map_or(at, |end| spans.blanks(end));
        if spans.has(at, ">")
            || spans.has(at, "----")
            || ["|", "!=", "!!"].iter().any(|mark| spans.has(cell, mark))
            || parameters.is_some_and(|end| spans.line_break(end).is_some())
        {
            return true;
        }
        let marker = spans.blanks(at);
        let numbered = spans.run(marker, |byte| matches!(byte, b'1' | b'*'));
        let bullets = if numbered > marker && spans.has(numbered, ".") {
            numbered + 1
        } else {
            spans.run(marker, |byte| byte == b'*')
        };
        let end = spans.run(bullets, |byte| matches!(byte, b':' | b';'));
        end > marker && spans.blanks(end) > end
    }

    /// Takes the headings out of a link's label, or the caption of an image that stands alone.
    fn label(&mut self, span: &Range<usize>, at_line_start: bool) {
        let source = &self.tokens.text[span.clone()];
        if self.depth >= MOST_NESTING || !source.contains('=') {
            return;
        }
        let link = LinkParts::of(source);
        let ends_line =
            span.end == self.tokens.text.len() || self.tokens.spans.line_break(span.end).is_some();
        if link.is_image() && !(at_line_start && ends_line) {
            return;
        }
        // A label goes on in its link's line, where a caption is a document of its own.
        let inner = Scanner::new(&link.label, self.depth + 1).scan(link.is_image());
        self.headings.extend(inner.into_iter().map(|heading| Heading {
            nested: true,
            start: span.start,
            open: span.start..span.start,
            title: span.clone(),
            close: span.end..span.end,
            end: span.end,
            ..heading
        }));
    }
}
