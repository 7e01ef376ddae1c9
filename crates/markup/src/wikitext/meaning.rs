//! The named footnotes of a page, and the tags that mark what other pages include of it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::tags::{Hidden, INCLUDE_ONLY, Tags};
use crate::lines::one_line;
use crate::meaning::{Citation, Kind};
use crate::{Definition, Marker, Meaning};

/// The extension tags whose content may have footnotes.
const HOLDERS: [&str; 4] = ["references", "poem", "gallery", "indicator"];
const INCLUDE_ONLY_END: &str = "</includeonly>";

pub(super) fn meaning(page: &str, extension_tags: &'static [&'static str]) -> Meaning {
    let mut meaning = Meaning::default();
    let mut done = 0;
    for (hidden, span) in Tags::new(page, extension_tags).all(0) {
        add_stray_ends(&mut meaning, page, done..span.start);
        done = span.end;
        let is_empty_tag = page[span.clone()].ends_with("/>");
        match hidden {
            Hidden::Element { name: "ref", content } => {
                add_citation(&mut meaning, page, span, content, "")
            }
            Hidden::Element { name, content } if HOLDERS.contains(&name) => {
                let group = attribute(page, span.start..content.start, "group")
                    .map_or("", |group| &page[group]);
                for (inner, span) in
                    Tags::new(&page[..content.end], extension_tags).all(content.start)
                {
                    if let Hidden::Element { name: "ref", content } = inner {
                        add_citation(&mut meaning, page, span, content, group);
                    }
                }
            }
            Hidden::Element { name: INCLUDE_ONLY, content }
                if content.end == span.end && !is_empty_tag =>
            {
                meaning.markers.push(Marker::new("<includeonly>", true, span.start));
            }
            Hidden::Element { name, .. } if !is_empty_tag => {
                let bare = name.trim_start_matches('/');
                if ["noinclude", "onlyinclude"].contains(&bare) {
                    meaning.markers.push(Marker::new(
                        format!("<{bare}>"),
                        bare == name,
                        span.start,
                    ));
                }
            }
            Hidden::Comment { is_closed: false } => {
                meaning.markers.push(Marker::new("<!--", true, span.start))
            }
            _ => {}
        }
    }
    add_stray_ends(&mut meaning, page, done..page.len());
    meaning
}

/// A pair of `<includeonly>` tags is hidden as a whole, so an end that shows has lost its start.
fn add_stray_ends(meaning: &mut Meaning, page: &str, span: Range<usize>) {
    let ends = page[span.clone()].match_indices(INCLUDE_ONLY_END);
    meaning
        .markers
        .extend(ends.map(|(at, _)| Marker::new("<includeonly>", false, span.start + at)));
}

fn add_citation(
    meaning: &mut Meaning,
    page: &str,
    span: Range<usize>,
    content: Range<usize>,
    group: &str,
) {
    let tag = span.start..content.start;
    let Some(name) = attribute(page, tag.clone(), "name") else { return };
    let label = match attribute(page, tag, "group").map_or(group, |group| &page[group]) {
        "" => format!("ref {}", &page[name.clone()]),
        group => format!("ref {group}:{}", &page[name.clone()]),
    };
    let value = one_line(&page[content], usize::MAX);
    if !value.is_empty() {
        let definition = Definition { span: span.clone(), value, kind: Kind::Citation };
        meaning.definitions.entry(label.clone()).or_insert(definition);
    }
    meaning.uses.push((label.clone(), span.start));
    meaning.citations.push(Citation { label, span, name_end: name.end });
}

/// The place of an attribute's value in `tag`, without quotes and blanks.
fn attribute(page: &str, tag: Range<usize>, wanted: &str) -> Option<Range<usize>> {
    static ATTRIBUTES: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new(r#"[A-Za-z]+\s*=\s*(?:"[^"]*"|'[^']*'|\S+)"#).ok());
    let source = page[tag.clone()].trim_end_matches('>').trim_end_matches('/');
    ATTRIBUTES.as_ref()?.find_iter(source).find_map(|found| {
        let (name, value) = found.as_str().split_once('=')?;
        let value = value.trim_start().trim_start_matches(['"', '\'']).trim_start();
        let start = tag.start + found.end() - value.len();
        let length = value.trim_end_matches(['"', '\'']).trim_end().len();
        (length > 0 && name.trim_end().eq_ignore_ascii_case(wanted))
            .then_some(start..start + length)
    })
}
