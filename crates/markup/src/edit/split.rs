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
        let found = self.only_place(body.clone(), before)?;
        let first_word = found.end - self.text[found].trim_start().len();
        let at = line_start(self.text, first_word);
        if !starts_a_block(self.text, body.start, at, first_word) {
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
/// Markup may come before that text. A line that follows another may go on with its sentence, link
/// or table, unless it starts an item of a list.
fn starts_a_block(page: &str, body_start: usize, line: usize, first_word: usize) -> bool {
    let (above, own) = (page[..line].lines().next_back().unwrap_or_default(), &page[line..]);
    let after_number = own.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_item = ["- ", "* ", "+ "].iter().any(|marker| own.starts_with(marker))
        || after_number.len() < own.len() && after_number.starts_with(". ");
    (line <= body_start || above.trim().is_empty() || is_item)
        && !page[line..first_word].contains(char::is_alphabetic)
        && !own.starts_with([' ', '\t'])
}
