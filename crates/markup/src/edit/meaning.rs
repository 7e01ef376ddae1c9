//! Keeps an edit from changing what the other sections mean.

use std::collections::{BTreeSet, HashMap};
use std::mem::discriminant;
use std::ops::Range;

use super::error::EditError;
use super::operation::{Edited, Operation};
use super::target::Target;
use crate::lines::{line_start, trimmed};
use crate::meaning::{Flaw, Kind, as_lines};
use crate::{Definition, Marker, Meaning};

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
        check_flaws(&old, &new)?;
        self.check_order(operation, edited.replaced.start, &old)?;
        // These operations only rearrange the text that they replace, so all its links still count.
        let rearranges = matches!(operation, Operation::Move { .. } | Operation::SetLevel { .. });
        let removed = if rearranges { 0..0 } else { edited.replaced.clone() };
        let mut needed = needed_labels(&old, &new, &removed);
        // `replace_text` names the very words that it changes, so it may change a definition.
        let is_meant = |was: &Definition| {
            matches!(operation, Operation::ReplaceText { .. }) && removed.contains(&was.span.start)
        };
        // It may also remove an abbreviation, without which the word is still a word.
        needed.retain(|label| {
            let was = &old.definitions[*label];
            was.kind != Kind::Abbreviation || !is_meant(was) || new.definitions.contains_key(*label)
        });
        let lost: BTreeSet<&str> =
            needed.iter().copied().filter(|label| !new.definitions.contains_key(*label)).collect();
        if let Some(first) = lost.first() {
            let refusal = || EditError::RemovesDefinition((*first).to_owned());
            let again = if old.definitions[*first].kind == Kind::Citation {
                self.with_citations(operation, edited, [&old, &new], &lost)
            } else {
                self.with_definitions(operation, &edited, &old, &lost)
            };
            edited = again.ok_or_else(refusal)?;
            edited.kept_definitions.extend(lost.iter().map(|label| (*label).to_owned()));
            new = syntax.dialect().meaning(edited.page.text());
        }
        for label in needed {
            let was = &old.definitions[label];
            match new.definitions.get(label) {
                None => return Err(EditError::RemovesDefinition(label.to_owned())),
                Some(now) if now.value == was.value => {}
                Some(_) if is_meant(was) => edited.changed_definitions.push(label.to_owned()),
                Some(_) => return Err(clash(label, was)),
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
            let moved = old.unpaired(self.page.movable_span(self.section));
            parted.extend(moved.into_iter().filter(|(_, count)| *count > 0).map(|(name, _)| name));
        }
        match parted.into_iter().find(|name| old.pairs_up(name) || new.pairs_up(name)) {
            Some(name) => Err(EditError::Unbalanced(name.to_owned())),
            None => Ok(()),
        }
    }

    /// Refuses to put a pair that goes by its order between the two halves of another.
    fn check_order(
        &self,
        operation: Operation<'_>,
        start: usize,
        old: &Meaning,
    ) -> Result<(), EditError> {
        if !old.markers.iter().any(|marker| marker.pairs_in_order) {
            return Ok(());
        }
        let (text, at) = match operation {
            Operation::Insert { text, .. }
            | Operation::Split { text, .. }
            | Operation::Append { text } => (text, start),
            Operation::Move { side, target } => (
                &self.text[self.page.movable_span(self.section)],
                self.offset_beside(side, target)?,
            ),
            _ => return Ok(()),
        };
        let (open, brought) =
            (old.unpaired(0..at), self.page.syntax().dialect().meaning(text).markers);
        let is_within_pair = |marker: &Marker| {
            marker.pairs_in_order && open.get(&*marker.name).is_some_and(|count| *count > 0)
        };
        brought
            .into_iter()
            .find(is_within_pair)
            .map_or(Ok(()), |marker| Err(EditError::Unbalanced(marker.name)))
    }

    /// Of two definitions with one label only the first counts, so one of them would mislead.
    /// MDX does not even compile a page that has a name twice.
    fn check_new_definitions(
        &self,
        operation: Operation<'_>,
        old: &Meaning,
        removed: &Range<usize>,
    ) -> Result<(), EditError> {
        let (Operation::Replace { text }
        | Operation::ReplaceText { new: text, .. }
        | Operation::Append { text }
        | Operation::Split { text, .. }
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
            elsewhere.is_some_and(|was| was.value != new.value || was.is_statement())
                && !was_there()
        });
        let first = clashes.min_by_key(|(label, _)| *label);
        first.map_or(Ok(()), |(label, new)| Err(clash(label, new)))
    }

    /// Repeats the edit, with the definitions of `labels` put back at its end.
    fn with_definitions(
        &self,
        operation: Operation<'_>,
        edited: &Edited,
        old: &Meaning,
        labels: &BTreeSet<&str>,
    ) -> Option<Edited> {
        let may_touch = |above: &Definition, below: &Definition| match above.kind {
            Kind::Link => !below.is_statement(),
            Kind::Statement { .. } => true,
            // Any other line right below would be taken for more of its text.
            Kind::Abbreviation => below.kind == Kind::Abbreviation,
            Kind::Footnote | Kind::Citation | Kind::Inline { .. } => false,
        };
        let eol = self.eol;
        let kept = &*as_lines(&old.sources(self.text, labels, eol), eol, may_touch);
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

/// Refuses a page that has more flaws of a kind than it had.
fn check_flaws(old: &Meaning, new: &Meaning) -> Result<(), EditError> {
    let mut known: HashMap<_, usize> = HashMap::new();
    old.flaws.iter().for_each(|flaw| *known.entry(discriminant(flaw)).or_default() += 1);
    // The flaws that it had come first, so that a new one is named.
    let (same, others): (Vec<_>, Vec<_>) =
        new.flaws.iter().partition(|flaw| old.flaws.contains(flaw));
    for flaw in same.into_iter().chain(others) {
        match (known.entry(discriminant(flaw)).or_default(), flaw) {
            (left @ 1.., _) => *left -= 1,
            (_, Flaw::SkippedLevel(title)) => return Err(EditError::SkipsLevel(title.clone())),
            (_, Flaw::RaggedTable) => return Err(EditError::RaggedTable),
            (_, Flaw::LastTransition) => return Err(EditError::EndsInTransition),
        }
    }
    Ok(())
}

fn clash(label: &str, definition: &Definition) -> EditError {
    if definition.is_statement() {
        EditError::NameTaken(label.trim_matches(['{', '}']).to_owned())
    } else {
        EditError::ShadowsDefinition(label.to_owned())
    }
}

/// The labels that are used outside `removed`, or by new text that lacks their definitions, or in
/// the definition of such a label.
fn needed_labels<'m>(old: &'m Meaning, new: &Meaning, removed: &Range<usize>) -> BTreeSet<&'m str> {
    let used_within = |span: &Range<usize>| old.uses_within(span).iter().map(|(label, _)| &**label);
    let undefined = new
        .uses
        .iter()
        .map(|(label, _)| &**label)
        .filter(|label| !new.definitions.contains_key(*label));
    let mut waiting: Vec<&str> = used_within(&(0..removed.start))
        .chain(used_within(&(removed.end..usize::MAX)))
        .chain(undefined)
        .collect();
    let mut needed = BTreeSet::new();
    while let Some(label) = waiting.pop() {
        if let Some((label, definition)) = old.definitions.get_key_value(label)
            && needed.insert(&**label)
        {
            waiting.extend(used_within(&definition.span));
        }
    }
    needed
}
