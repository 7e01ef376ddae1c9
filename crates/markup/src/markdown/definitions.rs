//! The `[label]: destination` lines of a page, repeated ones too.

use std::collections::HashMap;

use pulldown_cmark::RefDefs;

use super::links::markdown_link;
use super::parser::{Spans, parser};
use crate::lines::{line_start, next_line};
use crate::{Link, LinkRole};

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
