//! The tags in a piece of HTML or JSX, with their attributes.

use std::ops::Range;

pub(super) struct HtmlTag<'a> {
    pub name: &'a str,
    pub is_end_tag: bool,
    /// Whether it ends in `/>`.
    pub closes_itself: bool,
    pub offset: usize,
    /// Each attribute's name, and the place of its value.
    pub attributes: Vec<(&'a str, Range<usize>)>,
}

/// The tags in `span` of `source`, outside comments and scripts.
pub(super) fn tags(source: &str, span: Range<usize>) -> Vec<HtmlTag<'_>> {
    let (html, mut at) = (&source[..span.end], span.start);
    let after = |from: usize, closer: &str| {
        html[from..].find(closer).map_or(html.len(), |found| from + found + closer.len())
    };
    let mut tags = Vec::new();
    while let Some(found) = html[at..].find('<') {
        let offset = at + found;
        if html[offset..].starts_with("<!--") {
            at = after(offset + 2, "-->");
            continue;
        }
        let is_end_tag = html[offset..].starts_with("</");
        let name_start = offset + 1 + usize::from(is_end_tag);
        at = run(html, name_start, |c| c.is_ascii_alphanumeric() || c == '-');
        let name = &html[name_start..at];
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            continue;
        }
        let (attributes, end) = attributes(html, at);
        let closes_itself = html[..end].ends_with('/');
        at = if name == "script" && !is_end_tag { after(end, "</script") } else { end };
        tags.push(HtmlTag { name, is_end_tag, closes_itself, offset, attributes });
    }
    tags
}

/// The attributes from `at` on, and the offset of the `>` that ends them.
pub(super) fn attributes(html: &str, mut at: usize) -> (Vec<(&str, Range<usize>)>, usize) {
    let mut attributes = Vec::new();
    loop {
        let start = run(html, at, char::is_whitespace);
        at = run(html, start, |c| !c.is_whitespace() && !"=<>".contains(c));
        let equals = run(html, at, char::is_whitespace);
        if !html[equals..].starts_with('=') {
            if at == start {
                return (attributes, at);
            }
            continue;
        }
        let name = &html[start..at];
        let first = run(html, equals + 1, char::is_whitespace);
        let value = match html[first..].chars().next() {
            Some(quote @ ('"' | '\'')) => first + 1..run(html, first + 1, |c| c != quote),
            Some('{') => first..run(html, first, |c| c != '}'),
            _ => first..run(html, first, |c| !c.is_whitespace() && c != '>'),
        };
        at = value.end + usize::from(html[value.end..].starts_with(['"', '\'', '}']));
        attributes.push((name, value));
    }
}

/// The end of the run of `wanted` characters that starts at `from`.
pub(super) fn run(text: &str, from: usize, wanted: impl Fn(char) -> bool) -> usize {
    text.len() - text[from..].trim_start_matches(wanted).len()
}
