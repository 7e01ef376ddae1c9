//! A page's body, rewritten so that a CommonMark parser reads it as the page's own builder does.

use std::borrow::Cow;
use std::ops::Range;

use super::options::{Extension, HostSyntax, Markdown};
use super::parser::lone_cr_as_lf;
use super::{azure, hidden, indentation, liquid, long_prose, long_tables};
use crate::{Marker, Splice, splice};

pub(super) struct Source<'a> {
    /// What the parser is given.
    pub text: Cow<'a, str>,
    /// The math blocks and comments that are never closed, with their offsets in the page.
    pub unclosed: Vec<Marker>,
    /// The places in the page of the math blocks and comments that were taken out.
    hidden: Vec<Range<usize>>,
    body_start: usize,
    /// The replacements of each round of rewriting.
    rounds: Vec<Vec<Replacement>>,
}

struct Replacement {
    old: Range<usize>,
    new: Range<usize>,
}

impl<'a> Source<'a> {
    pub fn new(page: &'a str, body_start: usize, markdown: Markdown) -> Self {
        Self::with_hidden_text(page, body_start, markdown).without_hidden_text(markdown)
    }

    /// It keeps the plain rows and paragraphs of a huge page, which only a reader needs.
    pub fn with_all_prose(page: &'a str, body_start: usize, markdown: Markdown) -> Self {
        Self::as_commonmark(page, body_start, markdown).without_hidden_text(markdown)
    }

    /// It still has its math blocks and comments. Finding those takes a pass of the parser.
    pub fn with_hidden_text(page: &'a str, body_start: usize, markdown: Markdown) -> Self {
        let mut source = Self::as_commonmark(page, body_start, markdown);
        source.rewrite(&long_tables::plain_rows(&source.text));
        source.rewrite(&long_prose::plain_paragraphs(&source.text));
        source
    }

    fn as_commonmark(page: &'a str, body_start: usize, markdown: Markdown) -> Self {
        let text = lone_cr_as_lf(&page[body_start..]);
        let (unclosed, hidden, rounds) = Default::default();
        let mut source = Self { text, unclosed, hidden, body_start, rounds };
        source.rewrite(&indentation::splices(&source.text, markdown.extension));
        if markdown.host == HostSyntax::Azure {
            source.rewrite(&azure::splices(&source.text));
        }
        if markdown.extension == Extension::Liquid {
            source.rewrite(&liquid::as_words(&source.text));
        }
        source
    }

    pub fn without_hidden_text(mut self, markdown: Markdown) -> Self {
        let hidden = hidden::find(&self.text, markdown.extension);
        for (name, at) in hidden.unclosed {
            self.unclosed.push(Marker::new(name, true, self.offset(at)));
        }
        self.hidden = hidden.splices.iter().map(|splice| self.span(splice.span.clone())).collect();
        self.rewrite(&hidden.splices);
        self
    }

    fn rewrite(&mut self, splices: &[Splice]) {
        if splices.is_empty() {
            return;
        }
        let (mut old_end, mut new_end) = (0, 0);
        let replacements = splices.iter().map(|Splice { span, text }| {
            let start = new_end + (span.start - old_end);
            (old_end, new_end) = (span.end, start + text.len());
            Replacement { old: span.clone(), new: start..new_end }
        });
        self.rounds.push(replacements.collect());
        self.text = Cow::Owned(splice(&self.text, splices));
    }

    /// The offset in the page of an offset in `text`.
    pub fn offset(&self, mut at: usize) -> usize {
        for round in self.rounds.iter().rev() {
            let earlier = &round[..round.partition_point(|next| next.new.start <= at)];
            at = match earlier.last() {
                None => at,
                Some(last) if at < last.new.end => last.old.start,
                Some(last) => last.old.end + (at - last.new.end),
            };
        }
        self.body_start + at
    }

    /// The offset in `text` of an offset in the page.
    pub fn position(&self, offset: usize) -> usize {
        let mut at = offset.saturating_sub(self.body_start);
        for round in &self.rounds {
            at = match round[..round.partition_point(|next| next.old.start < at)].last() {
                None => at,
                Some(last) if at < last.old.end => last.new.start,
                Some(last) => last.new.end + (at - last.old.end),
            };
        }
        at.min(self.text.len())
    }

    /// For each text that was taken out, its offset in `text` and its place in the page.
    pub fn hidden(&self) -> impl Iterator<Item = (usize, Range<usize>)> {
        self.hidden.iter().map(|span| (self.position(span.start), span.clone()))
    }

    pub fn span(&self, span: Range<usize>) -> Range<usize> {
        self.offset(span.start)..self.offset(span.end)
    }
}
