//! The places of links in Markdown's source.

use std::ops::Range;

use super::html::run;
use super::parser::Spans;
use crate::{Link, LinkRole, LinkStyle};

const WIKI_LINK_BYTES: usize = 1_000;
/// Some wikis write a table of contents like a link.
const MACROS: [&str; 2] = ["_TOC_", "_TOSP_"];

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

/// The values in front matter that are one quoted `[[link]]`.
pub(super) fn property_links(front_matter: &str) -> Vec<Link> {
    let is_quoted = |link: &Link| {
        front_matter[..link.span.start].ends_with(['"', '\''])
            && front_matter[link.span.end..].starts_with(['"', '\''])
    };
    let no_code = Spans::default();
    let quoted = wiki_links(front_matter, &no_code).filter(is_quoted);
    quoted.map(|link| Link { role: LinkRole::Property, ..link }).collect()
}

/// Whether a builder fills in a part of this destination, so that we cannot know it.
pub(super) fn is_template(destination: &str) -> bool {
    destination.starts_with('{')
        || ["{{", "{%", "${", "<%"].iter().any(|mark| destination.contains(mark))
}
