//! The nine keys of a page's front matter.

use std::collections::HashSet;

use jiff::Timestamp;
use serde::Serialize;
use wikismith_markup::front_matter::{self, Metadata, Value};
use wikismith_wiki::{Error, ErrorKind, IndexedPage, Result};

pub(crate) const DEFAULT_CATEGORY: &str = "reference";
pub(crate) const DEFAULT_CONFIDENCE: &str = "medium";

/// A time as RCS writes it.
pub fn timestamp(time: Timestamp) -> String {
    format!("{time:.3}")
}

/// The nine keys, with RCS's defaults for those that a page lacks.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FrontMatter {
    pub title: String,
    pub tags: Vec<String>,
    pub created: String,
    pub updated: String,
    pub sources: Vec<String>,
    pub links: Vec<String>,
    pub category: String,
    pub confidence: String,
    pub schema_version: u32,
}

impl FrontMatter {
    /// In the order in which RCS writes them.
    pub const KEYS: [&str; 9] = [
        "title",
        "tags",
        "created",
        "updated",
        "sources",
        "links",
        "category",
        "confidence",
        "schemaVersion",
    ];

    /// `modified` stands in for a missing date.
    pub(crate) fn read(title: &str, text: &str, modified: impl Fn() -> Timestamp) -> Self {
        let metadata = Metadata::parse(text);
        let date = |key| match metadata.text(key) {
            Some(date) => front_matter::parse_date(date).map_or_else(|| date.to_owned(), timestamp),
            None => timestamp(modified()),
        };
        let word = |key, default: &str| metadata.word(key).unwrap_or_else(|| default.to_owned());
        let schema_version = metadata.text("schemaVersion").and_then(|number| number.parse().ok());
        Self {
            title: title.to_owned(),
            tags: metadata.list("tags").to_vec(),
            created: date("created"),
            updated: date("updated"),
            sources: metadata.list("sources").to_vec(),
            links: metadata.list("links").to_vec(),
            category: word("category", DEFAULT_CATEGORY),
            confidence: word("confidence", DEFAULT_CONFIDENCE),
            schema_version: schema_version.unwrap_or(1),
        }
    }
}

pub(crate) fn category_of(page: &IndexedPage) -> &str {
    page.properties.get("category").unwrap_or(DEFAULT_CATEGORY)
}

/// `text` with one key of its front matter set.
pub(crate) fn set(text: &str, key: &str, value: Value<'_>) -> Result<String> {
    front_matter::set(text, key, value).map_err(|cause| {
        let hint = "Put that key on a line of its own in an editor, then retry.";
        Error::new(ErrorKind::UnsafeEdit, cause.to_string(), hint)
    })
}

/// The items in their order, each only once.
pub(crate) fn unique(items: impl Iterator<Item = String>) -> Vec<String> {
    // Nearly all lists are short, and need no set.
    const SHORT: usize = 16;
    let (mut kept, mut later) = (Vec::with_capacity(items.size_hint().0), HashSet::new());
    for item in items {
        let is_known = kept[..kept.len().min(SHORT)].contains(&item);
        if !is_known && (kept.len() < SHORT || later.insert(item.clone())) {
            kept.push(item);
        }
    }
    kept
}
