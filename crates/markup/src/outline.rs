//! A page cut into sections.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::lines::{one_line, trim_blank_lines};
use crate::{Heading, Syntax};

/// The anchor of the text before the first heading.
pub const TOP: &str = "(top)";
/// Telling headings with the same text apart costs a walk through the page for each of them, so
/// only this many are compared.
const MOST_NAMESAKES: usize = 1_000;
const UNTITLED: &str = "(untitled)";

/// A section of the outline that it came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SectionId(pub(crate) usize);

impl SectionId {
    pub const TOP: Self = Self(0);
}

/// How far a section's body runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// To the next heading.
    Body,
    /// To the next heading of the same or a higher rank.
    Subsections,
}

impl Reach {
    pub fn of(include_subsections: bool) -> Self {
        if include_subsections { Self::Subsections } else { Self::Body }
    }
}

/// A line of the outline that callers see.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct OutlineEntry<'a> {
    pub anchor: &'a str,
    pub heading: &'a str,
    pub level: u8,
    pub line: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub duplicate: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum FindError {
    Missing,
    /// The anchors of the headings that match.
    Ambiguous(Vec<String>),
}

#[derive(Debug)]
pub struct Outline<'a> {
    text: Cow<'a, str>,
    syntax: Syntax,
    /// The top first, as an empty heading of level 0.
    pub(crate) sections: Vec<Heading>,
    pub(crate) nested: Vec<Heading>,
}

impl<'a> Outline<'a> {
    pub fn parse(text: impl Into<Cow<'a, str>>, syntax: Syntax) -> Self {
        let text = text.into();
        let at = syntax.body_start(&text);
        let mut sections = syntax.dialect().headings(&text, at);
        let nested = sections.extract_if(.., |heading| heading.nested).collect();
        if let Some(untitled) = sections.iter_mut().find(|heading| heading.anchor.is_empty()) {
            untitled.anchor = UNTITLED.to_owned();
        }
        let top = Heading {
            level: 0,
            text: String::new(),
            anchor: TOP.to_owned(),
            nested: false,
            start: at,
            open: at..at,
            title: at..at,
            close: at..at,
            end: at,
        };
        sections.insert(0, top);
        Self { text, syntax, sections, nested }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn syntax(&self) -> Syntax {
        self.syntax
    }

    pub fn ids(&self) -> impl Iterator<Item = SectionId> + use<> {
        (0..self.sections.len()).map(SectionId)
    }

    pub fn heading(&self, section: SectionId) -> &Heading {
        &self.sections[section.0]
    }

    pub fn anchor(&self, section: SectionId) -> &str {
        &self.heading(section).anchor
    }

    /// The headings in order. The top is listed only where it has text or is all there is.
    pub fn entries(&self) -> impl Iterator<Item = OutlineEntry<'_>> {
        let mut counts: HashMap<String, usize> = HashMap::new();
        for heading in &self.sections[1..] {
            *counts.entry(fold(&heading.text)).or_default() += 1;
        }
        let hide_top = self.sections.len() > 1 && self.body(SectionId::TOP, Reach::Body).is_empty();
        let (mut line, mut counted) = (1, 0);
        self.sections.iter().skip(usize::from(hide_top)).map(move |heading| {
            line += crate::lines::total_lines(&self.text[counted..heading.open.start]) - 1;
            counted = heading.open.start;
            let duplicate = heading.level > 0 && counts.get(&fold(&heading.text)) > Some(&1);
            OutlineEntry {
                anchor: &heading.anchor,
                heading: heading.text.trim(),
                level: heading.level,
                line,
                duplicate,
            }
        })
    }

    /// The section with this anchor, or else the only one with this heading in any letter case.
    pub fn find(&self, name: &str) -> Result<SectionId, FindError> {
        if let Some(section) = self.ids().find(|&section| self.anchor(section) == name) {
            return Ok(section);
        }
        // People also copy a heading with its markers, or an anchor with its `#`.
        let unmarked = name.trim().trim_matches('=').trim_start_matches('#');
        for wanted in [fold(name), fold(unmarked)].iter().filter(|wanted| !wanted.is_empty()) {
            let by = |part: &dyn Fn(&Heading) -> &str| -> Vec<SectionId> {
                self.ids().filter(|&section| fold(part(self.heading(section))) == *wanted).collect()
            };
            let mut matches = by(&|heading| &heading.text);
            if matches.is_empty() {
                matches = by(&|heading| &heading.anchor);
            }
            if matches.is_empty() {
                matches = self
                    .ids()
                    .filter(|&id| fold(&self.text[self.heading(id).title.clone()]) == *wanted)
                    .collect();
            }
            match matches[..] {
                [] => {}
                [section] => return Ok(section),
                _ => {
                    let anchors = matches.iter().map(|&section| self.anchor(section).to_owned());
                    return Err(FindError::Ambiguous(anchors.collect()));
                }
            }
        }
        Err(FindError::Missing)
    }

