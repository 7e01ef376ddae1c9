//! A page cut into sections.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use serde::Serialize;
use unicode_normalization::UnicodeNormalization;

use crate::dialect::Footer;
use crate::lines::{one_line, trim_blank_lines};
use crate::{Heading, Syntax};

/// The anchor of the text before the first heading.
pub const TOP: &str = "(top)";
/// The anchor of the lines between the fences of the front matter.
pub const FRONT_MATTER: &str = "(front matter)";
const WAYS_TO_NAME: usize = 6;
const UNTITLED: &str = "(untitled)";

/// A section of the outline that it came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SectionId(pub(crate) usize);

impl SectionId {
    pub const TOP: Self = Self(0);
    /// It can be found by its anchor, but is none of the outline's ids or entries.
    pub const FRONT_MATTER: Self = Self(usize::MAX);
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
    /// Where each section starts: at its heading, or at the anchors just above that.
    starts: Vec<usize>,
    pub(crate) nested: Vec<Heading>,
    /// An empty heading where the front matter's lines start, and the offset where they end.
    front_matter: Option<(Heading, usize)>,
    conflicts: Vec<Range<usize>>,
}

impl<'a> Outline<'a> {
    pub fn parse(text: impl Into<Cow<'a, str>>, syntax: Syntax) -> Self {
        let text = text.into();
        let at = syntax.body_start(&text);
        let headings = syntax.dialect().headings(&text, at);
        Self::with_headings(text, syntax, at, headings)
    }

