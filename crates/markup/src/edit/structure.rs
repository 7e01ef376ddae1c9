//! The operations on whole sections: insert, move and delete.

use std::collections::HashSet;

use super::error::EditError;
use super::operation::{Edited, Side};
use super::target::Target;
use super::verify::{Spliced, expect_headings};
use crate::lines::{trim_blank_lines, trimmed, with_line_ending};
use crate::outline::fold;
use crate::{Heading, Reach, SectionId, TOP};

impl Target<'_> {
    pub(super) fn insert(&self, side: Side, text: &str) -> Result<Edited, EditError> {
        let spliced = self.insert_at(self.offset_beside(side, self.section)?, text)?;
        if self.section != SectionId::TOP {
            check_adoption(spliced.fresh_headings(), spliced.page.sections.get(spliced.fresh.end))?;
        }
        let shift = if side == Side::Before { spliced.fresh.len() } else { 0 };
        Ok(spliced.edited(Some(SectionId(self.section.0 + shift))))
    }

    /// Puts new sections at the start of a line.
    pub(super) fn insert_at(&self, at: usize, text: &str) -> Result<Spliced, EditError> {
        let text = with_line_ending(trimmed(text), self.eol);
        let level = self.page.heading(self.section).level;
        let text = self.page.syntax().dialect().beside(&text, self.text, level);
        let own = self.page.syntax().dialect().headings(&text, 0);
        let own: Vec<&Heading> = own.iter().filter(|heading| !heading.nested).collect();
        let (syntax, top) = (self.page.syntax(), Heading::empty(TOP, 0));
        if own.first().is_none_or(|first| syntax.dialect().section_start(&text, &top, first) > 0) {
            return Err(EditError::NoLeadingHeading);
        }
        let blank_line = self.eol.repeat(2);
        // A page without headings does not show whether it spaces them, so the new text decides.
        let has_headings = self.page.sections.len() > 1;
        let is_spaced =
            self.text.contains(&blank_line) || !has_headings && text.contains(&blank_line);
        let gap = if is_spaced { self.eol } else { "" };
        let has_gap = at == self.page.sections[0].start || self.text[..at].ends_with(&blank_line);
        let before = if has_gap { "" } else { gap };
        let after = if at < self.text.len() { gap } else { "" };
        let lines = [self.missing_break(at), before, &text, self.eol, after].concat();
        let spliced = self.splice_lines(at..at, &[&lines], |spliced| {
            match spliced.fresh_headings().first() {
                Some(_) if spliced.fresh.len() == own.len() => Ok(()),
                _ => Err(EditError::DamagesHeading(own[0].text.clone())),
            }
        })?;
        check_siblings(&spliced).map(|()| spliced)
    }

    pub(super) fn move_beside(&self, side: Side, target: SectionId) -> Result<Edited, EditError> {
        self.require_heading()?;
        let moved = self.section.0..self.section.0 + 1 + self.page.descendants(self.section).len();
        if moved.contains(&target.0) {
            return Err(EditError::TargetInside);
        }
        let (block, to) =
            (self.page.span(self.section, Reach::Subsections), self.offset_beside(side, target)?);
        if to == block.start || to == block.end {
            return Ok(self.unchanged());
        }
        let sections = &self.page.sections;
        let position = |at: usize| 1 + sections[1..].partition_point(|heading| heading.start < at);
        check_adoption(&sections[moved.clone()], sections.get(position(to)))?;

        // A move swaps two neighbouring runs of sections: start..middle and middle..end.
        let upward = to < block.start;
        let (start, middle, end) =
            if upward { (to, block.start, block.end) } else { (block.start, block.end, to) };
        let (mut first, mut second) =
            (self.text[middle..end].to_owned(), self.text[start..middle].to_owned());
        if end == self.text.len() {
            // The page keeps its ending, and the run that was last takes the gap it now needs.
            let tail = |run: &mut String| run.split_off(trim_blank_lines(run, 0..run.len()).end);
            let (page_ending, gap) = (tail(&mut first), tail(&mut second));
            first.push_str(&gap);
            second.push_str(&page_ending);
        }
        let (a, b, c) = (position(start), position(middle), position(end));
        let spliced = self.splice_lines(start..end, &[&first, &second], |spliced| {
            let wanted = sections[b..c].iter().chain(&sections[a..b]);
            expect_headings(
                spliced.fresh_headings(),
                wanted.map(|heading| (heading.level, heading.text.as_str())),
            )
        })?;
        Ok(spliced.edited(Some(SectionId(if upward { a } else { c - moved.len() }))))
    }

    pub(super) fn delete(&self) -> Result<Edited, EditError> {
        self.require_heading()?;
        let children: Vec<&str> =
            self.page.children(self.section).take(20).map(|child| child.anchor.as_str()).collect();
        if self.reach == Reach::Body && !children.is_empty() {
            return Err(EditError::HasSubsections(children.join(", ")));
        }
        let span = self.page.span(self.section, self.reach);
        Ok(self.splice_lines(span, &[], |_| Ok(()))?.edited(None))
    }

    /// The offset beside a section and its subsections. After the top is before the first heading.
    pub(super) fn offset_beside(&self, side: Side, section: SectionId) -> Result<usize, EditError> {
        match (side, section) {
            (Side::Before, SectionId::TOP) => Err(EditError::TopHasNoHeading),
            (Side::After, SectionId::TOP) => Ok(self.page.span(section, Reach::Body).end),
            (Side::Before, _) => Ok(self.page.span(section, Reach::Body).start),
            (Side::After, _) => Ok(self.page.span(section, Reach::Subsections).end),
        }
    }
}

/// Refuses a heading that a sibling already has. That also stops a replayed insert from adding its text twice.
fn check_siblings(spliced: &Spliced) -> Result<(), EditError> {
    let (page, fresh) = (&spliced.page, spliced.fresh_headings());
    let is_fresh =
        |heading: &Heading| fresh.binary_search_by_key(&heading.start, |fresh| fresh.start).is_ok();
    let first = SectionId(spliced.fresh.start);
    for parent in std::iter::successors(page.parent(first), |&child| page.parent(child)) {
        let (new, old): (Vec<_>, Vec<_>) = page.children(parent).partition(|child| is_fresh(child));
        let old: HashSet<String> = old.iter().map(|child| fold(&child.text)).collect();
        if let Some(twin) = new.iter().find(|child| old.contains(&fold(&child.text))) {
            return Err(EditError::SiblingExists(twin.text.clone()));
        }
    }
    Ok(())
}

/// Sections put above a deeper heading would take it from its parent.
pub(super) fn check_adoption(placed: &[Heading], next: Option<&Heading>) -> Result<(), EditError> {
    match next {
        Some(next) if placed.iter().any(|heading| heading.level < next.level) => {
            Err(EditError::Adopts(next.text.clone()))
        }
        _ => Ok(()),
    }
}
