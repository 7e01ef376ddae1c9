//! Keeps the text of a named `<ref>` that an edit removes, and that the page still cites.

use std::collections::BTreeSet;

use super::operation::{Edited, Operation};
use super::target::Target;
use crate::lines::trim_blank_lines;
use crate::{Meaning, Outline, Splice, splice};

impl Target<'_> {
    /// Every `<ref>` shows as a mark, so where the section's text has gone, another one of that name
    /// takes over. A section that is only replaced keeps its own, at its end unless it cites them.
    pub(super) fn with_citations(
        &self,
        operation: Operation<'_>,
        edited: Edited,
        [old, new]: [&Meaning; 2],
        labels: &BTreeSet<&str>,
    ) -> Option<Edited> {
        let text = edited.page.text();
        let within = match (operation, edited.section) {
            (Operation::Replace { .. }, Some(section)) if !self.is_leaving => {
                let end =
                    text.len() - (self.text.len() - self.page.span(self.section, self.reach).end);
                let end = edited.page.footer().map_or(end, |footer| footer.start.min(end));
                edited.page.heading(section).start..end
            }
            (Operation::Replace { .. } | Operation::Delete, _) => 0..text.len(),
            _ => return None,
        };
        let mut waiting = labels.clone();
        let mut splices = new.fill_citations(&within, &mut waiting, (old, self.text));
        if !waiting.is_empty() {
            let at = trim_blank_lines(text, within).end;
            let kept =
                old.sources(self.text, &waiting, self.eol).into_iter().map(|(_, source)| source);
            splices.push(Splice {
                span: at..at,
                text: self.eol.repeat(2) + &kept.collect::<String>(),
            });
        }
        splices.is_sorted_by(|a, b| a.span.end <= b.span.start).then_some(())?;
        let page = Outline::parse(splice(text, &splices), self.page.syntax());
        (page.sections.len() == edited.page.sections.len()).then_some(Edited { page, ..edited })
    }
}
