//! The places of links in Markdown's source.

use std::ops::Range;

use super::html::run;
use super::parser::Spans;
use crate::{Link, LinkRole, LinkStyle};

const WIKI_LINK_BYTES: usize = 1_000;
/// Some wikis write a table of contents like a link.
const MACROS: [&str; 2] = ["_TOC_", "_TOSP_"];

/// What starts the target of a `[wiki_page:Page]`.
pub const GITLAB_PAGE_PREFIX: &str = "wiki_page:";

/// The parser gives a destination's value but not its place, so that is found after `opener`.
pub(super) fn markdown_link(
    source: &str,
    span: Range<usize>,
    opener: &str,
    target: &str,
    role: LinkRole,
) -> Option<Link> {
    let whole = &source[span.clone()];
    // A label or a title can hold the opener too, so prefer the place that spells the target.
    let places = || whole.rmatch_indices(opener).take(8).map(|(at, _)| destination(whole, at + 2));
    let place =
        places().find(|place| &whole[place.clone()] == target).or_else(|| places().next())?;
    let target_span = span.start + place.start..span.start + place.end;
    Some(Link { style: LinkStyle::Markdown, role, target: target.to_owned(), target_span, span })
}

fn destination(link: &str, from: usize) -> Range<usize> {
    let mut start = run(link, from, char::is_whitespace);
    if link[from..start].contains('\n') {
        // In a quote, the next line starts with the quote's markers.
        start = run(link, start, |c| c.is_whitespace() || c == '>');
    }
    let angled = link[start..].starts_with('<');
    let start = start + usize::from(angled);
    let (mut depth, mut escaped) = (0_usize, false);
    let length = link[start..].bytes().position(|byte| {
        let was_escaped = std::mem::replace(&mut escaped, false);
        match byte {
            _ if byte.is_ascii_whitespace() && !angled => return true,
            _ if was_escaped => {}
            b'\\' => escaped = true,
            _ if angled => return byte == b'>',
            b'(' => depth += 1,
            b')' if depth == 0 => return true,
            b')' => depth -= 1,
            _ => {}
        }
        false
    });
    start..length.map_or(link.len(), |length| start + length)
}

/// Each `[[…]]` within one line, outside `code`.
pub(super) fn wiki_links<'a>(source: &'a str, code: &'a Spans) -> impl Iterator<Item = Link> + 'a {
    memchr::memmem::find_iter(source.as_bytes(), "]]").filter_map(move |end| {
        let mut earlier = source.as_bytes()[..end].iter().rev().take(WIKI_LINK_BYTES);
        let start = end - earlier.position(|byte| matches!(byte, b'[' | b']' | b'\n'))?;
        let before = source[..start].strip_suffix("[[")?;
        // `[[1]](url)` is a Markdown link whose label has brackets.
        let is_label = source[end + 2..].starts_with('(');
        let is_code = code.contains(start - 1) || code.contains(end);
        let target = source[start..end].trim();
        let is_text = before.ends_with('\\') || target.is_empty() || MACROS.contains(&target);
        let role = if before.ends_with('!') { LinkRole::Embed } else { LinkRole::Link };
        (!is_label && !is_code && !is_text).then(|| Link {
            role,
            span: start - 2..end + 2,
            ..Link::verbatim(LinkStyle::Wiki, source, start..end)
        })
    })
}

/// Each `[wiki_page:…]` within one line, outside `code`. It names a page as `[[…]]` does.
pub(super) fn gitlab_page_links(source: &str, code: &Spans) -> Vec<Link> {
    let link = |start: usize| {
        let before = source[..start].strip_suffix('[')?;
        let mut later = source.as_bytes()[start..].iter().take(WIKI_LINK_BYTES);
        let end = start + later.position(|byte| matches!(byte, b'[' | b']' | b'\n'))?;
        let after = source[end..].strip_prefix(']')?;
        let is_other_markup = before.ends_with('\\')
            || after.starts_with('(')
            || before.ends_with('[') && after.starts_with(']');
        let has_name = end > start + GITLAB_PAGE_PREFIX.len();
        (has_name && !is_other_markup && !code.contains(start) && !code.contains(end)).then(|| {
            Link { span: start - 1..end + 1, ..Link::verbatim(LinkStyle::Wiki, source, start..end) }
        })
    };
    memchr::memmem::find_iter(source.as_bytes(), GITLAB_PAGE_PREFIX).filter_map(link).collect()
}

/// The places of the addresses in a `srcset`, such as `a.png 1x, b.png 2x`.
pub(super) fn srcset(source: &str, value: Range<usize>) -> Vec<Range<usize>> {
    if is_template(&source[value.clone()]) {
        return vec![value];
    }
    let (list, mut at, mut places) = (&source[..value.end], value.start, Vec::new());
    loop {
        let start = run(list, at, |c| c.is_whitespace() || c == ',');
        let end = run(list, start, |c| !c.is_whitespace());
        let address = list[start..end].trim_end_matches(',');
        if address.is_empty() {
            return places;
        }
        places.push(start..start + address.len());
        at = run(list, start + address.len(), |c| c != ',');
    }
}

/// The links into the site whose destination is a template. `parsed` are those that the parser has
/// found. It takes the others for text, since they have spaces, as `[a]({{ page }})` does.
pub(super) fn templated(source: &str, code: &Spans, mut parsed: Vec<Link>) -> Vec<Link> {
    const LONGEST: usize = 300;
    for at in memchr::memmem::find_iter(source.as_bytes(), "{{")
        .chain(memchr::memmem::find_iter(source.as_bytes(), "{%"))
        .filter(|at| !code.contains(*at))
    {
        let near = &source[source.floor_char_boundary(at.saturating_sub(LONGEST))..at];
        let before = near.trim_end_matches(|c: char| !c.is_whitespace() && c != '(');
        let rest = &source[at..source.floor_char_boundary(at + LONGEST)];
        let length = if before.ends_with("](") {
            rest.find(')')
        } else if before.ends_with("]: ") {
            Some(rest.find('\n').unwrap_or(rest.len()))
        } else {
            None
        };
        if let Some(length) = length {
            let start = at - (near.len() - before.len());
            parsed.push(Link::verbatim(LinkStyle::Markdown, source, start..at + length));
        }
    }
    parsed.sort_by_key(|link| link.target_span.start);
    parsed.dedup_by_key(|link| link.target_span.start);
    // Hugo's `ref` is a link of its own.
    let is_known = |target: &str| {
        let name = target.trim_start_matches(['{', '<', '%', ' ']);
        name.starts_with("ref ") || name.starts_with("relref ") || name.starts_with("/*")
    };
    let is_elsewhere = |target: &str| target.split('{').next().is_some_and(|to| to.contains(':'));
    parsed.retain(|link| !is_known(&link.target) && !is_elsewhere(&link.target));
    parsed
}

/// Whether a builder fills in a part of this destination, so that we cannot know it.
pub(super) fn is_template(destination: &str) -> bool {
    destination.starts_with('{')
        || ["{{", "{%", "${", "<%"].iter().any(|mark| destination.contains(mark))
}