    /// For a page that has been parsed already. Its text starts at `at`, after any front matter.
    pub fn with_headings(
        text: Cow<'a, str>,
        syntax: Syntax,
        at: usize,
        mut sections: Vec<Heading>,
    ) -> Self {
        // The `=======` of an unfinished merge reads as a heading, and its two sides may repeat one.
        let conflicts = conflicts(&text, syntax);
        for heading in &mut sections {
            heading.nested |=
                conflicts.iter().any(|span| span.start < heading.end && heading.start < span.end);
        }
        let nested = sections.extract_if(.., |heading| heading.nested).collect();
        if let Some(untitled) = sections.iter_mut().find(|heading| heading.anchor.is_empty()) {
            untitled.anchor = UNTITLED.to_owned();
        }
        sections.insert(0, Heading::empty(TOP, at));
        let below_top = sections
            .windows(2)
            .map(|pair| syntax.dialect().section_start(&text, &pair[0], &pair[1]));
        let starts = std::iter::once(at).chain(below_top).collect();
        let lines = syntax.dialect().front_matter(&text);
        let front_matter =
            lines.map(|lines| (Heading::empty(FRONT_MATTER, lines.start), lines.end));
        Self { text, syntax, sections, starts, nested, front_matter, conflicts }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn into_text(self) -> String {
        self.text.into_owned()
    }

    pub fn syntax(&self) -> Syntax {
        self.syntax
    }

    /// What an unfinished merge has left, each from its `<<<<<<<` to its `>>>>>>>`. No section starts
    /// within one.
    pub fn conflicts(&self) -> &[Range<usize>] {
        &self.conflicts
    }

    pub fn ids(&self) -> impl Iterator<Item = SectionId> + use<> {
        (0..self.sections.len()).map(SectionId)
    }

    pub fn heading(&self, section: SectionId) -> &Heading {
        match &self.front_matter {
            Some((heading, _)) if section == SectionId::FRONT_MATTER => heading,
            _ => &self.sections[section.0],
        }
    }

    pub fn anchor(&self, section: SectionId) -> &str {
        &self.heading(section).anchor
    }

    /// The line of the section's heading, from 1.
    pub fn line(&self, section: SectionId) -> usize {
        crate::lines::line_number(&self.text, self.heading(section).open.start)
    }

    /// The headings in order. The top is listed only where it has text or is all there is.
    pub fn entries(&self) -> impl Iterator<Item = OutlineEntry<'_>> {
        let mut counts: HashMap<String, usize> = HashMap::new();
        for heading in &self.sections[1..] {
            *counts.entry(fold(&heading.text)).or_default() += 1;
        }
        let hide_top = self.sections.get(1).is_some_and(|first| {
            trim_blank_lines(&self.text, self.starts[0]..first.start).is_empty()
        });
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

    pub fn with_anchor(&self, anchor: &str) -> Option<SectionId> {
        let front_matter = self.front_matter.iter().map(|_| SectionId::FRONT_MATTER);
        self.ids().chain(front_matter).find(|&section| self.anchor(section) == anchor)
    }

    /// The section with this anchor, or else the only one with this heading in any letter case.
    pub fn find(&self, name: &str) -> Result<SectionId, FindError> {
        if let Some(section) = self.with_anchor(name) {
            return Ok(section);
        }
        let names_front_matter = fold(name).replace(['-', '_', ' '], "") == "(frontmatter)";
        if names_front_matter && self.front_matter.is_some() {
            return Ok(SectionId::FRONT_MATTER);
        }
        // People also copy a heading with its markers, or an anchor with its `#`.
        let unmarked = name.trim().trim_matches('=').trim_start_matches('#');
        for wanted in [fold(name), fold(unmarked)].iter().filter(|wanted| !wanted.is_empty()) {
            let named_by = |way: usize| -> Vec<SectionId> {
                self.ids().filter(|&section| fold(self.names(section)[way]) == *wanted).collect()
            };
            let matches = (0..WAYS_TO_NAME).map(named_by).find(|found| !found.is_empty());
            let matches = matches.unwrap_or_default();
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

    /// What a caller may call a section, best first. A name that it lacks is empty.
    fn names(&self, section: SectionId) -> [&str; WAYS_TO_NAME] {
        let Heading { text, anchor, title, .. } = self.heading(section);
        let (dialect, source) = (self.syntax.dialect(), &self.text[title.clone()]);
        let (source_alone, id) = dialect.explicit_id(source).unwrap_or_default();
        let (text_alone, _) = dialect.explicit_id(text).unwrap_or_default();
        [text, anchor, source, id, text_alone, source_alone]
    }

    /// The section whose heading or own body holds the byte at `offset`.
    pub fn section_at(&self, offset: usize) -> SectionId {
        if self.front_matter.as_ref().is_some_and(|(_, end)| offset < *end) {
            return SectionId::FRONT_MATTER;
        }
        SectionId(self.starts.partition_point(|start| *start <= offset).saturating_sub(1))
    }

    /// The section's text as a caller reads it: no heading, and no blank lines at its ends.
    pub fn body(&self, section: SectionId, reach: Reach) -> &str {
        &self.text[self.body_span(section, reach)]
    }

    pub fn body_span(&self, section: SectionId, reach: Reach) -> Range<usize> {
        trim_blank_lines(&self.text, self.heading(section).end..self.end(section, reach))
    }

    /// All of a section: the anchors just above its heading, heading, body and blank lines.
    pub fn span(&self, section: SectionId, reach: Reach) -> Range<usize> {
        let start = self.starts.get(section.0).copied();
        start.unwrap_or(self.heading(section).start)..self.end(section, reach)
    }

    pub(crate) fn footer(&self) -> Option<Footer> {
        self.syntax.dialect().footer(&self.text, self.sections.last()?.end)
    }

    /// A section with its subsections, and without the page's footer.
    pub(crate) fn movable_span(&self, section: SectionId) -> Range<usize> {
        let span = self.span(section, Reach::Subsections);
        span.start..self.footer().map_or(span.end, |footer| footer.start.min(span.end))
    }

    /// The lines of anchors just above a section's heading, with any blank lines below them.
    pub(crate) fn anchors_above(&self, section: SectionId) -> Range<usize> {
        self.span(section, Reach::Body).start..self.heading(section).start
    }

    /// The section that follows `section` and as much as it reaches.
    pub(crate) fn next(&self, section: SectionId, reach: Reach) -> Option<SectionId> {
        let inside = if reach == Reach::Body { 0 } else { self.descendants(section).len() };
        Some(SectionId(section.0.checked_add(1 + inside)?))
            .filter(|next| next.0 < self.sections.len())
    }

    fn end(&self, section: SectionId, reach: Reach) -> usize {
        if let (SectionId::FRONT_MATTER, Some((_, end))) = (section, &self.front_matter) {
            return *end;
        }
        self.next(section, reach).map_or(self.text.len(), |next| self.starts[next.0])
    }

    pub(crate) fn descendants(&self, section: SectionId) -> &[Heading] {
        let level = self.heading(section).level;
        let later = self.sections.get(section.0.saturating_add(1)..).unwrap_or_default();
        &later[..later.iter().take_while(|heading| heading.level > level).count()]
    }

    pub(crate) fn children(&self, section: SectionId) -> impl Iterator<Item = &Heading> {
        let mut highest = u8::MAX;
        self.descendants(section).iter().filter(move |heading| {
            highest = highest.min(heading.level);
            heading.level == highest
        })
    }

    pub fn parent(&self, section: SectionId) -> Option<SectionId> {
        let level = self.heading(section).level;
        let earlier = self.sections.get(..section.0)?;
        earlier.iter().rposition(|heading| heading.level < level).map(SectionId)
    }
}

fn conflicts(text: &str, syntax: Syntax) -> Vec<Range<usize>> {
    let has_marker = memchr::memmem::find(text.as_bytes(), b"\n>>>>>>> ").is_some();
    let mut next = has_marker.then(|| syntax.survey(text).conflict).flatten();
    let spans = std::iter::from_fn(|| {
        let start = next?;
        let end = crate::lines::next_line(text, start + text[start..].find("\n>>>>>>> ")? + 1);
        next = memchr::memmem::find(&text.as_bytes()[end - 1..], b"\n<<<<<<< ").map(|at| end + at);
        Some(start..end)
    });
    spans.collect()
}

/// A heading's text without regard to letter case, spacing or Unicode form.
pub(crate) fn fold(text: &str) -> String {
    let line = one_line(text, usize::MAX).to_lowercase();
    if line.is_ascii() { line } else { line.nfc().collect() }
}
