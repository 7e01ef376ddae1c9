//! The Markdown parser, set up the same way for every pass over a page.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};

pub(super) const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_MATH);

pub(super) fn parser(source: &str) -> Parser<'_> {
    Parser::new_ext(source, OPTIONS)
}

/// CommonMark ends a line at a lone CR, but the parser does so only in some blocks.
/// LF has the same length, so offsets hold.
pub(super) fn lone_cr_as_lf(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    if memchr::memchr_iter(b'\r', bytes).all(|at| bytes.get(at + 1) == Some(&b'\n')) {
        return Cow::Borrowed(text);
    }
    let lines: Vec<String> = text.split("\r\n").map(|line| line.replace('\r', "\n")).collect();
    Cow::Owned(lines.join("\r\n"))
}

/// Spans in page order that do not overlap.
#[derive(Default)]
pub(super) struct Spans(pub Vec<Range<usize>>);

impl Spans {
    /// The code blocks, inline code and HTML comments of a text.
    pub fn of_code(source: &str) -> Self {
        let code = parser(source).into_offset_iter().filter(|(event, span)| match event {
            Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => true,
            Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) => is_raw(&source[span.clone()]),
            _ => false,
        });
        Self(code.map(|(_, span)| span).collect())
    }

    /// A span that lies within the last one adds nothing.
    pub fn add(&mut self, span: Range<usize>) {
        if self.0.last().is_none_or(|last| last.end <= span.start) {
            self.0.push(span);
        }
    }

    /// The span that `at` lies in.
    pub fn around(&self, at: usize) -> Option<Range<usize>> {
        let next = self.0.get(self.0.partition_point(|span| span.end <= at));
        next.filter(|span| span.start <= at).cloned()
    }

    pub fn contains(&self, at: usize) -> bool {
        self.around(at).is_some()
    }
}

/// Whether a piece of HTML holds a comment or code, in which nothing is markup.
pub(super) fn is_raw(html: &str) -> bool {
    let mut tags = memchr::memchr_iter(b'<', html.as_bytes()).map(|at| &html[at + 1..]);
    tags.any(|tag| {
        ["!--", "pre", "code", "script", "style"].iter().any(|name| tag.starts_with(name))
    })
}
