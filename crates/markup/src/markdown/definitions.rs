//! The `[label]: destination` lines of a page, repeated ones too.

use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::RefDefs;

use super::links::markdown_link;
use super::parser::{Spans, parser};
use crate::lines::{line_start, next_line};
use crate::{Link, LinkRole, Splice};

/// CommonMark allows a label no more characters than this.
const LONGEST_LABEL: usize = 999;

/// What the parser's events show about definitions.
#[derive(Default)]
pub(super) struct Uses {
    /// The labels that are used, in lower case, and what for.
    pub roles: HashMap<String, LinkRole>,
    /// The links that name a definition, and HTML. No definition starts in these.
    pub other_markup: Spans,
}

/// A link for each definition. Of several with one label only the first is used, or with
/// `last_wins` the last, but a move has to repair them all.
pub(super) fn links(
    text: &str,
    firsts: &RefDefs<'_>,
    uses: &Uses,
    code: &Spans,
    last_wins: bool,
) -> Vec<Link> {
    // By the start of each label's first definition.
    let mut by_label: HashMap<usize, (LinkRole, Vec<Link>)> = HashMap::new();
    for (label, first) in firsts.iter() {
        let role = uses.roles.get(&label.to_lowercase()).copied().unwrap_or(LinkRole::Unused);
        let link = markdown_link(text, first.span.clone(), "]:", &first.dest, LinkRole::Unused);
        by_label.insert(first.span.start, (role, Vec::from_iter(link)));
    }
    for end in memchr::memmem::find_iter(text.as_bytes(), "]:")
        .take_while(|_| firsts.iter().next().is_some())
    {
        let near = end.saturating_sub(LONGEST_LABEL);
        let Some(start) = memchr::memrchr(b'[', &text.as_bytes()[near..end]).map(|at| near + at)
        else {
            continue;
        };
        let first = firsts.get(&text[start + 1..end]).filter(|first| first.span.end <= start);
        if let Some(first) =
            first.filter(|_| !code.contains(start) && !uses.other_markup.contains(start))
        {
            by_label
                .entry(first.span.start)
                .and_modify(|(_, links)| links.extend(repeat_at(text, start)));
        }
    }
    let with_role = |(role, mut links): (LinkRole, Vec<Link>)| {
        let used = if last_wins { links.last_mut() } else { links.first_mut() };
        used.into_iter().for_each(|link| link.role = role);
        links
    };
    by_label.into_values().flat_map(with_role).collect()
}

/// The parser keeps no repeated definition, so this one is parsed alone.
fn repeat_at(text: &str, start: usize) -> Option<Link> {
    let only_markers = |c: char| c.is_whitespace() || c.is_ascii_digit() || ">-*+.)".contains(c);
    text[line_start(text, start)..start].chars().all(only_markers).then_some(())?;
    let alone = parser(&text[start..next_line(text, start)]);
    let (_, found) = alone.reference_definitions().iter().next()?;
    markdown_link(text, start..start + found.span.end, "]:", &found.dest, LinkRole::Unused)
}

/// Makes the link or definition that starts at `at` name `new`. In `[text]` the label is also what
/// readers see, so there it stays, unless `is_bare_label`.
pub(super) fn relabel(
    text: &str,
    at: usize,
    old: &str,
    new: &str,
    is_bare_label: bool,
) -> Option<Splice> {
    let brackets = text[at..].match_indices('[').map(|(open, _)| at + open);
    let labels = brackets.filter_map(|open| Some(open..open + text[open..].find(']')? + 1));
    let is_old = |span: &Range<usize>| {
        text[span.start + 1..span.end - 1]
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
            .to_lowercase()
            == old
    };
    let span = labels.into_iter().find(is_old)?;
    let after = &text[span.end..];
    let span = if is_bare_label || text[..span.start].ends_with(']') && span.start > at {
        span
    } else {
        let second = after.starts_with('[').then(|| after.find(']')).flatten();
        span.end..span.end + second.map_or(0, |close| close + 1)
    };
    Some(Splice { span, text: format!("[{new}]") })
}
