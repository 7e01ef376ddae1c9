//! A page as RCS lays it out: nine keys of front matter, a heading, and updates at the end.

use jiff::Timestamp;
use serde::Serialize;
use wikismith_markup::front_matter::{self, Key, Metadata};
use wikismith_markup::lines::{line_ending, with_line_ending};
use wikismith_wiki::{Error, ErrorKind, Result, Search};

use crate::links::unique;

pub const CATEGORIES: [&str; 8] = [
    "architecture",
    "decision",
    "pattern",
    "debugging",
    "environment",
    "session-log",
    "reference",
    "convention",
];
/// From the highest.
pub const CONFIDENCES: [&str; 3] = ["high", "medium", "low"];
const DEFAULT_CONFIDENCE: &str = "medium";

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
    /// `modified` stands in for a missing date.
    pub(crate) fn read(title: &str, text: &str, modified: impl Fn() -> Timestamp) -> Self {
        let metadata = Metadata::parse(text);
        let date = |key| match metadata.text(key) {
            Some(date) => front_matter::parse_date(date).map_or_else(|| date.to_owned(), timestamp),
            None => timestamp(modified()),
        };
        Self {
            title: title.to_owned(),
            tags: metadata.list(Key::Tags).to_vec(),
            created: date(Key::Created),
            updated: date(Key::Updated),
            sources: metadata.list(Key::Sources).to_vec(),
            links: metadata.list(Key::Links).to_vec(),
            category: metadata
                .word(Key::Category)
                .unwrap_or_else(|| Search::DEFAULT_CATEGORY.to_owned()),
            confidence: metadata
                .word(Key::Confidence)
                .unwrap_or_else(|| DEFAULT_CONFIDENCE.to_owned()),
            schema_version: metadata
                .text(Key::SchemaVersion)
                .and_then(|version| version.parse().ok())
                .unwrap_or(1),
        }
    }
}

/// The metadata that a call gives.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Labels {
    pub tags: Option<Vec<String>>,
    pub sources: Option<Vec<String>>,
    pub category: Option<String>,
    pub confidence: Option<String>,
}

impl Labels {
    /// The front matter of a new page.
    pub fn block(&self, title: &str, links: &[String], now: Timestamp) -> String {
        let one = |text: &str| vec![text.to_owned()];
        let now = one(&timestamp(now));
        front_matter::render(&[
            (Key::Title, &one(title)),
            (Key::Tags, &merged(&[], self.tags.as_deref().unwrap_or_default())),
            (Key::Created, &now),
            (Key::Updated, &now),
            (Key::Sources, &merged(&[], self.sources.as_deref().unwrap_or_default())),
            (Key::Links, links),
            (Key::Category, &one(self.category.as_deref().unwrap_or(Search::DEFAULT_CATEGORY))),
            (Key::Confidence, &one(self.confidence.as_deref().unwrap_or(DEFAULT_CONFIDENCE))),
            (Key::SchemaVersion, &one("1")),
        ])
    }

    /// Merges these into a page: lists are joined, the category stays, the higher confidence wins.
    /// With `replace`, they take the place of the page's own.
    pub(crate) fn apply(&self, mut text: String, replace: bool) -> Result<String> {
        let old = Metadata::parse(&text);
        for (key, given) in [(Key::Tags, &self.tags), (Key::Sources, &self.sources)] {
            if let Some(given) = given {
                text = set(&text, key, &merged(if replace { &[] } else { old.list(key) }, given))?;
            }
        }
        if let Some(category) =
            self.category.clone().filter(|_| replace || old.text(Key::Category).is_none())
        {
            text = set(&text, Key::Category, &[category])?;
        }
        let rank = |confidence: &str| CONFIDENCES.iter().position(|known| *known == confidence);
        let is_higher =
            |given: &String| old.word(Key::Confidence).is_none_or(|own| rank(given) < rank(&own));
        if let Some(confidence) =
            self.confidence.clone().filter(|given| replace || is_higher(given))
        {
            text = set(&text, Key::Confidence, &[confidence])?;
        }
        Ok(text)
    }
}

fn merged(old: &[String], given: &[String]) -> Vec<String> {
    let new = given
        .iter()
        .map(|item| item.trim().to_owned())
        .filter(|item| !item.is_empty() && !old.contains(item));
    [old, &unique(new)].concat()
}

pub(crate) fn set(text: &str, key: Key, values: &[String]) -> Result<String> {
    front_matter::set(text, key, values).map_err(|cause| {
        Error::new(
            ErrorKind::UnsafeEdit,
            cause.to_string(),
            "Put that key on a line of its own in an editor, then retry.",
        )
    })
}

/// The body of a new page.
pub(crate) fn first_body(title: &str, content: &str) -> String {
    let content = with_line_ending(content, "\n");
    if content.trim_start().lines().next().map(str::trim_end) == Some(&format!("# {title}")) {
        return format!("\n{content}\n");
    }
    let lines =
        title.split(['\n', '\r']).enumerate().map(|(at, line)| as_text(line.trim(), at > 0));
    format!("\n# {}\n\n{content}\n", lines.collect::<Vec<_>>().join("\n"))
}

/// A page with a dated update at its end.
pub(crate) fn with_update(text: &str, content: &str, now: Timestamp) -> String {
    // A first line of `---` that nothing closes would turn into front matter.
    let is_open =
        text.trim_start_matches('\u{feff}').starts_with("---") && !front_matter::has_block(text);
    let rule = if is_open { "***" } else { "---" };
    let update = format!("\n\n{rule}\n\n## Update ({})\n\n{content}\n", timestamp(now));
    [text.trim_end(), &with_line_ending(&update, line_ending(text))].concat()
}

/// A line of a title, escaped only where Markdown would read markup, so that a plain title is
/// written as RCS writes it.
fn as_text(line: &str, starts_a_line: bool) -> String {
    let escaped = line.char_indices().flat_map(|(at, c)| {
        let (before, after) = (&line[..at], &line[at + c.len_utf8()..]);
        let is_markup = match c {
            '[' | '<' | '`' | '*' => true,
            _ if at == 0 && starts_a_line => c.is_ascii_punctuation(),
            '\\' => after.starts_with(|next: char| next.is_ascii_punctuation()),
            '_' => !before.ends_with(char::is_alphanumeric),
            '#' => {
                !before.ends_with(|c: char| c != ' ') && after.trim_start_matches('#').is_empty()
            }
            _ => false,
        };
        is_markup.then_some('\\').into_iter().chain([c])
    });
    escaped.collect()
}