    /// The section whose heading or own body holds the byte at `offset`.
    pub fn section_at(&self, offset: usize) -> SectionId {
        SectionId(
            self.sections.partition_point(|heading| heading.start <= offset).saturating_sub(1),
        )
    }

    /// The section's text as a caller reads it: no heading, and no blank lines at its ends.
    pub fn body(&self, section: SectionId, reach: Reach) -> &str {
        &self.text[self.body_span(section, reach)]
    }

    pub fn body_span(&self, section: SectionId, reach: Reach) -> Range<usize> {
        trim_blank_lines(&self.text, self.heading(section).end..self.end(section, reach))
    }

    /// All of a section: heading, body and blank lines.
    pub fn span(&self, section: SectionId, reach: Reach) -> Range<usize> {
        self.heading(section).start..self.end(section, reach)
    }

    fn end(&self, section: SectionId, reach: Reach) -> usize {
        let inside = if reach == Reach::Body { 0 } else { self.descendants(section).len() };
        self.sections.get(section.0 + 1 + inside).map_or(self.text.len(), |next| next.start)
    }

    pub(crate) fn descendants(&self, section: SectionId) -> &[Heading] {
        let (level, later) = (self.heading(section).level, &self.sections[section.0 + 1..]);
        &later[..later.iter().take_while(|heading| heading.level > level).count()]
    }

    pub(crate) fn children(&self, section: SectionId) -> impl Iterator<Item = &Heading> {
        let mut highest = u8::MAX;
        self.descendants(section).iter().filter(move |heading| {
            highest = highest.min(heading.level);
            heading.level == highest
        })
    }

    pub(crate) fn parent(&self, section: SectionId) -> Option<SectionId> {
        let level = self.heading(section).level;
        self.sections[..section.0].iter().rposition(|heading| heading.level < level).map(SectionId)
    }

    /// What tells this section from every other that the page has or could come to have: its
    /// heading and its parents', each with its position and count among equal headings.
    pub fn identity(&self, section: SectionId) -> String {
        let lineage = std::iter::successors(Some(section), |&child| self.parent(child));
        let parts = lineage.map(|id| {
            let Heading { level, text, .. } = self.heading(id);
            let namesakes =
                |among: &[Heading]| among.iter().filter(|other| other.text == *text).count();
            let (position, count) = (namesakes(&self.sections[..id.0]), namesakes(&self.sections));
            format!("{level} {position}/{count} {text:?}\n")
        });
        parts.collect()
    }

    /// The section of `other`, another state of this page, that is this one. Anchors cannot tell,
    /// since they shift when a heading with the same text comes or goes.
    pub fn counterpart(&self, section: SectionId, other: &Outline<'_>) -> Option<SectionId> {
        let text = &self.heading(section).text;
        let lineage = |outline: &Outline<'_>, id: SectionId| -> Vec<String> {
            let ids = std::iter::successors(Some(id), |&child| outline.parent(child));
            ids.map(|id| outline.heading(id).text.clone()).collect()
        };
        let namesakes = |outline: &Outline<'_>| -> Vec<SectionId> {
            let is_namesake = |id: &SectionId| {
                (*id == SectionId::TOP) == (section == SectionId::TOP)
                    && outline.heading(*id).text == *text
            };
            outline.ids().filter(is_namesake).take(MOST_NAMESAKES).collect()
        };
        let (mut ours, mut theirs) = (namesakes(self), namesakes(other));
        if ours.len() > 1 || theirs.len() > 1 {
            let own = lineage(self, section);
            ours.retain(|&id| lineage(self, id) == own);
            theirs.retain(|&id| lineage(other, id) == own);
        }
        let position = ours.iter().position(|&id| id == section)?;
        (ours.len() == theirs.len()).then(|| theirs[position])
    }

    /// The anchors of the sections that are new, gone or different since `old`.
    pub fn changed_since(&self, old: &Outline<'_>) -> Vec<String> {
        let texts = |outline: &'_ Outline<'_>| -> HashMap<String, Range<usize>> {
            let span = |id| trim_blank_lines(outline.text(), outline.span(id, Reach::Body));
            outline.ids().map(|id| (outline.anchor(id).to_owned(), span(id))).collect()
        };
        let (before, after) = (texts(old), texts(self));
        let differs = |anchor: &str| {
            before.get(anchor).map(|span| &old.text[span.clone()])
                != after.get(anchor).map(|span| &self.text[span.clone()])
        };
        let gone = old.sections.iter().filter(|heading| !after.contains_key(&heading.anchor));
        let changed = self.sections.iter().filter(|heading| differs(&heading.anchor));
        changed.chain(gone).map(|heading| heading.anchor.clone()).collect()
    }
}

/// A heading's text without regard to letter case, spacing or Unicode form.
pub(crate) fn fold(text: &str) -> String {
    let line = one_line(text, usize::MAX).to_lowercase();
    if line.is_ascii() { line } else { line.nfc().collect() }
}
