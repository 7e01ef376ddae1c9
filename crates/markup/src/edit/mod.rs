//! Section edits. An edit is one splice, and its result is parsed again before it is accepted.

mod body;
mod heading;
mod structure;
mod verify;

use std::ops::Range;

use crate::lines::line_ending;
use crate::{Outline, Reach, SectionId};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

/// `Target` names the section that a move goes beside: an anchor at first, then a [`SectionId`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation<'a, Target = SectionId> {
    Replace { text: &'a str },
    ReplaceText { old: &'a str, new: &'a str },
    Append { text: &'a str },
    Insert { side: Side, text: &'a str },
    Rename { text: &'a str },
    Move { side: Side, target: Target },
    SetLevel { level: usize },
    Delete,
}

impl<'a, Target> Operation<'a, Target> {
    pub fn with_target<New, E>(
        self,
        find: impl FnOnce(Target) -> Result<New, E>,
    ) -> Result<Operation<'a, New>, E> {
        Ok(match self {
            Self::Replace { text } => Operation::Replace { text },
            Self::ReplaceText { old, new } => Operation::ReplaceText { old, new },
            Self::Append { text } => Operation::Append { text },
            Self::Insert { side, text } => Operation::Insert { side, text },
            Self::Rename { text } => Operation::Rename { text },
            Self::Move { side, target } => Operation::Move { side, target: find(target)? },
            Self::SetLevel { level } => Operation::SetLevel { level },
            Self::Delete => Operation::Delete,
        })
    }
}

/// Why an edit was refused. Headings are named by their text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("`old_text` is empty")]
    EmptyOldText,
    #[error("`old_text` is not in the section's body")]
    OldTextMissing,
    #[error("`old_text` is in the section's body more than once")]
    OldTextRepeated,
    #[error("The top of a page has no heading to rename, move, delete or insert before")]
    TopHasNoHeading,
    #[error("The new text does not start with a heading")]
    NoLeadingHeading,
    #[error("The new text is not one line that can be this heading's text")]
    BadHeadingText,
    #[error("The heading {0:?} would get a level outside 1 to 6")]
    LevelOutOfRange(String),
    #[error("The target is the section itself or one of its subsections")]
    TargetInside,
    #[error("A section named {0:?} is already there")]
    SiblingExists(String),
    #[error("The section has subsections: {0}")]
    HasSubsections(String),
    #[error("The heading {0:?} in the new text would end the section")]
    LeavesSection(String),
    #[error("The new text repeats the subsection {0:?}, which stays in place")]
    RepeatsSubsection(String),
    #[error("The section {0:?} would become a subsection of the one put before it")]
    Adopts(String),
    #[error("The heading {0:?} outside the target would vanish, appear or change")]
    DamagesHeading(String),
    #[error("The edit would add to the page's front matter, or change where it ends")]
    DamagesFrontMatter,
}

/// An accepted edit.
#[derive(Debug)]
pub struct Edited {
    pub page: Outline<'static>,
    /// The section that was named, in the new page. `None` once it is deleted.
    pub section: Option<SectionId>,
    /// The span of the old page that was replaced. Every other byte is the same.
    pub replaced: Range<usize>,
    /// The new text began with the section's own heading or the page's front matter, which was left out.
    pub dropped_heading: bool,
}

pub fn apply(
    page: &Outline<'_>,
    section: SectionId,
    reach: Reach,
    operation: Operation<'_>,
) -> Result<Edited, EditError> {
    let target = Target { page, text: page.text(), section, reach, eol: line_ending(page.text()) };
    match operation {
        Operation::Replace { text } => target.replace(text),
        Operation::ReplaceText { old, new } => target.replace_text(old, new),
        Operation::Append { text } => target.append(text),
        Operation::Insert { side, text } => target.insert(side, text),
        Operation::Rename { text } => target.rename(text),
        Operation::Move { side, target: beside } => target.move_beside(side, beside),
        Operation::SetLevel { level } => target.set_level(level),
        Operation::Delete => target.delete(),
    }
}

/// The section being edited.
struct Target<'a> {
    page: &'a Outline<'a>,
    text: &'a str,
    section: SectionId,
    reach: Reach,
    eol: &'static str,
}

impl Target<'_> {
    fn unchanged(&self) -> Edited {
        let page = Outline::parse(self.text.to_owned(), self.page.syntax());
        Edited { page, section: Some(self.section), replaced: 0..0, dropped_heading: false }
    }

    fn require_heading(&self) -> Result<(), EditError> {
        if self.section == SectionId::TOP { Err(EditError::TopHasNoHeading) } else { Ok(()) }
    }

    /// What must precede text at `at` for it to start a line.
    fn missing_break(&self, at: usize) -> &'static str {
        let is_start =
            at == crate::lines::bom_len(self.text) || self.text[..at].ends_with(['\n', '\r']);
        if is_start { "" } else { self.eol }
    }
}
