//! Setting and removing the keys that a caller gives as text, in a block of any format.

use super::block::{Block, Format};
use super::line_rules::{quote, unquote};
use super::metadata::Metadata;
use super::write::{Unwritable, split_comment, value_span};
use super::{json, toml, yaml};
use crate::lines::{
    bom_len, line_ending, line_start, next_line, one_line, trimmed, with_line_ending,
};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum KeysError {
    #[error("The new text names no key")]
    NoKey,
    #[error("{0:?} is no line of `key: value`")]
    NotAnEntry(String),
    #[error("{0:?} is no key")]
    NotAKey(String),
    #[error("`{0}` lies within another key, and only whole keys are set or unset")]
    Nested(String),
    #[error("The key `{0}` is given twice")]
    Repeated(String),
    #[error("The value of `{0}` is no YAML: {1}")]
    BadValue(String, String),
    #[error(transparent)]
    Unwritable(#[from] Unwritable),
}

/// One key of the caller's, as YAML.
struct Entry {
    key: String,
    /// What stands before the colon.
    key_source: String,
    /// What follows the colon, with any further lines.
    value_source: String,
}

impl Entry {
    fn source(&self) -> String {
        format!("{}:{}\n", self.key_source, self.value_source)
    }

    /// Quotes a value of plain words that YAML would refuse or take for a comment, such as
    /// `Deploy: a guide` or `Fix issue #12`.
    fn checked(mut self) -> Result<Self, KeysError> {
        let value = self.value_source.trim();
        let is_plain =
            !self.value_source.contains('\n') && !value.starts_with(['"', '\'', '[', '{']);
        let has_hash = self.value_source.contains(" #") || self.value_source.contains("\t#");
        if is_plain && (has_hash || yaml::read(&self.source()).is_err()) {
            self.value_source = format!(" {}", quote(value));
        }
        match yaml::read(&self.source()) {
            Ok(_) => Ok(self),
            Err(cause) => Err(KeysError::BadValue(self.key, cause)),
        }
    }

    /// The value, for a block that is no YAML. A word such as `no` stays a word.
    fn data(&self) -> Option<serde_json::Value> {
        let value = split_comment(&self.value_source).0.trim();
        if self.value_source.contains('\n') || value.starts_with(['"', '\'', '[', '{']) {
            let mut object: serde_json::Value = serde_saphyr::from_str(&self.source()).ok()?;
            return Some(object.as_object_mut()?.values_mut().next()?.take());
        }
        // `1.10` would lose a digit as a number.
        let literal = serde_json::from_str::<serde_json::Value>(value).ok();
        let is_exact = literal.as_ref().map(ToString::to_string).as_deref() == Some(value);
        literal.filter(|_| is_exact).or_else(|| Some(value.into()))
    }

    fn as_toml(&self) -> Option<toml_edit::Value> {
        let date = self.value_source.trim().parse::<toml_edit::Datetime>().ok();
        date.map(Into::into).or_else(|| toml::value_of(&self.data()?))
    }
}

fn entries(given: &str) -> Result<Vec<Entry>, KeysError> {
    let given = trimmed(given);
    let margin = &given[..given.len() - given.trim_start().len()];
    let mut entries: Vec<Entry> = Vec::new();
    for line in given.lines().map(|line| line.strip_prefix(margin).unwrap_or(line)) {
        let continues = line.is_empty() || line.starts_with([' ', '\t', '-', ']', '}']);
        if let Some(last) = entries.last_mut().filter(|_| continues) {
            last.value_source.extend(["\n", line]);
            continue;
        }
        let colon = line.find(": ").or_else(|| Some(line.trim_end().strip_suffix(':')?.len()));
        let colon = colon.filter(|at| *at > 0 && !continues && !line.starts_with('#'));
        let colon = colon.ok_or_else(|| KeysError::NotAnEntry(one_line(line, 80)))?;
        let (key_source, key) = (line[..colon].trim_end().to_owned(), unquote(&line[..colon]));
        if entries.iter().any(|entry| entry.key.eq_ignore_ascii_case(&key)) {
            return Err(KeysError::Repeated(key));
        }
        entries.push(Entry { key, key_source, value_source: line[colon + 1..].to_owned() });
    }
    if entries.is_empty() {
        return Err(KeysError::NoKey);
    }
    let without_last_blanks =
        |entry: Entry| Entry { value_source: entry.value_source.trim_end().to_owned(), ..entry };
    entries.into_iter().map(without_last_blanks).map(Entry::checked).collect()
}

/// The page with each `key: value` of `given` in its front matter, which is added if need be.
pub fn set_keys(page: &str, given: &str) -> Result<String, KeysError> {
    entries(given)?.iter().try_fold(page.to_owned(), |page, entry| {
        check_not_nested(&Metadata::parse(&page), &entry.key)?;
        let new = with_entry(&page, entry).filter(|new| {
            Metadata::parse(new).has(&entry.key) && keeps_the_rest(&page, new, &entry.key)
        });
        Ok(new.ok_or_else(|| Unwritable(entry.key.clone()))?)
    })
}

/// A key may have a dot in it, but beside `author` nobody means a key `author.name`.
fn check_not_nested(metadata: &Metadata, key: &str) -> Result<(), KeysError> {
    let is_nested = key.split_once('.').is_some_and(|(outer, _)| metadata.has(outer));
    if is_nested && !metadata.has(key) { Err(KeysError::Nested(one_line(key, 80))) } else { Ok(()) }
}

fn with_entry(page: &str, entry: &Entry) -> Option<String> {
    let (span, text) = match Block::find(page) {
        None => (bom_len(page)..bom_len(page), format!("---\n{}---\n", entry.source())),
        Some(Block { format: Format::Toml, lines, .. }) => {
            (lines.clone(), toml::set(&page[lines], &entry.key, entry.as_toml()?)?)
        }
        Some(Block { format: Format::Json, lines, .. }) => {
            (lines.clone(), json::set(&page[lines], &entry.key, &entry.data()?)?)
        }
        Some(Block { lines, .. }) => match value_span(page, lines.clone(), &entry.key) {
            None => (lines.end..lines.end, entry.source()),
            Some(span) => {
                let old_comment = split_comment(page[span.clone()].lines().next().unwrap_or("")).1;
                let first = entry.value_source.lines().next().unwrap_or("");
                // Within a text that goes on below, it would become a part of the value.
                let has_room =
                    first == entry.value_source || ["", "|", ">"].contains(&first.trim());
                let has_own = !split_comment(first).1.is_empty();
                let comment = if has_room && !has_own { old_comment } else { "" };
                (span, [first, comment, &entry.value_source[first.len()..]].concat())
            }
        },
    };
    let text = with_line_ending(&text, line_ending(page));
    Some([&page[..span.start], &text, &page[span.end..]].concat())
}

/// The page without the keys in `given`, which has one on each line, or commas between them.
pub fn unset_keys(page: &str, given: &str) -> Result<String, KeysError> {
    let keys = given.split([',', '\n']).map(|key| key.trim().trim_end_matches(':'));
    let keys: Vec<String> = keys.filter(|key| !key.is_empty()).map(unquote).collect();
    if keys.is_empty() {
        return Err(KeysError::NoKey);
    }
    let metadata = Metadata::parse(page);
    let mut page = page.to_owned();
    for key in &keys {
        if !metadata.has(key) && (key.contains(": ") || key.contains('=')) {
            return Err(KeysError::NotAKey(one_line(key, 80)));
        }
        check_not_nested(&metadata, key)?;
        while Metadata::parse(&page).has(key) {
            let new = without_key(&page, key).filter(|new| keeps_the_rest(&page, new, key));
            page = new.ok_or_else(|| Unwritable(key.clone()))?;
        }
    }
    Ok(page)
}

fn without_key(page: &str, key: &str) -> Option<String> {
    let Block { format, lines, .. } = Block::find(page)?;
    let (span, text) = match format {
        Format::Toml => (lines.clone(), toml::unset(&page[lines], key)?),
        Format::Json => (lines.clone(), json::unset(&page[lines], key)?),
        Format::Yaml => {
            let value = value_span(page, lines, key)?;
            (line_start(page, value.start)..next_line(page, value.end), String::new())
        }
    };
    let text = with_line_ending(&text, line_ending(page));
    Some([&page[..span.start], &text, &page[span.end..]].concat())
}

/// Whether the two pages have the same body, and the same values for all keys but `key`. A block
/// that does not parse is read line by line, so its values say nothing after a change has mended it.
fn keeps_the_rest(old: &str, new: &str, key: &str) -> bool {
    let [before, after] = [old, new].map(Metadata::parse);
    let others = |metadata: &Metadata| -> Vec<(String, Vec<String>)> {
        let others = metadata.iter().filter(|(own, _)| !own.eq_ignore_ascii_case(key));
        others.map(|(own, values)| (own.to_owned(), values.to_vec())).collect()
    };
    old[super::body_start(old)..] == new[super::body_start(new)..]
        && (before.problem.is_some()
            || after.problem.is_none() && others(&before) == others(&after))
}
