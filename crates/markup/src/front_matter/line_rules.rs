//! Front matter read without a YAML parser, as a `key: value` on each line.

use super::fields::Fields;

/// Reads a block that has the shape we write, or values of plain words, which is much quicker than parsing YAML.
/// Such a block may hold control characters that YAML forbids, since we write no escape for them.
pub(super) fn read_exact(lines: &str) -> Option<Fields> {
    let mut fields = Fields::default();
    for line in lines.lines() {
        let colon = line.as_bytes().windows(2).position(|pair| pair == b": ")?;
        let (key, value) = (&line[..colon], &line[colon + 2..]);
        if !is_bare(key) || fields.get(key).is_some() {
            return None;
        }
        let values = match value.strip_prefix('[') {
            Some(items) => quoted_items(items.strip_suffix(']')?)?,
            None if is_bare(value) || is_plain_words(value) => vec![value.to_owned()],
            None => quoted_items(value).filter(|items| items.len() == 1)?,
        };
        fields.put(key, values, value.starts_with('[').then(|| value.to_owned()));
    }
    Some(fields)
}

/// Whether a value means the same to YAML and to the line rules without quotes.
pub(super) fn is_bare(value: &str) -> bool {
    let is_edge = |c: char| c.is_ascii_alphanumeric();
    value.starts_with(is_edge)
        && value.ends_with(is_edge)
        && value.chars().all(|c| is_edge(c) || matches!(c, '-' | '_' | '.' | ':'))
        && !value.eq_ignore_ascii_case("null")
}

/// Whether a value is words with no sign that means anything to YAML, as most titles are.
fn is_plain_words(value: &str) -> bool {
    value.starts_with(char::is_alphabetic)
        && value.trim_end().contains(' ')
        && !value.ends_with(' ')
        && value.chars().all(|c| c.is_alphanumeric() || " -_.,/()'".contains(c))
}

/// Reads `"a", "b"`, unless it has other escapes than the four that we write.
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

/// Reads a block that is not valid YAML. These rules never fail.
pub(super) fn read(lines: &str) -> Fields {
    let mut fields = Fields::default();
    let mut open_list = None;
    for line in lines.split(['\n', '\r']).map(str::trim).filter(|line| !line.starts_with('#')) {
        if let (Some(key), Some(item)) = (open_list, line.strip_prefix("- ")) {
            fields.push(key, unquote(item));
        } else if let Some((key, value)) = line.split_once(':') {
            let (key, value) = (key.trim(), value.trim());
            open_list = value.is_empty().then_some(key);
            match value.strip_prefix('[').and_then(|items| items.strip_suffix(']')) {
                Some(items) => {
                    let plain = |item: &str| unescape(item.trim().trim_matches(['"', '\'']));
                    fields.put(key, items.split(',').map(plain).collect(), Some(value.to_owned()));
                }
                None => fields.put(key, vec![unquote(value)], None),
            }
        }
    }
    fields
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

/// Removes the escapes in one pass, so that `\\n` is a backslash and an `n`.
fn unescape(text: &str) -> String {
    if !text.contains('\\') {
        return text.to_owned();
    }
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
