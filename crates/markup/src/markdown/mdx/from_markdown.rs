//! Plain Markdown, written so that MDX reads it the same.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Tag};

use super::super::ids::split_attributes;
use super::super::parser::parser;
use super::super::{Markdown, html};
use crate::lines::line_end;
use crate::{Definition, Dialect, Splice, front_matter, splice};

/// The HTML elements that have no end tag, which JSX wants closed.
const VOID_ELEMENTS: [&str; 7] = ["br", "hr", "img", "input", "col", "source", "wbr"];

/// `page` with its braces and stray `<` escaped, its `<addresses>` as ordinary links, and its `<br>`
/// closed. A page with imports or exports is MDX already, and stays as it is.
pub fn as_mdx(page: &str) -> String {
    if Markdown::MDX.meaning(page).definitions.values().any(Definition::is_statement) {
        return page.to_owned();
    }
    let (front, body) = page.split_at(front_matter::body_start(page));
    let insertion = |at: usize, text: &str| Splice { span: at..at, text: text.to_owned() };
    // What lies before `done` needs no more escapes.
    let (mut splices, mut done, mut heading_id) = (Vec::new(), 0, 0..0);
    for (event, span) in parser(body).into_offset_iter() {
        match event {
            _ if span.start < done => {}
            Event::Start(Tag::CodeBlock(_)) => done = span.end,
            Event::Start(Tag::Heading { .. }) => heading_id = written_id(body, span.start),
            Event::Start(Tag::Link {
                link_type: kind @ (LinkType::Autolink | LinkType::Email),
                dest_url,
                ..
            }) => {
                let scheme = if kind == LinkType::Email { "mailto:" } else { "" };
                let target = dest_url.replace('(', "%28").replace(')', "%29");
                done = span.end;
                splices.push(Splice {
                    span,
                    text: format!("[{}]({scheme}{target})", Markdown::MDX.escape(&dest_url)),
                });
            }
            Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) => {
                for tag in html::tags(body, span.clone()) {
                    let (_, end) = html::attributes(&body[..span.end], tag.offset + 1);
                    let is_open =
                        !tag.is_end_tag && !tag.closes_itself && body[end..].starts_with('>');
                    splices.extend(
                        (is_open && VOID_ELEMENTS.contains(&tag.name))
                            .then(|| insertion(end, " /")),
                    );
                }
            }
            Event::Text(_) => {
                let marks =
                    body[span.clone()].match_indices(['{', '<']).map(|(at, _)| span.start + at);
                let is_escaped =
                    |at: usize| (at - body[..at].trim_end_matches('\\').len()) % 2 == 1;
                let live = marks.filter(|at| !is_escaped(*at) && !heading_id.contains(at));
                splices.extend(live.map(|at| insertion(at, "\\")));
            }
            _ => {}
        }
    }
    splices.sort_by_key(|splice| splice.span.start);
    [front, &splice(body, &splices)].concat()
}

/// The place of the `{#id}` that ends the heading at `start`, if any.
fn written_id(body: &str, start: usize) -> Range<usize> {
    let end = line_end(body, start);
    let found = split_attributes(&body[start..end]).filter(|(_, id)| !id.is_empty());
    found.map_or(end, |(text, _)| start + text.len())..end
}
