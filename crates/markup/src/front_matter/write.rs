//! Writing front matter. A change rewrites one key's value, and leaves comments and order alone.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::block::{Block, Format};
use super::line_rules::{self, is_bare, quote, unquote};
use super::metadata::Metadata;
use super::{json, toml};
use crate::lines::{bom_len, line_end, line_ending, next_line, with_line_ending};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("The front matter is laid out in a way that does not let `{0}` be changed alone")]
pub struct Unwritable(pub String);

/// A value to write.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Value<'a> {
    /// Text, which is always quoted.
    Text(&'a str),
    /// A word, number or date, which is written bare where that is safe.
    Word(&'a str),
    List(&'a [String]),
}

impl Value<'_> {
    fn source(self) -> String {
        match self {
            Self::Word(word) if is_bare(word) => word.to_owned(),
            Self::Text(text) | Self::Word(text) => quote(text),
            Self::List(items) => {
                let quoted: Vec<String> = items.iter().map(|item| quote(item)).collect();
                format!("[{}]", quoted.join(", "))
            }
        }
    }

    fn to_toml(self) -> toml_edit::Value {
        match self {
            Self::Word(switch @ ("true" | "false")) => (switch == "true").into(),
            Self::Text(text) | Self::Word(text) => text.into(),
            Self::List(items) => toml_edit::Array::from_iter(items).into(),
        }
    }

    fn to_json(self) -> serde_json::Value {
        match self {
            Self::Word(switch @ ("true" | "false")) => (switch == "true").into(),
            Self::Text(text) | Self::Word(text) => text.into(),
            Self::List(items) => items.into(),
        }
    }

    fn items(self) -> Vec<String> {
        match self {
            Self::Text(text) | Self::Word(text) => vec![text.to_owned()],
            Self::List(items) => items.to_vec(),
        }
    }
}

/// A whole block, with a line for each key.
pub fn render(fields: &[(&str, Value<'_>)]) -> String {
    let lines = fields.iter().map(|(key, value)| format!("{key}: {}\n", value.source()));
    format!("---\n{}---\n", lines.collect::<String>())
}

/// The page with `key` set. The key, or the whole block, is added where it is missing.
pub fn set(page: &str, key: &str, value: Value<'_>) -> Result<String, Unwritable> {
    let mut wanted = Metadata::parse(page);
    let is_list = matches!(value, Value::List(_));
    let present = wanted.fields.get(key).map_or(&[][..], |field| &field.values);
    if value.items() == if is_list { wanted.list(key) } else { present } {
        return Ok(page.to_owned());
    }
    wanted.fields.put(key, value.items(), None);
    let eol = line_ending(page);
    let line = format!("{key}: {}{eol}", value.source());
    let (span, text) = match Block::find(page) {
        None => (bom_len(page)..bom_len(page), format!("---{eol}{line}---{eol}")),
        Some(block) if block.format == Format::Toml => {
            let lines = toml::set(&page[block.lines.clone()], key, value.to_toml());
            let lines = lines.ok_or_else(|| Unwritable(key.to_owned()))?;
            (block.lines, with_line_ending(&lines, eol).into_owned())
        }
        Some(block) if block.format == Format::Json => {
            let lines = json::set(&page[block.lines.clone()], key, &value.to_json());
            (block.lines, lines.ok_or_else(|| Unwritable(key.to_owned()))?)
        }
        Some(block) => match value_span(page, block.lines.clone(), key) {
            Some(span) => (span.clone(), rewritten(page, span, value)),
            None => (block.lines.end..block.lines.end, line),
        },
    };
    let page = [&page[..span.start], &text, &page[span.end..]].concat();
    if reads_as(&page, key, &wanted) { Ok(page) } else { Err(Unwritable(key.to_owned())) }
}

/// Whether `page` has the values `wanted`, of which `key` was just written.
fn reads_as(page: &str, key: &str, wanted: &Metadata) -> bool {
    let found = Metadata::parse(page);
    let values = |metadata: &Metadata| metadata.fields.get(key).map(|field| field.values.clone());
    // The change may have mended the YAML. The other keys are then compared under the line
    // rules, by which they were read before.
    let by_lines = || Block::find(page).map(|block| line_rules::read(&page[block.lines]));
    let was_mended = wanted.problem.is_some() && values(&found) == values(wanted);
    found.fields.means_the_same(&wanted.fields)
        || was_mended && by_lines().is_some_and(|fields| fields.means_the_same(&wanted.fields))
}

/// A key's value: from after the colon to the end of its last line.
pub(super) fn value_span(page: &str, block: Range<usize>, key: &str) -> Option<Range<usize>> {
    let starts = std::iter::successors(Some(block.start), |&at| Some(next_line(page, at)));
    let lines: Vec<(usize, &str)> = starts
        .take_while(|&at| at < block.end)
        .map(|at| (at, &page[at..line_end(page, at)]))
        .collect();
    let indent = |line: &str| line.len() - line.trim_start().len();
    let names_key = |line: &str| {
        line.split_once(':').is_some_and(|(name, _)| unquote(name).eq_ignore_ascii_case(key))
    };
    let is_filler = |line: &str| line.trim().is_empty() || line.trim_start().starts_with('#');
    // The last of equal keys wins, and an indented one counts only where the line rules read it.
    let margin = lines.iter().find(|(_, line)| !is_filler(line)).map(|(_, line)| indent(line));
    let first = lines
        .iter()
        .rposition(|(_, line)| names_key(line) && Some(indent(line)) == margin)
        .or_else(|| {
            lines
                .iter()
                .rposition(|(_, line)| names_key(line))
                .filter(|_| Metadata::parse(page).has(key))
        })?;
    let (start, key_line) = lines[first];
    let continues =
        |line: &str| indent(line) > indent(key_line) || line.trim_start().starts_with(['-', ']']);
    let rest = lines[first + 1..].iter().filter(|(_, line)| !is_filler(line));
    let (last_start, last) =
        rest.take_while(|(_, line)| continues(line)).last().unwrap_or(&lines[first]);
    Some(start + key_line.find(':')? + 1..last_start + last.len())
}

/// What takes the place of the value at `span`. Its comment stays, and so does a list's layout.
fn rewritten(page: &str, span: Range<usize>, value: Value<'_>) -> String {
    let lines: Vec<&str> = page[span].lines().collect();
    let (own, comment) = split_comment(lines.first().unwrap_or(&""));
    let item = |line: &str| {
        line.trim_start().strip_prefix("- ").map(|item| unquote(split_comment(item).0))
    };
    let first_item = lines.iter().skip(1).find(|line| item(line).is_some());
    let (Value::List(values), Some(first_item), "") = (value, first_item, own.trim()) else {
        return format!(" {}{comment}", value.source());
    };
    let present: HashMap<String, &str> =
        lines.iter().filter_map(|line| Some((item(line)?, *line))).collect();
    let wanted: HashSet<&String> = values.iter().collect();
    let indent = &first_item[..first_item.len() - first_item.trim_start().len()];
    let line_for = |value: &String| {
        let added = || format!("{indent}- {}", quote(value));
        present.get(value).map_or_else(added, |line| (*line).to_owned())
    };
    let (mut rest, mut written) = (values.iter(), Vec::new());
    for line in &lines {
        match item(line) {
            None => written.push((*line).to_owned()),
            // The place of an item that stays takes the next such item, and the new ones before that.
            Some(item) if wanted.contains(&item) => {
                for value in rest.by_ref() {
                    written.push(line_for(value));
                    if present.contains_key(value) {
                        break;
                    }
                }
            }
            Some(_) => {}
        }
    }
    written.extend(rest.map(line_for));
    written.join(line_ending(page))
}

/// Cuts a line before the blanks that lead to its comment.
pub(super) fn split_comment(line: &str) -> (&str, &str) {
    let (mut open_quote, mut previous) = (None, ' ');
    for (at, c) in line.char_indices() {
        match (open_quote, c) {
            (None, '#') if previous == ' ' => return line.split_at(line[..at].trim_end().len()),
            (None, '"' | '\'') if matches!(previous, ' ' | '[' | ',') => open_quote = Some(c),
            (Some(quote), _) if c == quote && previous != '\\' => open_quote = None,
            _ => {}
        }
        previous = if previous == '\\' { 'x' } else { c };
    }
    (line, "")
}
