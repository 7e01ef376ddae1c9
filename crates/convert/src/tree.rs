//! Pandoc's tree of a document, in which each element is `{"t": kind, "c": content}`.

use serde_json::{Map, Value};
use wikismith_wiki::Result;

pub(crate) fn element(kind: &str, content: impl Into<Value>) -> Value {
    let members = [("t".to_owned(), kind.into()), ("c".to_owned(), content.into())];
    Value::Object(Map::from_iter(members))
}

pub(crate) fn kind(value: &Value) -> &str {
    value["t"].as_str().unwrap_or_default()
}

/// The items of a list. Anything else has none.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// An element's id, classes and other attributes, all empty.
pub(crate) fn no_attributes() -> Value {
    vec![Value::from(""), Value::Array(Vec::new()), Value::Array(Vec::new())].into()
}

/// Gives `change` every element, those inside it first. The parser of JSON bounds the depth.
pub(crate) fn walk(
    value: &mut Value,
    change: &mut dyn FnMut(&mut Value) -> Result<()>,
) -> Result<()> {
    match value {
        Value::Array(items) => items.iter_mut().try_for_each(|item| walk(item, change)),
        Value::Object(members) => {
            members.values_mut().try_for_each(|member| walk(member, change))?;
            if kind(value).is_empty() { Ok(()) } else { change(value) }
        }
        _ => Ok(()),
    }
}

/// The words in `value`, without any markup.
pub(crate) fn plain_text(value: &Value) -> String {
    match (kind(value), value) {
        ("Str" | "MetaString", _) => value["c"].as_str().unwrap_or_default().to_owned(),
        ("Code", _) => value["c"][1].as_str().unwrap_or_default().to_owned(),
        ("Space" | "SoftBreak" | "LineBreak", _) => " ".to_owned(),
        ("Note" | "Image", _) => String::new(),
        (_, Value::Array(items)) => items.iter().map(plain_text).collect(),
        (_, Value::Object(members)) => members.values().map(plain_text).collect(),
        _ => String::new(),
    }
}

/// Puts the content of each `Div` and `Span` in its place. A wiki's syntax has them only as HTML.
pub(crate) fn unwrap_groups(value: &mut Value) {
    match value {
        Value::Array(items) => {
            items.iter_mut().for_each(unwrap_groups);
            let unwrapped = |mut item: Value| match kind(&item) {
                "Div" | "Span" => {
                    item["c"][1].as_array_mut().map(std::mem::take).unwrap_or_default()
                }
                _ => vec![item],
            };
            *items = std::mem::take(items).into_iter().flat_map(unwrapped).collect();
        }
        Value::Object(members) => members.values_mut().for_each(unwrap_groups),
        _ => {}
    }
}
