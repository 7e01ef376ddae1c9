//! The section that an edit works on.

use super::error::EditError;
use super::operation::Edited;
use crate::lines::line_ending;
use crate::{Outline, Reach, SectionId};

/// The section being edited.
pub(super) struct Target<'a> {
    pub page: &'a Outline<'a>,
    pub text: &'a str,
    pub section: SectionId,
    pub reach: Reach,
    /// The page's usual line ending.
    pub eol: &'static str,
    /// Whether its text goes to another page, so that none of that is to stay in it.
    pub is_leaving: bool,
}

impl<'a> Target<'a> {
    pub fn new(page: &'a Outline<'a>, section: SectionId, reach: Reach) -> Self {
        Self {
            page,
            text: page.text(),
            section,
            reach,
            eol: line_ending(page.text()),
            is_leaving: false,
        }
    }

    pub fn unchanged(&self) -> Edited {
        let page = Outline::parse(self.text.to_owned(), self.page.syntax());
        Edited::new(page, Some(self.section), 0..0)
    }

    pub fn require_heading(&self) -> Result<(), EditError> {
        if self.section == SectionId::TOP { Err(EditError::TopHasNoHeading) } else { Ok(()) }
    }

    /// What must precede text at `at` for it to start a line.
    pub fn missing_break(&self, at: usize) -> &'static str {
        let is_start =
            at == crate::lines::bom_len(self.text) || self.text[..at].ends_with(['\n', '\r']);
        if is_start { "" } else { self.eol }
    }
}
