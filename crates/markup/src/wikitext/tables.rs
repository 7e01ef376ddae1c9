//! Tables, which run from a line with `{|` to one with `|}`.

use std::ops::Range;

use super::tags::Tags;
use crate::lines::next_line;

pub(super) const END: &str = "|}";

/// The outermost tables, each up to the end of the line before its `|}`.
pub(super) fn find(page: &str, extension_tags: &'static [&'static str]) -> Vec<Range<usize>> {
    let mut hidden = Tags::new(page, extension_tags).all(0).map(|(_, span)| span).peekable();
    let (mut tables, mut open, mut at) = (Vec::new(), Vec::new(), 0);
    while at < page.len() {
        let next = next_line(page, at);
        while hidden.next_if(|span| span.end <= at).is_some() {}
        let line = page[at..next].trim_start();
        if hidden.peek().is_none_or(|span| span.start >= at) {
            if line.trim_start_matches([':', ' ']).starts_with("{|") {
                open.push(at);
            } else if is_end(line)
                && let Some(start) = open.pop()
                && open.is_empty()
            {
                tables.push(start..page[..at].trim_end().len());
            }
        }
        at = next;
    }
    tables
}

/// `|}}` ends a template call.
fn is_end(line: &str) -> bool {
    line.strip_prefix(END).is_some_and(|rest| !rest.starts_with('}'))
}

/// Cells without a `|-` before them would lengthen the last row, so they get one.
pub(super) fn as_rows(text: &str) -> Option<String> {
    let first = text.trim_start();
    let count = |is_marker: fn(&str) -> bool| {
        text.lines().filter(|line| is_marker(line.trim_start())).count()
    };
    let ends_the_table = count(is_end) > count(|line| line.starts_with("{|"));
    if !first.starts_with(['|', '!']) || ends_the_table {
        return None;
    }
    Some(if first.starts_with("|-") { text.to_owned() } else { format!("|-\n{text}") })
}
