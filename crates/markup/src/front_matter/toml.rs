//! Front matter as TOML, between lines of `+++`.

use toml_edit::{DocumentMut, Item, Value};

use super::fields::Fields;
use crate::lines::one_line;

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
