//! Front matter that is a JSON object without fences, as Hugo allows.

use std::collections::HashMap;

use serde_json::value::RawValue;

/// An object with none of these is more likely the page's text.
const USUAL_KEYS: [&str; 7] = ["title", "date", "draft", "slug", "url", "weight", "aliases"];

type Object<'a> = HashMap<String, &'a RawValue>;

/// The length of the front matter that `text` starts with.
pub(super) fn length(text: &str) -> Option<usize> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Object<'_>>();
    let object = values.next()?.ok()?;
    let is_usual = |key: &String| USUAL_KEYS.contains(&&*key.to_lowercase());
    object.keys().any(is_usual).then(|| values.byte_offset())
}

/// The object with `key` set. A new key comes first, laid out as the one that follows it.
pub(super) fn set(source: &str, key: &str, value: &serde_json::Value) -> Option<String> {
    let object: Object<'_> = serde_json::from_str(source).ok()?;
    if let Some((_, old)) = object.iter().find(|(own, _)| own.eq_ignore_ascii_case(key)) {
        let start = old.get().as_ptr().addr() - source.as_ptr().addr();
        return Some(format!("{}{value}{}", &source[..start], &source[start + old.get().len()..]));
    }
    let inside = source.strip_prefix('{')?;
    let gap = &inside[..inside.len() - inside.trim_start().len()];
    Some(format!("{{{gap}{}: {value},{inside}", serde_json::Value::from(key)))
}

/// The object without `key`.
pub(super) fn unset(source: &str, key: &str) -> Option<String> {
    let object: Object<'_> = serde_json::from_str(source).ok()?;
    let end_of =
        |value: &RawValue| value.get().as_ptr().addr() - source.as_ptr().addr() + value.get().len();
    let end = end_of(object.iter().find(|(own, _)| own.eq_ignore_ascii_case(key))?.1);
    let earlier = object.values().map(|value| end_of(value)).filter(|other| *other < end).max();
    // A member takes the comma before it along, and the first one takes the comma after it.
    let (start, rest) = match earlier {
        Some(start) => (start, &source[end..]),
        None => (1, source[end..].trim_start().strip_prefix(',').unwrap_or(&source[end..])),
    };
    Some([&source[..start], rest].concat())
}
