//! The anchors that people put just above a heading, to give it a further id.

use super::html::{attributes, run};
use super::ids::split_attributes;
use crate::Heading;
use crate::lines::line_start;

/// The start of the lines of anchors above `heading`, or else its own. MyST's labels are such
/// lines too.
pub(super) fn start_above(
    page: &str,
    previous: &Heading,
    heading: &Heading,
    has_labels: bool,
) -> usize {
    let (floor, mut start) = (previous.end, heading.start);
    while let Some(above) = page.get(floor..start).map(str::trim_end) {
        if !above.ends_with(['>', '}', '=']) {
            break;
        }
        let at = line_start(above, above.len());
        let line = &above[at..];
        // An anchor that touches the heading above, and not the one below, belongs to the first.
        let is_apart = page[floor + above.len()..start].matches('\n').count() > 1;
        let touches_heading = at == 0 && previous.level > 0;
        let is_label = has_labels && super::myst::label(line).is_some();
        if !is_label && (!is_anchors(line) || is_apart && touches_heading) {
            break;
        }
        start = floor + at;
    }
    start
}

/// Whether a line holds empty elements with ids, and nothing else. An indented one is in a list or
/// in code.
fn is_anchors(line: &str) -> bool {
    let mut rest = line;
    while !rest.is_empty() {
        match after_element(rest).or_else(|| after_empty_link(rest)) {
            Some(after) => rest = after.trim_start(),
            None => return false,
        }
    }
    true
}

/// What follows `<a id="x"></a>`, `<a name="x"/>` and the like.
fn after_element(text: &str) -> Option<&str> {
    let name_end = run(text, text.starts_with('<').then_some(1)?, |c| c.is_ascii_alphabetic());
    let name = text[1..name_end].to_ascii_lowercase();
    let (found, end) = attributes(text, name_end);
    let has = |wanted: &str| found.iter().any(|(name, _)| name.eq_ignore_ascii_case(wanted));
    if !["a", "span", "div"].contains(&&*name) || !(has("id") || has("name")) {
        return None;
    }
    let rest = text[end..].strip_prefix('>')?.trim_start();
    let closer = format!("</{name}>");
    match rest.split_at_checked(closer.len()) {
        Some((start, after)) if start.eq_ignore_ascii_case(&closer) => Some(after),
        // People leave an `<a name>` open, whereas an open `<div>` holds what follows.
        _ => (text[..end].ends_with('/') || name == "a" && !has("href")).then_some(rest),
    }
}

/// What follows `[](){#x}`.
fn after_empty_link(text: &str) -> Option<&str> {
    let list = text.strip_prefix("[]()").or_else(|| text.strip_prefix("[]"))?;
    let (list, rest) = list.split_at(list.find('}')? + 1);
    let (before, id) = split_attributes(list)?;
    (before.is_empty() && !id.is_empty()).then_some(rest)
}
