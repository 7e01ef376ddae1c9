//! Edits to one entry of a TOML table, as splices: the parser's own writer changes line endings.

use std::ops::Range;

use serde_json::{Map, Value};
use toml_edit::{Document, Item, Key};
use wikismith_markup::lines::line_ending;

use super::json::Parsed;

pub struct Toml {
    pub text: String,
}

impl Toml {
    pub fn parse(text: &str) -> Parsed<Self> {
        let toml = Self { text: text.to_owned() };
        toml.document()?;
        Ok(toml)
    }

    fn document(&self) -> Parsed<Document<&str>> {
        Document::parse(self.text.as_str()).map_err(|cause| {
            // The library's own message quotes the line, which may hold a secret.
            let line =
                self.text[..cause.span().map_or(0, |span| span.start)].matches('\n').count() + 1;
            format!("{} on line {line}", cause.message().trim())
        })
    }

    /// Null where there is nothing, and for kinds of value that we never write.
    pub fn get(&self, table: &str, name: &str) -> Parsed<Value> {
        Ok(self
            .document()?
            .get(table)
            .and_then(|table| table.get(name))
            .map(as_json)
            .unwrap_or_default())
    }

    /// Sets these keys of `[table.name]`, and leaves its others.
    pub fn set(&mut self, table: &str, name: &str, keys: &Map<String, Value>) -> Parsed<()> {
        let eol = line_ending(&self.text);
        for (key, value) in keys {
            let value = as_toml(value);
            let (span, text) = match self.document()?.get(table).and_then(|table| table.get(name)) {
                None if self.text.is_empty() => {
                    (0..0, format!("[{table}.{name}]{eol}{key} = {value}{eol}"))
                }
                None => {
                    let end = self.text.strip_suffix(eol).unwrap_or(&self.text).len();
                    (end..end, format!("{eol}{eol}[{table}.{name}]{eol}{key} = {value}"))
                }
                Some(entry) => match entry.get(key).and_then(Item::span) {
                    Some(span) => (span, value),
                    None => self.addition(entry, name, &format!("{key} = {value}"))?,
                },
            };
            self.text.replace_range(span, &text);
        }
        self.document().map(drop).map_err(|cause| {
            format!("`{table}` is written in a way that cannot be added to: {cause}")
        })
    }

    /// Where a new key goes: after the entry's last one.
    fn addition(&self, entry: &Item, name: &str, pair: &str) -> Parsed<(Range<usize>, String)> {
        let values = entry
            .as_table_like()
            .into_iter()
            .flat_map(|table| table.iter())
            .filter(|(_, item)| item.is_value());
        let last = values.filter_map(|(_, item)| item.span()).map(|span| span.end).max();
        match (entry, last) {
            (Item::Table(table), _) if !table.is_dotted() && !table.is_implicit() => {
                let end = self
                    .line_end(last.or(table.span().map(|header| header.start)).unwrap_or_default());
                Ok((end..end, [line_ending(&self.text), pair].concat()))
            }
            (Item::Value(toml_edit::Value::InlineTable(_)), Some(end)) => {
                Ok((end..end, format!(", {pair}")))
            }
            _ => Err(format!(
                "`{name}` is not a table of its own; delete it, and it is written anew"
            )),
        }
    }

    pub fn remove(&mut self, table: &str, name: &str) -> Parsed<()> {
        let document = self.document()?;
        let parent = document
            .get(table)
            .and_then(Item::as_table)
            .ok_or_else(|| format!("`{table}` is not a table of its own"))?;
        let mut spans = Vec::new();
        parent.get_key_value(name).inspect(|(key, item)| self.lines_of(key, item, &mut spans));
        spans.sort_by_key(|span| std::cmp::Reverse(span.start));
        for span in spans {
            // A line goes with the break before it, and a header with the blank line above it too.
            let breaks = if self.text[span.clone()].trim_start().starts_with('[') { 2 } else { 1 };
            let kept = (0..breaks).fold(&self.text[..span.start], |text, _| {
                text.strip_suffix("\r\n").or(text.strip_suffix('\n')).unwrap_or(text)
            });
            let after = self.text[span.end..]
                .strip_prefix(line_ending(&self.text))
                .filter(|_| span.start == 0);
            self.text = [kept, after.unwrap_or(&self.text[span.end..])].concat();
        }
        self.document().map(drop)
    }

    fn lines_of(&self, key: &Key, item: &Item, spans: &mut Vec<Range<usize>>) {
        let lines = |start: usize, end: usize| {
            self.text[..start].rfind('\n').map_or(0, |at| at + 1)..self.line_end(end)
        };
        let Item::Table(table) = item else {
            return spans.extend(
                key.span().zip(item.span()).map(|(key, value)| lines(key.start, value.end)),
            );
        };
        let header = table.span().filter(|_| !table.is_dotted() && !table.is_implicit());
        spans.extend(header.map(|header| lines(header.start, header.start)));
        table
            .iter()
            .filter_map(|(name, _)| table.get_key_value(name))
            .for_each(|(key, item)| self.lines_of(key, item, spans));
    }

    fn line_end(&self, at: usize) -> usize {
        self.text[at..].find(['\r', '\n']).map_or(self.text.len(), |end| at + end)
    }
}

fn as_json(item: &Item) -> Value {
    match (item.as_table_like(), item.as_array()) {
        (Some(table), _) => table.iter().map(|(key, item)| (key, as_json(item))).collect(),
        (_, Some(items)) => items.iter().map(toml_edit::Value::as_str).collect(),
        _ => item.as_bool().map_or_else(|| item.as_str().into(), Value::from),
    }
}

/// A JSON string or boolean is TOML as it stands.
fn as_toml(value: &Value) -> String {
    value.as_array().map_or_else(
        || value.to_string(),
        |items| format!("[{}]", items.iter().map(as_toml).collect::<Vec<_>>().join(", ")),
    )
}
