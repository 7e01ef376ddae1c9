//! What every syntax reports about a heading.

use std::ops::Range;

use crate::Splice;

/// A heading as the wiki's own parser finds it. Offsets are bytes into the page, and
/// `start <= open <= title <= close <= end` holds unless the heading is nested.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Heading {
    /// From 1 to 6.
    pub level: u8,
    /// The plain text that the anchor is made from, untrimmed.
    pub text: String,
    /// The id that the wiki gives it, unique among those that start a section.
    pub anchor: String,
    /// Inside a quote, list, group or label: it uses up an id but starts no section.
    pub nested: bool,
    /// Where its section starts: its line, or the XWiki parameter lines above that.
    pub start: usize,
    /// The opening run of `#` or `=`. Empty for an underlined Markdown heading.
    pub open: Range<usize>,
    /// The source of its text, without the blanks around it.
    pub title: Range<usize>,
    /// The closing run or the underline. Empty where there is none.
    pub close: Range<usize>,
    /// Where the body starts: after the line break, unless body text follows on the same line.
    pub end: usize,
}

impl Heading {
    /// Stands for a section that has no heading, and whose body starts at `at`.
    pub(crate) fn empty(anchor: &str, at: usize) -> Self {
        let (open, title, close) = (at..at, at..at, at..at);
        let (text, anchor) = (String::new(), anchor.to_owned());
        Self { level: 0, text, anchor, nested: false, start: at, open, title, close, end: at }
    }

    /// The changes that write `run` in place of the opening run, and of the closing run if any.
    pub(crate) fn replace_runs(&self, run: &str) -> Vec<Splice> {
        let runs = [self.open.clone(), self.close.clone()];
        let present = runs.into_iter().filter(|span| !span.is_empty());
        present.map(|span| Splice { span, text: run.to_owned() }).collect()
    }
}
