//! Edits to the section `(front matter)`.

use super::error::EditError;
use super::operation::{Edited, Operation};
use super::target::Target;
use crate::lines::{bom_len, trimmed, with_line_ending};
use crate::{Outline, Reach, front_matter};

impl Target<'_> {
    pub(super) fn edit_front_matter(&self, operation: Operation<'_>) -> Result<Edited, EditError> {
        let (syntax, eol) = (self.page.syntax(), self.eol);
        let span = self.page.span(self.section, Reach::Body);
        let as_lines = |given: &str| {
            // People give the block with its fences, too.
            let given = trimmed(given);
            let has_fences = syntax.body_start(given) == given.len();
            let inner = syntax.dialect().front_matter(given).filter(|_| has_fences);
            match trimmed(inner.map_or(given, |inner| &given[inner])) {
                "" => String::new(),
                lines => [&with_line_ending(lines, eol), eol].concat(),
            }
        };
        let old = &self.text[span.clone()];
        let lines_of = |page: String| page[front_matter::lines(&page)].to_owned();
        let lines = match operation {
            Operation::Replace { text } if as_lines(text) == as_lines(old) => old.to_owned(),
            Operation::Replace { text } => as_lines(text),
            Operation::ReplaceText { old, new } => {
                self.with_text_replaced(span.clone(), old, new)?
            }
            Operation::Append { text } => [old, &as_lines(text)].concat(),
            Operation::Set { entries } => {
                lines_of(front_matter::set_keys(self.text, &as_lines(entries))?)
            }
            Operation::Unset { keys } => lines_of(front_matter::unset_keys(self.text, keys)?),
            _ => return Err(EditError::FrontMatterHasNoHeading),
        };
        if lines == old {
            return Ok(self.unchanged());
        }
        let body_start = syntax.body_start(self.text);
        if lines.trim().is_empty()
            && let Some(text) = self.without_front_matter(body_start)
        {
            let start = bom_len(self.text);
            return Ok(Edited::new(
                Outline::parse(text, syntax),
                Some(self.section),
                start..body_start,
            ));
        }
        let is_missing = body_start == bom_len(self.text);
        let new = if is_missing { format!("---{eol}{lines}---{eol}") } else { lines };
        let text = [&self.text[..span.start], &new, &self.text[span.end..]].concat();
        if text[syntax.body_start(&text)..] != self.text[body_start..] {
            let cause = "it must be lines of keys and values, with no fence among them";
            return Err(EditError::BadFrontMatter(cause.to_owned()));
        } else if let Some(problem) = syntax.metadata(&text).problem {
            return Err(EditError::BadFrontMatter(problem));
        }
        Ok(Edited::new(Outline::parse(text, syntax), Some(self.section), span))
    }

    /// MkDocs shows an empty block as text, so it goes. `None` where it has to stay, as it must
    /// before a body that starts with a rule, which would become the block.
    fn without_front_matter(&self, body_start: usize) -> Option<String> {
        let (syntax, start) = (self.page.syntax(), bom_len(self.text));
        let is_needed = syntax.dialect().needs_empty_front_matter();
        let text = [&self.text[..start], &self.text[body_start..]].concat();
        (!is_needed && syntax.body_start(&text) == start).then_some(text)
    }
}
