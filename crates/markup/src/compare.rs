//! Recognising a section in another state of its page.

use std::collections::HashMap;
use std::ops::Range;

use crate::lines::trim_blank_lines;
use crate::{Heading, Outline, Reach, SectionId};

/// Telling headings with the same text apart costs a walk through the page for each of them, so
/// only this many are compared.
const MOST_NAMESAKES: usize = 1_000;

impl Outline<'_> {
    /// What tells this section from every other that the page has or could come to have: its
    /// heading and its parents', each with its position and count among equal headings.
    pub fn identity(&self, section: SectionId) -> String {
        if section == SectionId::FRONT_MATTER {
            return self.anchor(section).to_owned();
        }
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
        if section == SectionId::FRONT_MATTER {
            return other.find(self.anchor(section)).ok();
        }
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
            before.get(anchor).map(|span| &old.text()[span.clone()])
                != after.get(anchor).map(|span| &self.text()[span.clone()])
        };
        let gone = old.sections.iter().filter(|heading| !after.contains_key(&heading.anchor));
        let changed = self.sections.iter().filter(|heading| differs(&heading.anchor));
        changed.chain(gone).map(|heading| heading.anchor.clone()).collect()
    }
}
