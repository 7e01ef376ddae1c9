//! What is protected in a page of any syntax: addresses, tags, and most of its front matter.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Patterns, Protected};
use crate::Syntax;
use crate::front_matter::parse_date;

/// The keys whose value gives a page its address.
const ADDRESS_KEYS: [&str; 4] = ["slug", "id", "url", "permalink"];

static EVERYWHERE: LazyLock<Patterns> = LazyLock::new(|| {
    Patterns::new(&[
        (
            r#"(?-u:\b)(?:[a-zA-Z][a-zA-Z0-9+.-]*://|mailto:|www\.)[^\s<>"'\])|]+"#,
            Protected::LinkTarget,
        ),
        (r"[A-Za-z0-9._+-]+@[A-Za-z0-9-]+\.[A-Za-z0-9.-]+", Protected::LinkTarget),
        (
            r#"</?[A-Za-z][A-Za-z0-9.:-]*(?:\s+[A-Za-z_:@{][^\s=<>]*(?:\s*=\s*(?:"[^"]*"|'[^']*'|\{[^<>]*\}|[^\s<>]+))?)*\s*/?>"#,
            Protected::Markup,
        ),
        (r"&[A-Za-z0-9#]+;", Protected::Markup),
        (r"(?s)\{\{.*?\}\}|\{%.*?%\}", Protected::Markup),
    ])
});

/// A key, with the separator after it.
static KEY: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(r#"^\s*(?:- +)?["']?([^\s:="'#\[-][^:="']*?)["']?\s*(?::(?:\s|$)|=)"#).ok()
});

impl Syntax {
    /// In any order, and they may overlap. The links in [`Syntax::survey`] are left to the caller,
    /// since only a wiki knows which part of one is its target.
    pub fn protected(self, page: &str) -> Vec<(Range<usize>, Protected)> {
        let mut spans = self.dialect().protected(page);
        spans.extend(EVERYWHERE.find(page));
        if let Some(lines) = self.dialect().front_matter(page).filter(|lines| !lines.is_empty()) {
            spans.extend(
                [0..lines.start, lines.end..self.body_start(page)]
                    .map(|fence| (fence, Protected::Markup)),
            );
            spans.extend(in_front_matter(page, lines));
        }
        spans
    }
}

fn in_front_matter(page: &str, lines: Range<usize>) -> Vec<(Range<usize>, Protected)> {
    let (mut spans, mut start) = (Vec::new(), lines.start);
    for line in page[lines].split_inclusive('\n') {
        let key = KEY.as_ref().and_then(|key| key.captures(line));
        let name = key.as_ref().and_then(|key| key.get(1)).map_or("", |name| name.as_str());
        let is_table = line.starts_with('[');
        let value = start
            + key
                .and_then(|key| key.get(0))
                .map_or(if is_table { line.len() } else { 0 }, |key| key.end());
        let end = start + line.len();
        spans.push((start..value, Protected::FrontMatterKey));
        if ADDRESS_KEYS.contains(&name) {
            spans.push((value..end, Protected::Address));
        } else if parse_date(page[value..end].trim().trim_matches(['"', '\''])).is_some() {
            spans.push((value..end, Protected::Date));
        }
        start = end;
    }
    spans
}
