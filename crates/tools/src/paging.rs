//! Lists in pages: `limit`, `cursor` and `next_cursor`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wikismith_reply::{Rows, Whole, size};
use wikismith_wiki::{Error, Result};

use crate::call::Call;

pub const LIST_LIMIT: usize = 30;
pub const SEARCH_LIMIT: usize = 10;
/// For the lists that are as long as the budget allows.
pub const NO_LIMIT: usize = usize::MAX;
const MOST: usize = 50;
/// The room for a list that only shows what kind of pages a write has touched.
pub(crate) const SHORT_LIST_BYTES: usize = 500;
const AFTER: &str = "after:";

pub type Cursor = Whole<String>;

#[derive(Debug, Clone, Default, Deserialize, JsonSchema, clap::Args)]
pub struct Paging {
    #[arg(short = 'n', long, help = "The most results to print")]
    pub limit: Option<usize>,
    #[arg(long, help = "Go on from an earlier result's cursor")]
    pub cursor: Option<String>,
}

pub(crate) fn bad_cursor() -> Error {
    let hint = "Pass the last reply's `next_cursor`, or none to start again.";
    Error::invalid("`cursor` is not one that this tool gave", hint)
}

impl Paging {
    fn given_cursor(&self) -> Option<&str> {
        self.cursor.as_deref().filter(|cursor| !cursor.is_empty())
    }

    /// For a cursor that counts the items already seen: their number.
    pub(crate) fn skip(&self) -> Result<usize> {
        let count = self.given_cursor().map_or(Ok(0), str::parse::<u32>);
        count.map(|count| count as usize).map_err(|_| bad_cursor())
    }

    /// For a cursor that names the last item seen, so that writes between two calls hide no
    /// other: that name.
    pub(crate) fn after(&self) -> Result<&str> {
        self.given_cursor()
            .map_or(Ok(""), |cursor| cursor.strip_prefix(AFTER).ok_or_else(bad_cursor))
    }
}

pub(crate) fn cursor_after(name: &str) -> Cursor {
    Whole(format!("{AFTER}{name}"))
}

/// The cursor for [`Paging::skip`], once `count` more items have been seen.
pub(crate) fn counting_from<T>(skip: usize) -> impl Fn(usize, &T) -> Cursor {
    move |count, _| Whole((skip + count).to_string())
}

/// Cuts a list to its first few items. Returns the flag that says so.
pub(crate) fn keep_start<T: Serialize>(items: &mut Vec<T>) -> Option<bool> {
    keep_within(items, SHORT_LIST_BYTES)
}

pub(crate) fn keep_within<T: Serialize>(items: &mut Vec<T>, room: usize) -> Option<bool> {
    let mut used = 0;
    let fitting = items.iter().position(|item| {
        used += size(item) + 1;
        used > room
    })?;
    items.truncate(fitting);
    Some(true)
}

impl Call<'_> {
    pub(crate) fn limit(&self, given: Option<usize>, default: usize) -> Result<usize> {
        let is_paged = self.client.budget.is_paged;
        match given {
            Some(0) => Err(Error::invalid(
                "`limit` is 0",
                format!("Give a limit from 1 to {MOST}, or none."),
            )),
            Some(limit) if is_paged => Ok(limit.min(MOST)),
            None if !is_paged && default == LIST_LIMIT => Ok(u32::MAX as usize),
            given => Ok(given.unwrap_or(default)),
        }
    }

    /// Up to `limit` of `items`: as many as fit beside `rest`, which is the reply without them, and
    /// at least one, so that following the cursor reaches the end. `cursor` is given the number of
    /// rows and the last of them.
    pub(crate) fn rows<T: Serialize>(
        &self,
        items: impl IntoIterator<Item = T>,
        limit: usize,
        rest: &impl Serialize,
        cursor: impl Fn(usize, &T) -> Cursor,
    ) -> (Rows<T>, Option<Cursor>) {
        let mut room = self.room().saturating_sub(size(rest) + r#","next_cursor":"#.len());
        let mut rows: Vec<T> = Vec::new();
        for item in items {
            let bytes = size(&item) + 1;
            let fits = rows.len() < limit && bytes + size(&cursor(rows.len() + 1, &item)) <= room;
            if let Some(last) = rows.last().filter(|_| !fits) {
                let next = cursor(rows.len(), last);
                return (Rows(rows), Some(next));
            }
            room = room.saturating_sub(bytes);
            rows.push(item);
        }
        (Rows(rows), None)
    }
}
