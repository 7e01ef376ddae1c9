//! Arguments as clients really send them, checked against a tool's schema.

use std::collections::HashSet;

use serde_json::{Map, Value};
use wikismith_markup::lines::one_line;
use wikismith_wiki::{Error, Result, limits};

use super::blanks;
use super::schema::{Definition, Length, properties, required};
use crate::operation::Operation;
use crate::pages::{ApplyEdit, EditPages};

/// A name that a tool lacks, and the one that it has in its place.
const ALIASES: [(&str, &str); 3] =
    [("section", "section_anchor"), ("section_anchor", "section"), ("new_text", "content")];
const LIST_ITEMS: usize = 200;
const ITEM_CHARS: usize = 1_000;

pub(super) fn check(
    tool: &str,
    schema: &Map<String, Value>,
    arguments: Map<String, Value>,
) -> Result<Map<String, Value>> {
    let valid = || {
        let names: Vec<&str> = properties(schema).map(|(name, _)| name).collect();
        format!("{tool} takes: {}.", names.join(", "))
    };
    let property = |wanted: &str| properties(schema).find(|(name, _)| *name == wanted);
    let is_absent = |name: &str| {
        !required(schema).any(|needed| needed == name)
            && !blanks::has_meaning(tool, name, &arguments)
    };
    let blank = arguments.iter().filter(|(name, value)| *value == "" && is_absent(name));
    let absent: HashSet<String> = blank.map(|(name, _)| name.clone()).collect();
    let mut checked = Map::new();
    for (given, value) in arguments.into_iter().filter(|(_, value)| !value.is_null()) {
        let alias = || {
            ALIASES.iter().filter(|(alias, _)| *alias == given).find_map(|(_, name)| property(name))
        };
        let Some((name, schema)) = property(&given).or_else(alias) else {
            let message = format!("Unknown argument {:?}", one_line(&given, 80));
            return Err(Error::invalid(message, valid()));
        };
        if absent.contains(&given) {
            continue;
        }
        let value = coerce(name, schema, value)?;
        if checked.get(name).is_some_and(|earlier| *earlier != value) {
            let message = format!("`{name}` is given twice, under two names");
            return Err(Error::invalid(message, valid()));
        }
        checked.insert(name.to_owned(), value);
    }
    match required(schema).find(|name| !checked.contains_key(*name)) {
        Some(missing) => {
            Err(Error::invalid(format!("The argument `{missing}` is missing"), valid()))
        }
        None => Ok(checked),
    }
}

/// Decodes a value that was sent as another type, where its meaning is certain.
fn coerce(name: &str, schema: &Value, value: Value) -> Result<Value> {
    let wrong = |wanted: &str, value: &Value| {
        let message =
            format!("`{name}` must be {wanted}, not {}", one_line(&value.to_string(), 80));
        Error::invalid(message, format!("Correct `{name}`, then retry."))
    };
    let word = |value: &Value| {
        value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_lowercase())
    };
    if let Some(values) = schema["enum"].as_array() {
        let known = values.iter().find(|known| **known == word(&value)).cloned();
        return known.ok_or_else(|| wrong(&format!("one of {}", schema["enum"]), &value));
    }
    match (schema["type"].as_str().unwrap_or_default(), value) {
        ("string", Value::String(text)) => limits::check_text(name, &text).map(|()| text.into()),
        // A fraction has lost its own digits by now: 1.10 reads as 1.1.
        ("string", Value::Number(number)) if !number.is_f64() => Ok(number.to_string().into()),
        ("string", Value::Number(_)) => Err(Error::invalid(
            format!("`{name}` must be a string, since a number may not keep its digits"),
            format!("Put `{name}` in quotes, then retry."),
        )),
        ("object", Value::Object(members)) => {
            let own = schema.as_object().ok_or_else(|| wrong("something else", &Value::Null))?;
            check(&format!("Each of `{name}`"), own, members).map(Value::from)
        }
        ("object", value) => Err(wrong("a list of objects", &value)),
        ("string", value) => Err(wrong("a string", &value)),
        ("boolean", value) => word(&value)
            .parse::<bool>()
            .map(Value::from)
            .map_err(|_| wrong("true or false", &value)),
        ("integer", value) => {
            let number = word(&value);
            let number = number.strip_suffix(".0").unwrap_or(&number).parse::<u64>();
            number.map(Value::from).map_err(|_| wrong("a whole number, 0 or more", &value))
        }
        (_, Value::Array(items)) if items.len() <= LIST_ITEMS => {
            let items = items
                .into_iter()
                .zip(1..)
                .map(|(item, position)| {
                    let at = |error: Error| Error {
                        message: format!("{} (item {position})", error.message),
                        ..error
                    };
                    coerce(name, &schema["items"], item).map_err(at)
                })
                .collect::<Result<Vec<_>>>()?;
            let what = format!("item of `{name}`");
            items
                .iter()
                .filter_map(Value::as_str)
                .try_for_each(|item| limits::check_chars(&what, item, ITEM_CHARS))?;
            Ok(items.into())
        }
        (_, Value::String(text)) if !text.trim_start().starts_with('[') && !text.contains(',') => {
            coerce(name, schema, vec![text].into())
        }
        (_, value) => {
            match value.as_str().and_then(|text| serde_json::from_str::<Vec<Value>>(text).ok()) {
                Some(items) => coerce(name, schema, items.into()),
                None => Err(wrong(&format!("a list of at most {LIST_ITEMS} items"), &value)),
            }
        }
    }
}

/// The list of edits in a file for `wikismith apply`, bare or as the key `edits`. There a version
/// may be left out.
pub fn edits_in(text: &str) -> Result<Vec<ApplyEdit>> {
    let hint = r#"Give a list such as [{"page_id": "setup", "section_anchor": "ports", "old_text": "80", "new_text": "8080"}]."#;
    let invalid = |cause: serde_json::Error| {
        Error::invalid(format!("The edits cannot be read: {cause}"), hint)
    };
    let given = match serde_json::from_str(text).map_err(invalid)? {
        Value::Object(mut members) if members.len() == 1 => {
            members.shift_remove("edits").unwrap_or_default()
        }
        list => list,
    };
    let mut schema =
        Definition::of::<EditPages>(EditPages::TOOLSET, Length::Brief).schema["properties"]["edits"].clone();
    if let Some(required) = schema["items"]["required"].as_array_mut() {
        required.retain(|name| name != "expected_version");
    }
    serde_json::from_value(coerce("edits", &schema, given)?).map_err(invalid)
}
