//! The mark in a save's comment that names the save and what it was made from.

use std::fmt;

use crate::model::Number;

/// What a save was made from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    /// There was no page.
    Nothing,
    Edit(Number),
    /// A replay of the saves up to this version. It has no change of its own.
    Repair(Number),
}

/// The end of each of our comments, such as `[wikismith 5f0c2a9e on 4.1]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Stamp {
    /// Tells this save from every other, should its answer be lost.
    nonce: u32,
    origin: Origin,
}

impl Stamp {
    pub fn new(origin: Origin) -> Self {
        Self { nonce: fastrand::u32(..), origin }
    }

    pub fn origin(self) -> Origin {
        self.origin
    }

    /// A comment's message and its stamp.
    pub fn split(comment: &str) -> (&str, Option<Self>) {
        let stamped = || {
            let (message, stamp) = comment.strip_suffix(']')?.rsplit_once(" [wikismith ")?;
            let (nonce, origin) = stamp.split_once(' ')?;
            let origin = match origin.split_once(' ') {
                None if origin == "new" => Origin::Nothing,
                Some(("on", base)) => Origin::Edit(base.parse().ok()?),
                Some(("repairs", base)) => Origin::Repair(base.parse().ok()?),
                _ => return None,
            };
            Some((message, Some(Self { nonce: u32::from_str_radix(nonce, 16).ok()?, origin })))
        };
        stamped().unwrap_or((comment, None))
    }
}

impl fmt::Display for Stamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "[wikismith {:08x} ", self.nonce)?;
        match self.origin {
            Origin::Nothing => write!(f, "new]"),
            Origin::Edit(base) => write!(f, "on {base}]"),
            Origin::Repair(base) => write!(f, "repairs {base}]"),
        }
    }
}
