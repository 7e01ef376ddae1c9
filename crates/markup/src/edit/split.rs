//! Splitting a section: a new heading goes before a text in its body.

use super::error::EditError;
use super::operation::Edited;
use super::structure::check_adoption;
use super::target::Target;
use crate::lines::line_start;
use crate::{Reach, SectionId, Syntax};

impl Target<'_> {
    pub(super) fn split(&self, before: &str, text: &str) -> Result<Edited, EditError> {
        let body = self.page.body_span(self.section, self.reach);
        let found = self.only_place(body.clone(), before)?;
        let first_word = found.end - self.text[found].trim_start().len();
        let at = line_start(self.text, first_word);
        if !self.starts_a_block(body.start, at, first_word) {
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

    /// Whether a heading can go before the line at `line`, whose text from `first_word` on was named.
    /// Markup may come before that text. A line that follows another may go on with its sentence, link
    /// or table, unless it starts an item of a list.
    fn starts_a_block(&self, body_start: usize, line: usize, first_word: usize) -> bool {
        let (page, syntax) = (self.text, self.page.syntax());
        let (above, own) = (page[..line].lines().next_back().unwrap_or_default(), &page[line..]);
        let is_item = starts_an_outer_item(syntax, own);
        (line <= body_start || above.trim().is_empty() || is_item)
            && !page[line..first_word].contains(char::is_alphabetic)
            && !own.starts_with([' ', '\t'])
    }
}

/// Whether `text` surely starts a list's item, and not one inside another. A line that starts with
/// `--` or `1994)` may go on with a sentence, and `:` indents.
fn starts_an_outer_item(syntax: Syntax, text: &str) -> bool {
    let after_number = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_own_item = |text| syntax.dialect().is_own_item(text);
    ["- ", "* ", "+ "].iter().any(|marker| text.starts_with(marker))
        || after_number.len() < text.len() && after_number.starts_with(". ")
        || is_own_item(text) && !text.starts_with(':') && !text.get(1..).is_some_and(is_own_item)
}
