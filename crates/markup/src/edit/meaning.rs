//! Keeps an edit from changing what the other sections mean.

use std::collections::BTreeSet;
use std::ops::Range;

use super::error::EditError;
use super::operation::{Edited, Operation};
use super::target::Target;
use crate::lines::{line_start, trimmed};
use crate::{Meaning, Reach};

impl Target<'_> {
    /// Refuses `edited`, accepts it, or makes it again with the definitions that must stay.
    pub(super) fn keep_meaning(
        &self,
        operation: Operation<'_>,
        mut edited: Edited,
    ) -> Result<Edited, EditError> {
        if edited.page.text() == self.text {
            return Ok(edited);
        }
        let syntax = self.page.syntax();
        let old = syntax.dialect().meaning(self.text);
        let mut new = syntax.dialect().meaning(edited.page.text());
        self.check_pairs(operation, &old, &new)?;
        // These operations only rearrange the text that they replace, so all its links still count.
        let rearranges = matches!(operation, Operation::Move { .. } | Operation::SetLevel { .. });
        let removed = if rearranges { 0..0 } else { edited.replaced.clone() };
        let needed = needed_labels(&old, &removed);
        let lost: Vec<&str> =
            needed.iter().copied().filter(|label| !new.definitions.contains_key(*label)).collect();
        if let Some(first) = lost.first() {
            let refusal = || EditError::RemovesDefinition((*first).to_owned());
            edited = self.with_definitions(operation, &edited, &old, &lost).ok_or_else(refusal)?;
            edited.kept_definitions = lost.iter().map(|label| (*label).to_owned()).collect();
            new = syntax.dialect().meaning(edited.page.text());
        }
        for label in needed {
            let was = &old.definitions[label];
            // `replace_text` names the very words that it changes, so it may change a definition.
            let is_meant = matches!(operation, Operation::ReplaceText { .. })
                && removed.contains(&was.span.start);
            match new.definitions.get(label) {
                None => return Err(EditError::RemovesDefinition(label.to_owned())),
                Some(now) if now.value == was.value => {}
                Some(_) if is_meant => edited.changed_definitions.push(label.to_owned()),
                Some(_) => return Err(EditError::ShadowsDefinition(label.to_owned())),
            }
        }
        self.check_new_definitions(operation, &old, &removed)?;
        Ok(edited)
    }

    fn check_pairs(
        &self,
        operation: Operation<'_>,
        old: &Meaning,
        new: &Meaning,
    ) -> Result<(), EditError> {
        let before = old.unpaired(0..usize::MAX);
        let mut after = new.unpaired(0..usize::MAX);
        after.retain(|name, count| *count > before.get(name).copied().unwrap_or_default());
        let mut parted: BTreeSet<&str> = after.into_keys().collect();
        if matches!(operation, Operation::Move { .. }) {
            // The page could stay balanced, and yet other sections come to lie inside the pair.
            let moved = old.unpaired(self.page.span(self.section, Reach::Subsections));
            parted.extend(moved.into_iter().filter(|(_, count)| *count > 0).map(|(name, _)| name));
        }
        match parted.into_iter().find(|name| old.pairs_up(name) || new.pairs_up(name)) {
            Some(name) => Err(EditError::Unbalanced(name.to_owned())),
            None => Ok(()),
        }
    }

    /// Of two definitions with one label only the first counts, so one of them would mislead.
    fn check_new_definitions(
        &self,
        operation: Operation<'_>,
        old: &Meaning,
        removed: &Range<usize>,
    ) -> Result<(), EditError> {
        let (Operation::Replace { text }
        | Operation::ReplaceText { new: text, .. }
        | Operation::Append { text }
        | Operation::Insert { text, .. }) = operation
        else {
            return Ok(());
        };
        let syntax = self.page.syntax();
        let brought = syntax.dialect().meaning(text).definitions;
        let clashes = brought.iter().filter(|(label, new)| {
            let elsewhere =
                old.definitions.get(*label).filter(|was| !removed.contains(&was.span.start));
            let was_there = || self.text[removed.clone()].contains(&text[new.span.clone()]);
            elsewhere.is_some_and(|was| was.value != new.value) && !was_there()
        });
        let first = clashes.map(|(label, _)| label).min();
        first.map_or(Ok(()), |label| Err(EditError::ShadowsDefinition(label.clone())))
    }

    /// Repeats the edit, with the definitions of `labels` put back at its end.
    fn with_definitions(
        &self,
        operation: Operation<'_>,
        edited: &Edited,
        old: &Meaning,
        labels: &[&str],
    ) -> Option<Edited> {
        let mut spans: Vec<_> =
            labels.iter().map(|label| old.definitions[*label].span.clone()).collect();
        spans.sort_by_key(|span| span.start);
        spans.dedup_by(|later, earlier| later.start < earlier.end);
        let mut kept = String::new();
        for span in spans {
            let source = self.text[span].trim();
            // A line right below a footnote would be taken for more of its text.
            let gap = if source.starts_with("[^") { self.eol } else { "" };
            kept.extend([source, self.eol, gap]);
        }
        let (kept, eol) = (trimmed(&kept), self.eol);
        match operation {
            Operation::Replace { text } => {
                self.replace(&[trimmed(text), eol, eol, kept].concat()).ok()
            }
            Operation::Delete => {
                let span = edited.replaced.clone();
                let above = self.text[..span.start].strip_suffix(eol).unwrap_or_default();
                let follows_text = !above[line_start(above, above.len())..].trim().is_empty();
                let before = if follows_text { eol } else { "" };
                let after = if span.end < self.text.len() { eol } else { "" };
                let lines = [before, kept, eol, after].concat();
                Some(self.splice_lines(span, &[&lines], |_| Ok(())).ok()?.edited(None))
            }
            _ => None,
        }
    }
}

/// The labels that are used outside `removed`, or in a footnote that is.
fn needed_labels<'m>(meaning: &'m Meaning, removed: &Range<usize>) -> BTreeSet<&'m str> {
    let used_within = |span: &Range<usize>| {
        let position = |at: usize| meaning.uses.partition_point(|(_, used)| *used < at);
        meaning.uses[position(span.start)..position(span.end)].iter().map(|(label, _)| &**label)
    };
    let mut waiting: Vec<&str> =
        used_within(&(0..removed.start)).chain(used_within(&(removed.end..usize::MAX))).collect();
    let mut needed = BTreeSet::new();
    while let Some(label) = waiting.pop() {
        if let Some(definition) = meaning.definitions.get(label)
            && needed.insert(label)
        {
            waiting.extend(used_within(&definition.span));
        }
    }
    needed
}
