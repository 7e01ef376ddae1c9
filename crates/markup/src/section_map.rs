//! Where a page's sections lie. It is small enough to be kept, which saves parsing the page again.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Outline, Reach, SectionId};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SectionMap {
    /// All anchors, one after the other.
    anchors: Box<str>,
    /// The top first.
    sections: Box<[Place]>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Place {
    start: usize,
    body: Range<usize>,
    anchor_end: usize,
}

impl SectionMap {
    pub fn of(outline: &Outline<'_>) -> Self {
        let length = outline.ids().map(|section| outline.anchor(section).len()).sum();
        let mut anchors = String::with_capacity(length);
        let place = |section| {
            anchors.push_str(outline.anchor(section));
            Place {
                start: outline.span(section, Reach::Body).start,
                body: outline.body_span(section, Reach::Body),
                anchor_end: anchors.len(),
            }
        };
        let sections = outline.ids().map(place).collect();
        Self { anchors: anchors.into(), sections }
    }

    /// Whether `text` can be cut at all its offsets.
    pub fn fits(&self, text: &str) -> bool {
        let fits = |place: &Place| {
            text.is_char_boundary(place.start) && text.get(place.body.clone()).is_some()
        };
        self.sections.iter().all(fits)
    }

    /// Where the page's text starts, after any front matter.
    pub fn body_start(&self) -> usize {
        self.sections[0].start
    }

    pub fn ids(&self) -> impl Iterator<Item = SectionId> + use<> {
        (0..self.sections.len()).map(SectionId)
    }

    /// The section whose heading or own body holds the byte at `offset`.
    pub fn section_at(&self, offset: usize) -> SectionId {
        SectionId(self.sections.partition_point(|place| place.start <= offset).saturating_sub(1))
    }

    /// Without subsections, and without the blank lines at its ends.
    pub fn body(&self, section: SectionId) -> Range<usize> {
        self.sections[section.0].body.clone()
    }

    pub fn anchor(&self, section: SectionId) -> &str {
        let start = section.0.checked_sub(1).map_or(0, |before| self.sections[before].anchor_end);
        &self.anchors[start..self.sections[section.0].anchor_end]
    }
}
