//! Front matter as TOML, between lines of `+++`.

use toml_edit::{DocumentMut, Item, Value};

use super::fields::Fields;
use crate::lines::{line_start, next_line, one_line};

pub(super) fn read(lines: &str) -> Result<Fields, String> {
    let document = lines.parse::<DocumentMut>().map_err(|error| one_line(error.message(), 160))?;
    let mut fields = Fields::default();
    for (key, item) in document.iter() {
        match item.as_array() {
            Some(items) => {
                let values: Vec<String> = items.iter().filter_map(text).collect();
                let bracketed = format!("[{}]", values.join(", "));
                fields.put(key, values, Some(bracketed));
            }
            None => fields.put(key, item.as_value().and_then(text).into_iter().collect(), None),
        }
    }
    Ok(fields)
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.value().clone()),
        Value::Array(_) | Value::InlineTable(_) => None,
        other => Some(other.clone().decorated("", "").to_string()),
    }
}

/// The lines with `key` set, and their comments and order kept. `None` if they are no TOML.
pub(super) fn set(lines: &str, key: &str, mut value: Value) -> Option<String> {
    let mut document = lines.parse::<DocumentMut>().ok()?;
    let spelled = document.iter().map(|(own, _)| own).find(|own| own.eq_ignore_ascii_case(key));
    let key = spelled.unwrap_or(key).to_owned();
    if let Some(old) = document.get(&key).and_then(Item::as_value) {
        *value.decor_mut() = old.decor().clone();
    }
    document[&key] = Item::Value(value);
    Some(document.to_string())
}

/// The lines without `key`. The comments above it stay. `None` if they are no TOML, or lack it.
pub(super) fn unset(lines: &str, key: &str) -> Option<String> {
    let document = toml_edit::Document::parse(lines).ok()?;
    let (spelled, item) = document.iter().find(|(own, _)| own.eq_ignore_ascii_case(key))?;
    if item.is_value() {
        let (start, end) = (document.key(spelled)?.span()?.start, item.span()?.end);
        return Some(
            [&lines[..line_start(lines, start)], &lines[next_line(lines, end)..]].concat(),
        );
    }
    let (spelled, mut document) = (spelled.to_owned(), document.into_mut());
    document.remove(&spelled);
    Some(document.to_string())
}

/// `None` for null, which TOML lacks.
pub(super) fn value_of(data: &serde_json::Value) -> Option<Value> {
    use serde_json::Value as Json;
    Some(match data {
        Json::Null => return None,
        Json::Bool(switch) => (*switch).into(),
        Json::Number(number) => number.to_string().parse().ok()?,
        Json::String(text) => text.into(),
        Json::Array(items) => items.iter().map(value_of).collect::<Option<_>>()?,
        Json::Object(members) => members
            .iter()
            .map(|(key, value)| Some((key, value_of(value)?)))
            .collect::<Option<_>>()?,
    })
}
