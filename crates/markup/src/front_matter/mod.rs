//! The block of metadata at the top of a Markdown page.

mod line_rules;
mod write;
mod yaml;

use std::ops::Range;

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

pub use write::{Unwritable, render, set};

use crate::lines::{bom_len, line_end, next_line};

/// No real front matter is this long, so a longer block is not given to the YAML parser.
const YAML_BYTES: usize = 256 << 10;

/// The keys that we know. They are matched in any letter case, and all others are left alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Key {
    Title,
    Tags,
    Created,
    Updated,
    Sources,
    Links,
    Category,
    Confidence,
    SchemaVersion,
}

impl Key {
    /// In the order in which RCS writes them.
    pub const ALL: [Self; 9] = [
        Self::Title,
        Self::Tags,
        Self::Created,
        Self::Updated,
        Self::Sources,
        Self::Links,
        Self::Category,
        Self::Confidence,
        Self::SchemaVersion,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Title => "title",
            Self::Tags => "tags",
            Self::Created => "created",
            Self::Updated => "updated",
            Self::Sources => "sources",
            Self::Links => "links",
            Self::Category => "category",
            Self::Confidence => "confidence",
            Self::SchemaVersion => "schemaVersion",
        }
    }

    fn parse(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|key| key.name().eq_ignore_ascii_case(name.trim()))
    }

    fn is_list(self) -> bool {
        matches!(self, Self::Tags | Self::Sources | Self::Links)
    }
}

/// The values of the known keys. A single value is a list of one.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Metadata {
    values: [Option<Vec<String>>; Key::ALL.len()],
    /// Why the block is not valid YAML, in which case it was read line by line.
    pub problem: Option<String>,
}

impl Metadata {
    pub fn parse(page: &str) -> Self {
        let Some(block) = Block::find(page) else { return Self::default() };
        let lines = &page[block.lines];
        if let Some(metadata) = line_rules::read_exact(lines) {
            return metadata;
        }
        let parsed = if lines.len() > YAML_BYTES {
            Err("it is over 256 KiB".to_owned())
        } else {
            yaml::read(lines)
        };
        parsed.unwrap_or_else(|problem| Self { problem: Some(problem), ..line_rules::read(lines) })
    }

    pub fn has(&self, key: Key) -> bool {
        self.values[key as usize].is_some()
    }

    pub fn list(&self, key: Key) -> &[String] {
        self.values[key as usize].as_deref().unwrap_or_default()
    }

    pub fn text(&self, key: Key) -> Option<&str> {
        self.list(key).first().map(String::as_str)
    }

    /// In lower case, for keys with a fixed set of values.
    pub fn word(&self, key: Key) -> Option<String> {
        self.text(key).map(|word| word.trim().to_lowercase())
    }

    fn put(&mut self, key: Key, mut values: Vec<String>) {
        values.retain(|value| !value.trim().is_empty());
        self.values[key as usize] = Some(values);
    }
}

/// A date or time as people write it. `None` where day and month could be swapped.
pub fn parse_date(text: &str) -> Option<jiff::Timestamp> {
    const SPELLINGS: [&str; 9] = [
        "%Y/%m/%d",
        "%Y.%m.%d",
        "%Y-%m-%d",
        "%d.%m.%Y",
        "%B %d, %Y",
        "%b %d, %Y",
        "%d %B %Y",
        "%d %b %Y",
        "%d-%b-%Y",
    ];
    let text = text.trim();
    let spelled = |spelling: &str| Date::strptime(spelling, text).ok();
    let date = || match (spelled("%m/%d/%Y"), spelled("%d/%m/%Y")) {
        (Some(one), Some(other)) if one != other => None,
        (one, other) => one
            .or(other)
            .or_else(|| SPELLINGS.into_iter().filter_map(spelled).find(|date| date.year() > 999)),
    };
    text.parse().ok().or_else(|| {
        let civil = text.parse::<DateTime>().ok().or_else(|| date().map(DateTime::from))?;
        TimeZone::UTC.to_timestamp(civil).ok()
    })
}

/// Where the page's text starts, after a BOM and front matter.
pub fn body_start(page: &str) -> usize {
    Block::find(page).map_or(bom_len(page), |block| block.end)
}

pub fn has_block(page: &str) -> bool {
    Block::find(page).is_some()
}

struct Block {
    /// Between the fences.
    lines: Range<usize>,
    /// After the closing fence's line.
    end: usize,
}

impl Block {
    fn find(page: &str) -> Option<Self> {
        let line = |at: usize| page[at..line_end(page, at)].trim_end_matches([' ', '\t']);
        if !page[bom_len(page)..].starts_with("---") || line(bom_len(page)) != "---" {
            return None;
        }
        let start = next_line(page, 0);
        let starts = std::iter::successors(Some(start), |&at| Some(next_line(page, at)));
        let fence = starts
            .take_while(|&at| at < page.len())
            .find(|&at| matches!(line(at), "---" | "..."))?;
        Some(Self { lines: start..fence, end: next_line(page, fence) })
    }
}
