//! Front matter as RCS writes and reads it: a `key: value` on each line.

use super::{Key, Metadata};

/// Reads a block that has exactly the shape we write, which most have. Such a block may hold
/// control characters that YAML forbids, since RCS knows no escape for them.
pub(super) fn read_exact(lines: &str) -> Option<Metadata> {
    let mut metadata = Metadata::default();
    for line in lines.lines() {
        let (name, value) = line.split_once(": ")?;
        let key = Key::ALL
            .into_iter()
            .find(|key| key.name() == name)
            .filter(|&key| !metadata.has(key))?;
        let values = match value.strip_prefix('[') {
            Some(items) if key.is_list() => quoted_items(items.strip_suffix(']')?)?,
            _ if is_bare(value) => vec![value.to_owned()],
            _ => quoted_items(value).filter(|items| items.len() == 1)?,
        };
        metadata.put(key, values);
    }
    Some(metadata)
}

/// Whether a value means the same to YAML and to RCS without quotes.
pub(super) fn is_bare(value: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    value.starts_with(is_edge)
        && value.ends_with(is_edge)
        && value.chars().all(|c| is_edge(c) || "-_.:".contains(c))
        && !value.eq_ignore_ascii_case("null")
}

/// `"a", "b"`, with no other escapes than RCS's four.
fn quoted_items(mut rest: &str) -> Option<Vec<String>> {
    let mut items = Vec::new();
    while !rest.is_empty() {
        let inner = rest.strip_prefix(if items.is_empty() { "\"" } else { ", \"" })?;
        let mut end = inner.find(['"', '\\'])?;
        while let Some(escaped) = inner[end..].strip_prefix('\\') {
            end += 2 + escaped.strip_prefix(['\\', '"', 'n', 'r'])?.find(['"', '\\'])?;
        }
        items.push(unescape(&inner[..end]));
        rest = &inner[end + 1..];
    }
    Some(items)
}

/// RCS's rules, which never fail. Unlike RCS we also read the items of a block list.
pub(super) fn read(lines: &str) -> Metadata {
    let mut metadata = Metadata::default();
    let mut open_list = None;
    for line in lines.split(['\n', '\r']).map(str::trim) {
        if let (Some(key), Some(item)) = (open_list, line.strip_prefix("- ")) {
            metadata.values[key as usize].get_or_insert_default().push(unquote(item));
        } else if let Some((name, value)) = line.split_once(':') {
            let (key, value) = (Key::parse(name), value.trim());
            open_list = key.filter(|key: &Key| key.is_list() && value.is_empty());
            let Some(key) = key else { continue };
            match value.strip_prefix('[').and_then(|items| items.strip_suffix(']')) {
                Some(items) if key.is_list() => {
                    let items = items
                        .split(',')
                        .map(|item| unescape(item.trim().trim_matches(['"', '\''])));
                    metadata.put(key, items.collect());
                }
                _ => metadata.put(key, vec![unquote(value)]),
            }
        }
    }
    metadata
}

pub(super) fn unquote(value: &str) -> String {
    let value = value.trim();
    let inside = |quote: char| value.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).map_or_else(|| value.to_owned(), unescape)
}

pub(super) fn quote(text: &str) -> String {
    let escaped =
        text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r");
    format!("\"{escaped}\"")
}

/// One pass, so that `\\n` is a backslash and an `n`.
fn unescape(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        plain.push(match chars.next_if(|next| c == '\\' && "\\\"nr".contains(*next)) {
            Some('n') => '\n',
            Some('r') => '\r',
            escaped => escaped.unwrap_or(c),
        });
    }
    plain
}
