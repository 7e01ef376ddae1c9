//! The reply budget: measuring JSON, and cutting it to size.

use serde_json::{Map, Value, json};
use wikismith_wiki::Error;

/// Strings up to this long are names and versions, which are of no use when cut.
const SHORT: usize = 100;
/// What other code has sized, or a caller needs whole in order to go on.
const NEVER_CUT: [&str; 6] =
    ["content", "next_cursor", "page_id", "filename", "page_name", "sub_url"];
const FLAG_BYTES: usize = r#","_truncated":true"#.len();

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget {
    pub bytes: usize,
    /// Whether lists come in pages. A person at a terminal gets them whole.
    pub is_paged: bool,
}

impl Budget {
    pub const UNBOUNDED: Self = Self { bytes: usize::MAX / 4, is_paged: false };

    pub fn of(bytes: usize) -> Self {
        Self { bytes, is_paged: true }
    }

    /// Cuts the largest parts of a reply until it fits. Each gets a flag, such as `diff_truncated`.
    pub fn fit(self, mut reply: Value) -> Value {
        shrink(&mut reply, self.bytes);
        reply
    }
}

/// An error as callers see it.
pub fn failure(error: Error, budget: Budget) -> Value {
    let mut reply = json!({"error": error.message, "kind": error.kind, "hint": error.hint});
    for (key, value) in error.details {
        reply[key] = value;
    }
    if size(&reply) > budget.bytes && reply.get("current_text").is_some() {
        // A version comes only with text that was read whole.
        reply["hint"] =
            "Nothing was written. Read the section again, then retry with its `section_version`."
                .into();
        reply.as_object_mut().and_then(|reply| reply.shift_remove("section_version"));
    } else if size(&reply) > budget.bytes && reply.get("sections").is_some() {
        reply["hint"] =
            "Use an anchor from `sections`. Read the page with outline_only for the rest of them."
                .into();
    }
    budget.fit(reply)
}

/// The length of a value's compact JSON.
pub fn size(value: &impl serde::Serialize) -> usize {
    struct Counter(usize);
    impl std::io::Write for Counter {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            self.0 += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }
    let mut counter = Counter(0);
    serde_json::to_writer(&mut counter, value).map_or(usize::MAX / 2, |()| counter.0)
}

/// The longest start of `text` that takes at most `room` bytes inside a JSON string.
pub fn start_within(text: &str, room: usize) -> &str {
    let mut used = 0;
    let end = text.bytes().position(|byte| {
        used += match byte {
            b'"' | b'\\' | b'\n' | b'\r' | b'\t' | 0x08 | 0x0c => 2,
            ..0x20 => 6,
            _ => 1,
        };
        used > room
    });
    &text[..end.map_or(text.len(), |end| text.floor_char_boundary(end))]
}

/// The keys of both objects. Null stands for a key that has no value, and is left out.
pub fn merge(first: Value, second: Value) -> Value {
    let members = [first, second]
        .into_iter()
        .flat_map(|value| if let Value::Object(members) = value { members } else { Map::new() });
    Value::Object(members.filter(|(_, value)| !value.is_null()).collect())
}

pub fn shrink(value: &mut Value, room: usize) {
    match value {
        Value::String(text) if size(text) > room.max(SHORT) => {
            let start = start_within(text, room.max(SHORT) - "\"…\"".len());
            *text = format!(
                "{}…",
                &start[..start
                    .rfind('\n')
                    .filter(|end| 2 * end > start.len())
                    .map_or(start.len(), |end| end + 1)]
            );
        }
        Value::Array(items) => {
            let mut used = 1;
            let fitting = items.iter().take_while(|item| {
                used += size(item) + 1;
                used <= room
            });
            let fitting = fitting.count();
            items.truncate(fitting);
        }
        Value::Object(members) => shrink_members(members, room),
        _ => {}
    }
}

/// Halves the largest member again and again, so that no one of them takes all the loss.
fn shrink_members(members: &mut Map<String, Value>, room: usize) {
    let mut spent: Vec<String> = NEVER_CUT.map(String::from).into();
    while let Some(excess) = size(members).checked_sub(room).filter(|&excess| excess > 0) {
        let sizes = members
            .iter()
            .filter(|(key, _)| !spent.contains(key))
            .map(|(key, value)| (size(value), key.clone()));
        let Some((before, key)) = sizes.max() else { return empty_objects(members) };
        let Some(value) = members.get_mut(&key) else { return };
        shrink(
            value,
            before.saturating_sub(excess + key.len() + FLAG_BYTES).max(before / 2).min(room),
        );
        if size(value) >= before {
            spent.push(key);
        } else if !value.is_object() {
            members.insert(format!("{key}_truncated"), true.into());
        }
    }
}

/// The last resort under a tiny budget: an object that is all short strings goes as a whole.
fn empty_objects(members: &mut Map<String, Value>) {
    let can_go = |inner: &Map<String, Value>| {
        !inner.is_empty() && !NEVER_CUT.iter().any(|key| inner.contains_key(*key))
    };
    let keys: Vec<String> = members
        .iter()
        .filter(|(_, value)| value.as_object().is_some_and(can_go))
        .map(|(key, _)| key.clone())
        .collect();
    for key in keys {
        members.insert(format!("{key}_truncated"), true.into());
        members.insert(key, json!({}));
    }
}
