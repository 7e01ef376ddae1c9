//! Recognising a section in another state of its page.

use std::collections::{BTreeMap, HashMap, HashSet};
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

    /// How many times more or fewer each line stands under each heading than in `old`. A heading's
    /// own line counts as standing under its parent. Blank lines do not count.
    pub fn lines_changed_since(&self, old: &Outline<'_>) -> BTreeMap<(String, String), isize> {
        // The lines under a heading that was only renamed have not moved.
        let known: HashSet<&str> = old.sections.iter().map(|heading| &*heading.text).collect();
        let name_of = |outline: &Outline<'_>, section: SectionId| {
            let own = &outline.heading(section).text;
            let is_renamed = !known.contains(&**own) && old.sections.len() == self.sections.len();
            old.sections.get(section.0).filter(|_| is_renamed).map_or(own, |was| &was.text).clone()
        };
        let mut counts = BTreeMap::new();
        for (outline, sign) in [(old, -1), (self, 1)] {
            let mut start = 0;
            for line in outline.text().split_inclusive('\n') {
                let section = outline.section_at(start);
                let is_heading = start < outline.heading(section).end;
                let under =
                    if is_heading { outline.parent(section).unwrap_or(section) } else { section };
                if !line.trim().is_empty() {
                    let key =
                        (name_of(outline, under), line.trim_end_matches(['\r', '\n']).to_owned());
                    *counts.entry(key).or_default() += sign;
                }
                start += line.len();
            }
        }
        counts.retain(|_, count| *count != 0);
        counts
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
