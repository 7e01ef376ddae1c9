//! Splitting a section: a new heading goes before a text in its body.

use super::error::EditError;
use super::operation::Edited;
use super::structure::check_adoption;
use super::target::Target;
use crate::lines::line_start;
use crate::{Reach, SectionId};

impl Target<'_> {
    pub(super) fn split(&self, before: &str, text: &str) -> Result<Edited, EditError> {
        let body = self.page.body_span(self.section, self.reach);
        let found = self.only_place(body, before)?;
        let first_word = found.end - self.text[found].trim_start().len();
        let at = line_start(self.text, first_word);
        if !starts_a_block(self.text, at, first_word) {
            return Err(EditError::SplitsBlock);
        }
        let spliced = self.insert_at(at, text).map_err(|refusal| match refusal {
            // In code or a quote, the new heading would be none.
            EditError::DamagesHeading(_) => EditError::SplitsBlock,
            other => other,
        })?;
        // Subsections go to the new heading only if the caller has included them.
        let later = &spliced.page.sections[spliced.fresh.end..];
        let included = self.page.descendants(self.section).iter().filter(|own| own.start >= at);
        let included = if self.reach == Reach::Subsections { included.count() } else { 0 };
        check_adoption(spliced.fresh_headings(), later.get(included)).map_err(|refusal| {
            let has_more = self.page.descendants(self.section).len() > included;
            match refusal {
                EditError::Adopts(heading) if has_more && self.reach == Reach::Body => {
                    EditError::SplitAdopts(heading)
                }
                other => other,
            }
        })?;
        let new_section = SectionId(spliced.fresh.start);
        Ok(spliced.edited(Some(new_section)))
    }
}

/// Whether a heading can go before the line at `line`, whose text from `first_word` on was named.
/// Markup may come before that text, but an indented line or a later row belongs to what is above.
fn starts_a_block(page: &str, line: usize, first_word: usize) -> bool {
    let above = page[..line].lines().next_back().unwrap_or_default();
    let goes_on =
        ['|', '>'].iter().any(|&mark| above.starts_with(mark) && page[line..].starts_with(mark));
    !page[line..first_word].contains(char::is_alphabetic)
        && !page[line..].starts_with([' ', '\t'])
        && !goes_on
}
