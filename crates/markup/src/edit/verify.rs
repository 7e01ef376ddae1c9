//! Splices new text in, and proves by parsing again that the rest of the page kept its headings.

use std::ops::Range;

use super::error::EditError;
use super::operation::Edited;
use super::target::Target;
use crate::lines::{line_start, next_line};
use crate::{Heading, Outline, SectionId};

/// A page after a splice that left every heading outside it alone.
pub(super) struct Spliced {
    pub page: Outline<'static>,
    pub replaced: Range<usize>,
    /// The positions in the new outline of the sections that start in the new text.
    pub fresh: Range<usize>,
}

impl Spliced {
    pub fn fresh_headings(&self) -> &[Heading] {
        &self.page.sections[self.fresh.clone()]
    }

    pub fn edited(self, section: Option<SectionId>) -> Edited {
        Edited::new(self.page, section, self.replaced)
    }
}

impl Target<'_> {
    /// Puts whole lines in place of `span`. Lines can run together with their neighbours (a
    /// paragraph with an underlined heading, say), so blank lines are added where `accept` or the
    /// check of the other headings needs them.
    pub(super) fn splice_lines(
        &self,
        span: Range<usize>,
        pieces: &[&str],
        accept: impl Fn(&Spliced) -> Result<(), EditError>,
    ) -> Result<Spliced, EditError> {
        let attempt = |before: &str, between: &str, after: &str| {
            let spliced = match (before, pieces, after) {
                // The text may be large, and is then better not copied.
                ("", [only], "") => self.splice(span.clone(), only)?,
                _ => self.splice(span.clone(), &[before, &pieces.join(between), after].concat())?,
            };
            self.check_seams(&spliced)?;
            accept(&spliced).map(|()| spliced)
        };
        let eol = self.eol;
        attempt("", "", "").or_else(|refusal| {
            let paddings = [("", "", eol), (eol, "", ""), (eol, eol, eol)];
            let mut padded = paddings
                .into_iter()
                .map(|(before, between, after)| attempt(before, between, after));
            padded.find(Result::is_ok).unwrap_or(Err(refusal))
        })
    }

    fn check_seams(&self, spliced: &Spliced) -> Result<(), EditError> {
        let (text, syntax) = (spliced.page.text(), self.page.syntax());
        let end = text.len() - (self.text.len() - spliced.replaced.end);
        let is_joined = |at: usize| {
            let line = if line_start(text, at) == at { at } else { next_line(text, at) };
            syntax.dialect().needs_blank_line(text, line)
        };
        if is_joined(spliced.replaced.start) || is_joined(end) {
            Err(EditError::JoinsStatement)
        } else {
            Ok(())
        }
    }

    pub(super) fn splice(&self, span: Range<usize>, new: &str) -> Result<Spliced, EditError> {
        let text = [&self.text[..span.start], new, &self.text[span.end..]].concat();
        let page = Outline::parse(text, self.page.syntax());
        let new_span = span.start..span.start + new.len();
        // A page that ends at its front matter's fence gains that line's break.
        let body_start = self.page.sections[0].start;
        if page.sections[0].start != body_start + self.missing_break(body_start).len()
            && page.sections[0].start != body_start
        {
            return Err(EditError::DamagesFrontMatter);
        }
        compare(&self.page.sections[1..], &span, &page.sections[1..], &new_span)?;
        compare(&self.page.nested, &span, &page.nested, &new_span)?;
        let position =
            |at: usize| 1 + page.sections[1..].partition_point(|heading| heading.start < at);
        let fresh = position(new_span.start)..position(new_span.end);
        Ok(Spliced { page, replaced: span, fresh })
    }
}

fn compare(
    old: &[Heading],
    old_span: &Range<usize>,
    new: &[Heading],
    new_span: &Range<usize>,
) -> Result<(), EditError> {
    let (mut old, mut new) = (outside(old, old_span), outside(new, new_span));
    loop {
        match (old.next(), new.next()) {
            (None, None) => return Ok(()),
            (was, is) if was == is => {}
            (Some((.., text)), _) | (None, Some((.., text))) => {
                return Err(EditError::DamagesHeading(text.to_owned()));
            }
        }
    }
}

/// The headings that start outside `span`, each with the offset it would have without the span.
fn outside<'a>(
    headings: &'a [Heading],
    span: &'a Range<usize>,
) -> impl Iterator<Item = (usize, u8, &'a str)> {
    headings.iter().filter(|heading| !span.contains(&heading.start)).map(|heading| {
        let shift = if heading.start >= span.end { span.len() } else { 0 };
        (heading.start - shift, heading.level, heading.text.as_str())
    })
}

/// Refuses unless `found` are the headings `wanted`, by level and text.
pub(super) fn expect_headings<'a>(
    found: &[Heading],
    wanted: impl Iterator<Item = (u8, &'a str)>,
) -> Result<(), EditError> {
    let mut found = found.iter();
    for (level, text) in wanted {
        let same = |heading: &Heading| {
            heading.level == level && heading.text.split_whitespace().eq(text.split_whitespace())
        };
        if !found.next().is_some_and(same) {
            return Err(EditError::DamagesHeading(text.to_owned()));
        }
    }
    found.next().map_or(Ok(()), |extra| Err(EditError::DamagesHeading(extra.text.clone())))
}
