//! The operations on a section's body: `replace` and `replace_text`.

use std::collections::HashSet;
use std::ops::Range;

use super::error::EditError;
use super::operation::Edited;
use super::target::Target;
use super::verify::Spliced;
use crate::lines::{next_line, trimmed, with_line_ending};
use crate::outline::fold;
use crate::{Reach, SectionId};

impl Target<'_> {
    pub(super) fn replace(&self, text: &str) -> Result<Edited, EditError> {
        let old = self.page.body(self.section, self.reach);
        let is_old = |text: &str| with_line_ending(text, "\n") == with_line_ending(old, "\n");
        let given = trimmed(text);
        let text = match self.section {
            _ if is_old(given) => given,
            SectionId::TOP => self.without_own_front_matter(given)?,
            _ => self.without_own_heading(given),
        };
        let dropped_heading = text.len() < given.len();
        let text = if is_old(text) { text } else { self.without_next_anchors(text) };
        let mut edited = if is_old(text) {
            self.unchanged()
        } else if old.is_empty() {
            self.fill(text)?
        } else {
            let lines = self.body_lines();
            let line_break =
                if text.is_empty() { "" } else { &self.text[lines.start + old.len()..lines.end] };
            self.write_body(lines, &[&with_line_ending(text, self.eol), line_break].concat())?
        };
        edited.dropped_heading = dropped_heading;
        Ok(edited)
    }

    pub(super) fn replace_text(&self, old: &str, new: &str) -> Result<Edited, EditError> {
        let lines = self.body_lines();
        let has_old = |span: &Range<usize>| {
            self.text[span.clone()].contains(&*with_line_ending(old, self.eol))
        };
        // The anchors above the heading are in no body, and could otherwise never be changed.
        let anchors = self.page.anchors_above(self.section);
        let is_in_anchors = has_old(&anchors) && !has_old(&lines);
        let lines = if is_in_anchors { anchors } else { lines };
        let text = self.with_text_replaced(lines.clone(), old, new)?;
        if old == new {
            Ok(self.unchanged())
        } else if is_in_anchors {
            self.write_anchors(lines, &text)
        } else {
            self.write_body(lines, &text)
        }
    }

    pub(super) fn write_anchors(
        &self,
        span: Range<usize>,
        lines: &str,
    ) -> Result<Edited, EditError> {
        let lines = if lines.trim().is_empty() { "" } else { lines };
        let spliced =
            self.splice_lines(span, &[lines], |spliced| match spliced.fresh_headings() {
                [] => Ok(()),
                [first, ..] => Err(EditError::LeavesSection(first.text.clone())),
            })?;
        Ok(spliced.edited(Some(self.section)))
    }

    /// In a read of the whole page, the next heading's anchors look like the end of this body.
    fn without_next_anchors<'t>(&self, text: &'t str) -> &'t str {
        let next = self.page.next(self.section, self.reach);
        let anchors = next.map_or("", |next| trimmed(&self.text[self.page.anchors_above(next)]));
        text.strip_suffix(anchors).map_or(text, trimmed)
    }

    /// Gives text to an empty body, after the blank line below the heading if there is one.
    pub(super) fn fill(&self, text: &str) -> Result<Edited, EditError> {
        let (start, end) =
            (self.page.heading(self.section).end, self.page.span(self.section, self.reach).end);
        let at = next_line(&self.text[..end], start);
        let mut lines = self.as_lines_at(at, &with_line_ending(text, self.eol));
        if at == end && end < self.text.len() && (at > start || self.section == SectionId::TOP) {
            lines.push_str(self.eol);
        }
        self.write_body(at..at, &lines)
    }

    /// `text` with the line break it needs: after it, or before it where the page ends in none.
    pub(super) fn as_lines_at(&self, at: usize, text: &str) -> String {
        match self.missing_break(at) {
            "" => [text, self.eol].concat(),
            missing if at == self.text.len() => [missing, text].concat(),
            missing => [missing, text, self.eol].concat(),
        }
    }

    /// The body with its last line break.
    pub(super) fn body_lines(&self) -> Range<usize> {
        let body = self.page.body_span(self.section, self.reach);
        let end = self.page.span(self.section, self.reach).end;
        if body.is_empty() { body } else { body.start..next_line(&self.text[..end], body.end) }
    }

    /// A read of the whole page includes its BOM and front matter, which are no part of the top.
    fn without_own_front_matter<'t>(&self, text: &'t str) -> Result<&'t str, EditError> {
        let (syntax, own) =
            (self.page.syntax(), &self.text[..self.page.heading(SectionId::TOP).start]);
        let (given, rest) = text.split_at(syntax.body_start(text));
        let lines = |block: &'_ str| {
            block.trim_start_matches('\u{feff}').lines().map(str::to_owned).collect::<Vec<_>>()
        };
        if lines(given) == lines(own) || lines(given).is_empty() {
            return Ok(trimmed(rest));
        }
        // Prose between two rules can hold a colon too, but rarely after a single word.
        let is_metadata = syntax.metadata(text).iter().any(|(key, _)| !key.contains(' '));
        if is_metadata { Err(EditError::DamagesFrontMatter) } else { Ok(text) }
    }

    fn without_own_heading<'t>(&self, text: &'t str) -> &'t str {
        let own = self.page.heading(self.section);
        let anchors = trimmed(&self.text[self.page.anchors_above(self.section)]);
        match self.page.syntax().dialect().headings(text, 0).first() {
            Some(first)
                if (first.start == 0
                    || !anchors.is_empty() && trimmed(&text[..first.start]) == anchors)
                    && !first.nested
                    && first.level <= own.level
                    && fold(&first.text) == fold(&own.text) =>
            {
                trimmed(&text[first.end..])
            }
            _ => text,
        }
    }

    pub(super) fn write_body(&self, span: Range<usize>, lines: &str) -> Result<Edited, EditError> {
        let spliced = self.splice_lines(span, &[lines], |spliced| self.check_body(spliced))?;
        Ok(spliced.edited(Some(self.section)))
    }

    fn check_body(&self, spliced: &Spliced) -> Result<(), EditError> {
        // An XWiki heading that ends in an unclosed macro would swallow its new body.
        let own = self.page.heading(self.section);
        if own.level > 0 && spliced.page.heading(self.section).title != own.title {
            return Err(EditError::DamagesHeading(own.text.clone()));
        }
        let staying: HashSet<String> = match self.reach {
            Reach::Body => {
                self.page.children(self.section).map(|child| fold(&child.text)).collect()
            }
            Reach::Subsections => HashSet::new(),
        };
        for heading in spliced.fresh_headings() {
            if heading.level <= own.level {
                return Err(EditError::LeavesSection(heading.text.clone()));
            } else if staying.contains(&fold(&heading.text)) {
                return Err(EditError::RepeatsSubsection(heading.text.clone()));
            }
        }
        Ok(())
    }
}
