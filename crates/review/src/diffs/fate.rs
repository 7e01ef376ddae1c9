//! What becomes of a page or a file as a whole.

use std::fmt;

use wikismith_wiki::{Comparison, PageOrFile, Touched};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fate {
    Edited,
    New,
    Deleted,
    MovedFrom(PageOrFile),
}

impl Fate {
    pub fn of(one: &Comparison<'_>) -> Self {
        Self::new(one.moved_from.clone(), one.old.is_some(), one.new.is_some())
    }

    pub fn of_touched(touched: &Touched) -> Self {
        let (was_there, is_there) = match touched {
            Touched::Page { before, after } => (before.is_some(), after.is_some()),
            Touched::File { before, after, .. } => (before.is_some(), after.is_some()),
            Touched::Symlink { before, after, .. } => (before.is_some(), after.is_some()),
            Touched::MovedFile { .. } => (true, true),
        };
        Self::new(touched.names().into_iter().nth(1), was_there, is_there)
    }

    fn new(moved_from: Option<PageOrFile>, was_there: bool, is_there: bool) -> Self {
        match (moved_from, was_there, is_there) {
            (Some(from), ..) => Self::MovedFrom(from),
            (None, _, false) => Self::Deleted,
            (None, false, true) => Self::New,
            (None, true, true) => Self::Edited,
        }
    }

    /// The class of its tag.
    pub fn class(&self) -> &'static str {
        match self {
            Self::New => "good",
            Self::Deleted => "error",
            Self::Edited | Self::MovedFrom(_) => "",
        }
    }
}

impl fmt::Display for Fate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Edited => f.write_str("edited"),
            Self::New => f.write_str("new"),
            Self::Deleted => f.write_str("deleted"),
            Self::MovedFrom(from) => write!(f, "moved from {from}"),
        }
    }
}
