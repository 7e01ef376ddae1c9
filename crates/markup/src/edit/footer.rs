//! Keeps a page's footer at its end, by editing the text above it as if that were the page.

use std::collections::HashSet;

use super::error::EditError;
use super::operation::{Edited, Operation};
use super::target::Target;
use crate::Outline;
use crate::dialect::Footer;
use crate::lines::trimmed;

impl Target<'_> {
    pub(super) fn run_above_footer(&self, operation: Operation<'_>) -> Result<Edited, EditError> {
        let may_reach_the_end = match operation {
            Operation::Insert { .. } | Operation::Move { .. } => true,
            Operation::Replace { .. } | Operation::Append { .. } | Operation::Delete => {
                self.page.next(self.section, self.reach).is_none()
            }
            // `replace_text` names the very words that it changes, so it may change the footer.
            Operation::ReplaceText { .. }
            | Operation::Rename { .. }
            | Operation::Split { .. }
            | Operation::Set { .. }
            | Operation::Unset { .. }
            | Operation::SetLevel { .. } => false,
        };
        let Some(footer) = may_reach_the_end.then(|| self.page.footer()).flatten() else {
            return self.run(operation);
        };
        let syntax = self.page.syntax();
        match operation {
            Operation::Replace { text } => self.replace_above(text, &footer),
            Operation::Append { text }
                if syntax.dialect().footer(text.trim(), 0).is_some_and(|own| own.start == 0) =>
            {
                self.run(operation)
            }
            _ => self.run_above(operation, &footer),
        }
    }

    /// A read of the last section shows the footer, so the new text may repeat any part of it.
    fn replace_above(&self, text: &str, footer: &Footer) -> Result<Edited, EditError> {
        let own = self.page.syntax().dialect().footer(text, 0);
        let set: HashSet<&String> =
            own.iter().flat_map(|own| &own.items).map(|(key, _)| key).collect();
        let unset = footer.items.iter().filter(|(key, _)| !set.contains(key));
        let mut missing: Vec<&str> = unset.map(|(_, span)| &self.text[span.clone()]).collect();
        if trimmed(text) == self.page.body(self.section, self.reach) {
            missing.clear();
        }
        let mut edited = if missing.len() == footer.items.len() {
            self.run_above(Operation::Replace { text }, footer)?
        } else {
            self.replace(&[&[trimmed(text)], &missing[..]].concat().join(self.eol))?
        };
        if edited.page.text() != self.text {
            // A notice puts each label in brackets.
            let label = |item: &'_ str| {
                item.strip_prefix('[')
                    .and_then(|item| item.strip_suffix(']'))
                    .unwrap_or(item)
                    .to_owned()
            };
            edited.kept_definitions = missing.into_iter().map(label).collect();
        }
        Ok(edited)
    }

    fn run_above(&self, operation: Operation<'_>, footer: &Footer) -> Result<Edited, EditError> {
        let end = self.text[..footer.start].trim_ascii_end().len();
        let above = [&self.text[..end], if end > 0 { self.eol } else { "" }].concat();
        let above = Outline::parse(above, self.page.syntax());
        let edited = Target { page: &above, text: above.text(), ..*self }.run(operation)?;
        if edited.page.text() == above.text() {
            return Ok(self.unchanged());
        }
        let (new, old_gap) = (edited.page.text(), &self.text[end..footer.start]);
        let has_same_end = edited.replaced.end < end;
        let (new, gap) = match new.trim_ascii_end() {
            "" => ("", ""),
            _ if matches!(operation, Operation::Delete) => (new, ""),
            new if has_same_end || old_gap.contains('\n') => (new, old_gap),
            new => (new, self.eol),
        };
        let page =
            Outline::parse([new, gap, &self.text[footer.start..]].concat(), self.page.syntax());
        if let Some(lost) = edited.page.sections.get(page.sections.len()) {
            return Err(EditError::DamagesHeading(lost.text.clone()));
        }
        let start = edited.replaced.start.min(end).min(new.len());
        let replaced = start..if has_same_end { edited.replaced.end } else { footer.start };
        Ok(Edited { page, replaced, ..edited })
    }
}
