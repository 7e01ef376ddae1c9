//! Lists in pages: `limit`, `cursor` and `next_cursor`.

use serde::Serialize;
use serde_json::{Value, json};
use wikismith_wiki::{Error, Result};

use super::Call;
use super::budget::{merge, shrink, size};

pub const LIST_LIMIT: usize = 30;
pub const SEARCH_LIMIT: usize = 10;
const MOST: usize = 50;
const AFTER: &str = "after:";

fn bad_cursor() -> Error {
    Error::invalid(
        "`cursor` is not one that this tool gave",
        "Pass the last reply's `next_cursor`, or none to start again.",
    )
}

/// A cursor that counts the items already seen.
pub fn skip(cursor: Option<&str>) -> Result<usize> {
    cursor.filter(|cursor| !cursor.is_empty()).map_or(Ok(0), |cursor| {
        cursor.parse::<u32>().map(|skip| skip as usize).map_err(|_| bad_cursor())
    })
}

/// A cursor that names the last item seen, so that writes between two calls hide no other.
pub fn after(cursor: Option<&str>) -> Result<&str> {
    cursor
        .filter(|cursor| !cursor.is_empty())
        .map_or(Ok(""), |cursor| cursor.strip_prefix(AFTER).ok_or_else(bad_cursor))
}

pub fn cursor_after(name: &str) -> String {
    format!("{AFTER}{name}")
}

/// A page of a list, before it is cut to the budget.
pub struct Listing<'a, T> {
    pub key: &'static str,
    pub items: &'a [T],
    /// Whether there are more beyond `items`.
    pub has_more: bool,
}

impl Call<'_> {
    pub fn limit(&self, given: Option<usize>, default: usize) -> Result<usize> {
        match given {
            Some(0) => Err(Error::invalid(
                "`limit` is 0",
                format!("Give a limit from 1 to {MOST}, or none."),
            )),
            Some(limit) if self.caller.budget.is_paged => Ok(limit.min(MOST)),
            None if !self.caller.budget.is_paged && default == LIST_LIMIT => Ok(u32::MAX as usize),
            given => Ok(given.unwrap_or(default)),
        }
    }

    /// As many items as fit, and at least one, so that following the cursor reaches the end.
    /// `cursor` gives the cursor that follows so many of them.
    pub fn listed<T: Serialize>(
        &self,
        listing: Listing<'_, T>,
        rest: Value,
        cursor: impl Fn(usize) -> String,
    ) -> Value {
        let Listing { key, items, has_more } = listing;
        let next = |count: usize| json!({"next_cursor": (count > 0 && (has_more || count < items.len())).then(|| cursor(count))});
        let mut room = self.room().saturating_sub(size(&rest) + key.len() + ",\"\":[]".len());
        let mut fitting = Vec::new();
        for item in items {
            let (mut item, left) =
                (json!(item), room.saturating_sub(size(&next(fitting.len() + 1))));
            if size(&item) >= left && !fitting.is_empty() {
                break;
            }
            shrink(&mut item, left.saturating_sub(1));
            room = room.saturating_sub(size(&item) + 1);
            fitting.push(item);
        }
        let next = next(fitting.len());
        merge(merge(json!({key: fitting}), rest), next)
    }
}

impl<'a, T> Listing<'a, T> {
    /// The first `limit` of `all`.
    pub fn first(key: &'static str, all: &'a [T], limit: usize) -> Self {
        Self { key, items: &all[..all.len().min(limit)], has_more: all.len() > limit }
    }
}
