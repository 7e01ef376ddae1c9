//! The tags and variables of Liquid, which Jekyll fills in before it reads the Markdown.

use std::ops::Range;

use super::directives::up_to;
use super::html::{self, run};
use super::links::is_template;
use super::parser::Spans;
use crate::{Directive, Link, LinkRole, LinkStyle, Marker, Splice};

const LONGEST_START: usize = 300;
/// The tags that hold a part of the page, up to their `end…`.
const PAIRED: [&str; 8] = ["raw", "comment", "highlight", "capture", "if", "unless", "for", "case"];

pub(super) struct Tag<'a> {
    pub span: Range<usize>,
    /// It is empty for a `{{ variable }}`.
    pub name: &'a str,
    /// Where what follows the name starts.
    rest: usize,
}

fn tag_at(text: &str, at: usize) -> Option<Tag<'_>> {
    let is_variable = text[at..].starts_with("{{");
    let closer = if is_variable { "}}" } else { text[at..].starts_with("{%").then_some("%}")? };
    let end = at + 2 + up_to(text, at + 2, closer)?.len();
    let start = run(&text[..end], at + 2, |c| c.is_whitespace() || c == '-');
    let rest = if is_variable {
        start
    } else {
        run(&text[..end], start, |c| c.is_ascii_alphabetic() || c == '_')
    };
    Some(Tag { span: at..end + 2, name: &text[start..rest], rest })
}

/// Those that Jekyll acts on, which it does in code too.
pub(super) fn tags(text: &str) -> Vec<Tag<'_>> {
    let (mut found, mut awaited, mut done) = (Vec::new(), None, 0);
    for at in memchr::memchr_iter(b'{', text.as_bytes()) {
        let Some(tag) = (at >= done).then(|| tag_at(text, at)).flatten() else { continue };
        if awaited.is_none_or(|name| tag.name.strip_prefix("end") == Some(name)) {
            awaited = Some(tag.name).filter(|name| ["raw", "comment"].contains(name));
            done = tag.span.end;
            found.push(tag);
        }
    }
    found
}

fn is_in_path(c: char) -> bool {
    !c.is_whitespace() && !"()<>\"'`{}[],|=".contains(c)
}

/// The destinations that have a tag or a variable in them. A tag that names a page is one wherever it stands.
fn destinations(text: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for tag in tags(text) {
        let floor = found.last().map_or(0, |last| last.end);
        if tag.span.start < floor {
            continue;
        }
        let near =
            floor.max(text.floor_char_boundary(tag.span.start.saturating_sub(LONGEST_START)));
        let start = near + text[near..tag.span.start].trim_end_matches(is_in_path).len();
        let before = text[..start].trim_end_matches(['"', '\'', ' ']);
        let is_opened = ["](", "]:", "href=", "src="].iter().any(|opener| before.ends_with(opener));
        let names_page = ["link", "post_url"].contains(&tag.name);
        if !(names_page || is_opened && tag.name.is_empty()) {
            continue;
        }
        let mut end = tag.span.end;
        if is_opened {
            end = run(text, end, |c| is_in_path(c) || c == '=');
            while let Some(next) = tag_at(text, end) {
                end = run(text, next.span.end, |c| is_in_path(c) || c == '=');
            }
        }
        found.push(if is_opened { start } else { tag.span.start }..end);
    }
    found
}

/// What lets the parser take each destination for one word. Offsets hold.
pub(super) fn as_words(text: &str) -> Vec<Splice> {
    let gaps = destinations(text)
        .into_iter()
        .filter(|span| {
            !text[..span.start].ends_with(char::is_whitespace)
                || text[..span.start].trim_end_matches(' ').ends_with(':')
        })
        .flat_map(|span| {
            text[span.clone()]
                .match_indices([' ', '"', '\'', '|'])
                .map(move |(at, _)| span.start + at)
        });
    gaps.map(|at| Splice { span: at..at + 1, text: "+".to_owned() }).collect()
}

/// The destinations and the includes. In code, a variable's value is only shown.
pub(super) fn links(text: &str, is_code: impl Fn(usize) -> bool) -> Vec<Link> {
    let live = destinations(text)
        .into_iter()
        .filter(|span| !is_code(span.start) || text[span.clone()].contains("{%"));
    let includes = tags(text).into_iter().filter_map(|tag| {
        let directive = match tag.name {
            "include" => Directive::Jekyll,
            "include_relative" => Directive::JekyllRelative,
            _ => return None,
        };
        let within = &text[..tag.span.end - 2];
        let start = run(within, tag.rest, char::is_whitespace);
        let link = Link::verbatim(
            LinkStyle::Include(directive),
            text,
            start..run(within, start, |c| !c.is_whitespace()),
        );
        let role = if is_code(start) { LinkRole::Link } else { LinkRole::Embed };
        (!link.target.is_empty() && !is_template(&link.target)).then_some(Link { role, ..link })
    });
    live.map(|span| Link::verbatim(LinkStyle::Liquid, text, span)).chain(includes).collect()
}

/// Whether a loop or an include may give the page headings of its own.
pub(super) fn generates_text(text: &str) -> bool {
    tags(text).iter().any(|tag| {
        tag.name == "for" || tag.name == "include" && text[tag.rest..].trim_start().starts_with('{')
    })
}

pub(super) fn markers(text: &str) -> impl Iterator<Item = Marker> {
    tags(text).into_iter().filter_map(|tag| {
        let name = tag.name.strip_prefix("end").unwrap_or(tag.name);
        PAIRED
            .contains(&name)
            .then(|| Marker::new(format!("{{% {name} %}}"), name == tag.name, tag.span.start))
    })
}

/// The links in a template of HTML: those with Liquid in them, and the addresses from the site's root.
pub fn template_links(html: &str) -> Vec<Link> {
    let mut found = links(html, |_| false);
    let taken = Spans(destinations(html));
    let values = html::tags(html, 0..html.len()).into_iter().flat_map(|tag| tag.attributes);
    let plain = values.filter(|(name, value)| {
        let target = &html[value.clone()];
        ["href", "src"].contains(name)
            && target.starts_with('/')
            && !is_template(target)
            && !taken.contains(value.start)
    });
    found.extend(plain.map(|(_, value)| Link::verbatim(LinkStyle::Html, html, value)));
    found.sort_by_key(|link| link.span.start);
    found
}
