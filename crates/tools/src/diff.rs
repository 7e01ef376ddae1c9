//! Diffs that fit: a sample of one, or one piece after another.

use serde::Serialize;
use wikismith_reply::{Whole, start_within};
use wikismith_wiki::{ChangeSet, Error, Result};

use crate::call::Call;
use crate::paging::{Cursor, bad_cursor};

/// The diff of a write that is saved or proposed comes whole up to this length.
const WHOLE_BYTES: usize = 2_048;
/// Enough to see what kind of change it is.
pub(crate) const SAMPLE_BYTES: usize = 1_200;
/// A sample shrinks, down to this, so that its reply stays within [`BRIEF_REPLY_BYTES`].
const LEAST_SAMPLE_BYTES: usize = 400;
const BRIEF_REPLY_BYTES: usize = 2_800;
/// The place after the last piece of a diff that is at hand.
pub(crate) const END_OF_DIFF: &str = "1.0";
/// Room for the keys that say how to go on.
const MORE_BYTES: usize = 100;
/// The lists in a reply may be cut, so they never leave a diff less than this part of the room.
const LEAST_SHARE: usize = 2;

#[derive(Debug, Default, Serialize)]
pub struct DiffPart {
    pub diff: Whole<String>,
    pub diff_truncated: Option<bool>,
    pub next_cursor: Option<Cursor>,
}

impl Call<'_> {
    /// The room for a diff beside `rest`.
    pub(crate) fn room_beside(&self, rest: &impl Serialize) -> usize {
        let left = self.room().saturating_sub(wikismith_reply::size(rest));
        left.max(self.room() / LEAST_SHARE).saturating_sub(MORE_BYTES)
    }

    /// The piece at `cursor` of the diffs of `count` pages. Only those that are shown are made.
    pub(crate) fn diff_piece(
        &self,
        count: usize,
        diff_of: impl Fn(usize) -> Result<String>,
        cursor: Option<&str>,
        mut room: usize,
    ) -> Result<DiffPart> {
        let place = |cursor: &str| {
            cursor
                .split_once('.')
                .and_then(|(page, offset)| page.parse().ok().zip(offset.parse().ok()))
        };
        let cursor = cursor.filter(|cursor| !cursor.is_empty());
        let (first, mut offset): (usize, usize) =
            cursor.map_or(Some((0, 0)), place).ok_or_else(bad_cursor)?;
        let mut piece = String::new();
        for at in first..count {
            let diff = diff_of(at)?;
            let rest = diff.get(offset..).ok_or_else(bad_cursor)?;
            let fitting =
                start_within(rest, room.max(if piece.is_empty() { MORE_BYTES } else { 0 }));
            if fitting.len() < rest.len() {
                let lines = fitting.rfind('\n').map(|end| &fitting[..=end]);
                // A page's diff is not begun for the sake of a line or two.
                let shown = if piece.is_empty() {
                    lines.unwrap_or(fitting)
                } else {
                    lines.filter(|lines| lines.len() > SAMPLE_BYTES).unwrap_or_default()
                };
                let next_cursor = Some(Whole(format!("{at}.{}", offset + shown.len())));
                return Ok(DiffPart {
                    diff: Whole(piece + shown),
                    diff_truncated: Some(true),
                    next_cursor,
                });
            }
            room = room.saturating_sub(wikismith_reply::size(&rest));
            piece += rest;
            offset = 0;
        }
        Ok(DiffPart { diff: Whole(piece), ..DiffPart::default() })
    }

    /// A piece of a diff that is at hand.
    pub(crate) fn piece_of(
        &self,
        diff: &str,
        cursor: Option<&str>,
        room: usize,
    ) -> Result<DiffPart> {
        self.diff_piece(1, |_| Ok(diff.to_owned()), cursor, room)
    }

    /// The diff for the reply of a write, beside the `rest` of that. A preview goes on by its cursor,
    /// and a change that is saved by `get_diff`. A person at a terminal gets all of it.
    pub(crate) fn diff_of_write(
        &self,
        changes: &ChangeSet,
        shown: Shown<'_>,
        rest: &impl Serialize,
    ) -> Result<Option<DiffPart>> {
        let only_creates =
            !changes.is_empty() && changes.pages().iter().all(|change| change.old().is_none());
        let (cursor, is_brief) = match shown {
            Shown::Nothing => return Ok(None),
            Shown::Edits if only_creates => return Ok(None),
            Shown::Brief | Shown::Edits => (None, true),
            Shown::Whole => (None, false),
            Shown::Plan(cursor) => (Some(cursor), cursor.is_none()),
            Shown::Preview(cursor) => (Some(cursor), false),
        };
        let (diff, mut room) = (changes.diff(), self.room_beside(rest));
        let left = BRIEF_REPLY_BYTES.saturating_sub(wikismith_reply::size(rest));
        let whole = if cursor.is_some() { left.min(WHOLE_BYTES) } else { WHOLE_BYTES };
        if is_brief && self.client.budget.is_paged && diff.len() > whole {
            room = room.min(left.clamp(LEAST_SAMPLE_BYTES, SAMPLE_BYTES));
        }
        let part = self.piece_of(&diff, cursor.flatten(), room)?;
        Ok(Some(DiffPart { next_cursor: cursor.and(part.next_cursor), ..part }))
    }
}

/// How much of its diff the reply of a write shows.
#[derive(Clone, Copy)]
pub enum Shown<'a> {
    Nothing,
    /// All of a short one, and a sample of a longer one.
    Brief,
    /// As much as fits.
    Whole,
    /// As [`Shown::Brief`], unless it only repeats the caller's own text for a new page.
    Edits,
    /// A sample at first, and from the caller's cursor on as much as fits.
    Plan(Option<&'a str>),
    /// As much as fits, from the caller's cursor on.
    Preview(Option<&'a str>),
}

impl<'a> Shown<'a> {
    pub(crate) fn of_write(is_dry_run: bool) -> Self {
        if is_dry_run { Self::Whole } else { Self::Brief }
    }

    /// For a job on several pages. One that is saved must not be made again for the sake of a piece.
    pub(crate) fn of_job(is_dry_run: bool, cursor: Option<&'a str>) -> Result<Self> {
        match cursor.filter(|cursor| !cursor.is_empty()) {
            cursor if is_dry_run => Ok(Self::Preview(cursor)),
            None => Ok(Self::Brief),
            Some(_) => Err(Error::invalid(
                "`cursor` goes only with a preview or a plan",
                "For the diff of a saved change, use get_diff.",
            )),
        }
    }
}
