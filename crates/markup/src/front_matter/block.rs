//! Where front matter starts and ends.

use std::ops::Range;

use super::json;
use crate::lines::{bom_len, line_end, next_line};

/// Where the page's text starts, after a BOM and front matter.
pub fn body_start(page: &str) -> usize {
    Block::find(page).map_or(bom_len(page), |block| block.end)
}

pub fn has_block(page: &str) -> bool {
    Block::find(page).is_some()
}

/// The lines between the fences, or the empty span where a block would go.
pub(crate) fn lines(page: &str) -> Range<usize> {
    Block::find(page).map_or(bom_len(page)..bom_len(page), |block| block.lines)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Yaml,
    Toml,
    /// It has no fences.
    Json,
}

pub(super) struct Block {
    pub format: Format,
    /// The lines between the fences.
    pub lines: Range<usize>,
    /// The offset after the closing fence's line.
    pub end: usize,
}

impl Block {
    pub fn find(page: &str) -> Option<Self> {
        let line = |at: usize| page[at..line_end(page, at)].trim_end_matches([' ', '\t']);
        let (format, closers) = match line(bom_len(page)) {
            "---" => (Format::Yaml, &["---", "..."][..]),
            "+++" => (Format::Toml, &["+++"][..]),
            first if first.starts_with('{') => return Self::of_json(page),
            _ => return None,
        };
        let start = next_line(page, 0);
        let starts = std::iter::successors(Some(start), |&at| Some(next_line(page, at)));
        let is_fence =
            |&at: &usize| page[at..].starts_with(['-', '.', '+']) && closers.contains(&line(at));
        let fence = starts.take_while(|&at| at < page.len()).find(is_fence)?;
        let block = Self { format, lines: start..fence, end: next_line(page, fence) };
        (format == Format::Toml || !is_prose(&page[start..fence])).then_some(block)
    }

    fn of_json(page: &str) -> Option<Self> {
        let start = bom_len(page);
        let brace = start + json::length(&page[start..])?;
        let (end, ends_line) =
            (next_line(page, brace), page[brace..line_end(page, brace)].trim().is_empty());
        ends_line.then_some(Self { format: Format::Json, lines: start..end, end })
    }
}

/// Whether the text between two lines of `---` is a part of the page, with a rule on each side.
/// Front matter with a mistake in it must still count as front matter, so this goes by its looks.
fn is_prose(between: &str) -> bool {
    let lines = || between.lines().flat_map(|line| line.split('\r'));
    let is_comment = |line: &&str| line.trim_start().starts_with('#');
    let mut entries = lines().filter(|line| !line.trim().is_empty() && !is_comment(line));
    let has_blank_line = || lines().any(|line| line.trim().is_empty());
    let Some(first) = entries.next() else {
        return has_blank_line() && lines().any(|line| is_comment(&line));
    };
    if !is_key(first) {
        return !first.starts_with('{');
    }
    let opening = lines().next().unwrap_or_default();
    let mut has_sentence =
        || entries.any(|line| line.starts_with(char::is_alphabetic) && !line.contains(':'));
    if opening.trim().is_empty() {
        has_sentence() || lines().any(|line| line.starts_with('#'))
    } else {
        (is_comment(&opening) || first.starts_with(char::is_uppercase) && has_blank_line())
            && has_sentence()
    }
}

fn is_key(line: &str) -> bool {
    const MOST_WORDS: usize = 3;
    line.split_once(':').is_some_and(|(key, value)| {
        let is_markup = key.trim_start().starts_with(['*', '-', '>', '[', '!', '|', '`', '<']);
        !is_markup && key.split_whitespace().count() <= MOST_WORDS && !value.starts_with("//")
    })
}
