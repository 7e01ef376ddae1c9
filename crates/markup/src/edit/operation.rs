//! What an edit asks for, and what it gives.

use std::ops::Range;

use crate::{Outline, SectionId};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Before,
    After,
}

/// `Target` names the section that a move goes beside: an anchor at first, then a [`SectionId`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Operation<'a, Target = SectionId> {
    Replace {
        text: &'a str,
    },
    ReplaceText {
        old: &'a str,
        new: &'a str,
    },
    Append {
        text: &'a str,
    },
    Insert {
        side: Side,
        text: &'a str,
    },
    /// The text starts with a heading, which takes over the body from `before` on.
    Split {
        before: &'a str,
        text: &'a str,
    },
    Rename {
        text: &'a str,
    },
    Move {
        side: Side,
        target: Target,
    },
    SetLevel {
        level: usize,
    },
    Delete,
    /// Lines of `key: value`, for the front matter.
    Set {
        entries: &'a str,
    },
    Unset {
        keys: &'a str,
    },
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
            Self::Split { before, text } => Operation::Split { before, text },
            Self::Set { entries } => Operation::Set { entries },
            Self::Unset { keys } => Operation::Unset { keys },
        })
    }
}

/// An accepted edit.
#[derive(Debug)]
pub struct Edited {
    pub page: Outline<'static>,
    /// The section that was named, in the new page. `None` once it is deleted.
    pub section: Option<SectionId>,
    /// The span of the old page that was replaced. Every other byte is the same, but for a
    /// `<ref>` that has been given the text of one which is gone.
    pub replaced: Range<usize>,
    /// The new text began with the section's own heading or the page's front matter, which was left out.
    pub dropped_heading: bool,
    /// The labels of the definitions that were kept, because the page still uses them.
    pub kept_definitions: Vec<String>,
    /// The labels of the definitions that other sections use, and that `replace_text` changed.
    pub changed_definitions: Vec<String>,
}

impl Edited {
    pub(super) fn new(
        page: Outline<'static>,
        section: Option<SectionId>,
        replaced: Range<usize>,
    ) -> Self {
        let (kept_definitions, changed_definitions) = (Vec::new(), Vec::new());
        Self {
            page,
            section,
            replaced,
            dropped_heading: false,
            kept_definitions,
            changed_definitions,
        }
    }
}
