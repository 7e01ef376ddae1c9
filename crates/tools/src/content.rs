//! Page text within the budget, with the way to the rest of it.

use serde::Serialize;
use wikismith_markup::lines::{Excerpt, LineRange, total_lines};
use wikismith_reply::{Whole, size, start_within};
use wikismith_wiki::{Error, Result};

use crate::call::Call;
use crate::seen::Portion;

/// The most bytes that one character takes in a JSON string.
const WIDEST_CHARACTER: usize = 6;

#[derive(Debug, Serialize)]
pub struct Content {
    pub content: Whole<String>,
    pub start_line: usize,
    pub end_line: usize,
    pub total_lines: usize,
    #[serde(flatten)]
    pub more: Option<More>,
}

/// Says that a reply was cut, and where to go on.
#[derive(Debug, Serialize)]
pub struct More {
    truncated: bool,
    pub next_start_line: usize,
    pub next_offset: Option<usize>,
    pub notice: Whole<String>,
}

pub(crate) fn select(range: LineRange, text: &str) -> Result<Excerpt<'_>> {
    range.select(text).map_err(|cause| {
        let hint = "Give start_line <= end_line, and `offset` only as a reply's next_offset.";
        Error::invalid(cause.to_string(), hint)
    })
}

impl Call<'_> {
    /// As much of an excerpt as fits in `room`: whole lines, or else a piece of the first.
    pub(crate) fn content(&self, excerpt: Excerpt<'_>, room: usize) -> Content {
        let Excerpt { text, start_line, end_line, offset, total_lines: total } = excerpt;
        let content = |text: &str, end_line, more| Content {
            content: Whole(text.to_owned()),
            start_line,
            end_line,
            total_lines: total,
            more,
        };
        let room = room.saturating_sub(size(&content("", end_line, None)));
        if start_within(text, room).len() == text.len() {
            return content(text, end_line, None);
        }
        let longest_notice = size(&self.more(end_line, Some(offset + text.len())));
        let start = start_within(text, room.saturating_sub(longest_notice).max(WIDEST_CHARACTER));
        match start.rfind('\n') {
            Some(end) => {
                let next = start_line + total_lines(&start[..end]);
                content(&start[..end], next - 1, Some(self.more(next, None)))
            }
            None => {
                content(start, start_line, Some(self.more(start_line, Some(offset + start.len()))))
            }
        }
    }

    pub(crate) fn more(&self, line: usize, offset: Option<usize>) -> More {
        let and_offset =
            offset.map_or(", without offset".to_owned(), |offset| format!(" and offset={offset}"));
        let notice = format!(
            "Cut. For more, repeat this {} call with start_line={line}{and_offset}.",
            self.tool
        );
        More { truncated: true, next_start_line: line, next_offset: offset, notice: Whole(notice) }
    }
}

impl Content {
    /// How much of its text it holds, given the `offset` that was asked for.
    pub(crate) fn portion(&self, offset: Option<usize>) -> Portion {
        let rest = match &self.more {
            Some(more) => Some((more.next_start_line, more.next_offset.unwrap_or(0))),
            None => (self.end_line < self.total_lines).then_some((self.end_line + 1, 0)),
        };
        Portion { start: (self.start_line, offset.unwrap_or(0)), rest }
    }
}
