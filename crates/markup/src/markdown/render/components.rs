//! MDX's statements and components. Those that every site has are shown as they look there.

use std::ops::Range;

use foldhash::HashMap;
use pulldown_cmark::{CodeBlockKind, Event, Tag};

use super::overlay::Overlays;
use super::parsed::{Parsed, attribute};
use crate::lines::{bom_len, line_start, next_line};
use crate::markdown::html::run;
use crate::markdown::mdx::{LIVE_FENCE, statement_blocks};
use crate::render::html::{self, PLAIN, TAB, admonition, as_title, open_box, text};
use crate::{Directive, Link, LinkStyle};

const LONGEST_TAG: usize = 10_000;

struct Element<'a> {
    name: &'a str,
    span: Range<usize>,
    source: &'a str,
}

/// `inner` renders a span of the page.
pub(super) fn add(
    overlays: &mut Overlays,
    parsed: &Parsed<'_>,
    inner: &dyn Fn(Range<usize>) -> String,
) {
    statement_blocks(parsed.text, &parsed.code).into_iter().for_each(|block| overlays.hide(block));
    for (event, span) in &parsed.events {
        if matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) if &**info == LIVE_FENCE)
        {
            let start = next_line(parsed.text, span.start).min(span.end);
            let end = line_start(parsed.text, parsed.text[..span.end].trim_end().len()).max(start);
            overlays.block(span.clone(), inner(parsed.source.span(start..end)));
        }
    }
    add_tags(overlays, parsed);
}

/// VitePress has components too, but no statements outside its scripts.
pub(super) fn add_tags(overlays: &mut Overlays, parsed: &Parsed<'_>) {
    let (imported, mut done, mut link_end) = (imported(parsed), 0, "");
    for at in memchr::memchr_iter(b'<', parsed.text.as_bytes()) {
        let Some(tag) =
            (at >= done && !parsed.code.contains(at)).then(|| tag_at(parsed.text, at)).flatten()
        else {
            continue;
        };
        done = tag.span.end;
        let link = parsed.links_in(tag.span.clone()).first();
        let is_end = tag.source.starts_with("</");
        match (tag.name, link) {
            ("Link", _) if is_end => overlays.inline(tag.span, std::mem::take(&mut link_end)),
            ("Link", Some(link)) => {
                let (open, close) = parsed.context.link_tags(link);
                link_end = close;
                overlays.inline(tag.span, open);
            }
            (name, Some(link)) if name.contains("Link") && tag.source.ends_with("/>") => {
                let value = |name| attribute(tag.source, name).map(text);
                let head = open_box(PLAIN, &parsed.context.link(link, value("title").as_deref()));
                overlays.block(
                    tag.span,
                    format!("{head}<p>{}</p></div>", value("description").unwrap_or_default()),
                );
            }
            ("img" | "Image" | "ThemedImage", Some(link)) => {
                let description = attribute(tag.source, "alt").unwrap_or_default();
                overlays.inline(tag.span, parsed.context.picture(link, description, None));
            }
            (name, _) if name.starts_with(char::is_uppercase) => match imported.get(name) {
                Some(page) if !is_end => overlays.block(tag.span, parsed.context.embed(page)),
                Some(_) => overlays.hide(tag.span),
                None => component(overlays, &tag),
            },
            // With an expression for a value, it is no HTML.
            (name, link) if tag.source.contains('{') => {
                let url = link.and_then(|link| {
                    match parsed.context.resolver.follow(link).map(|one| one.target) {
                        Some(html::Target::Page { url, .. } | html::Target::File { url, .. }) => {
                            Some(url)
                        }
                        None => Some(link.target.clone()),
                        Some(_) => None,
                    }
                });
                let href = url
                    .map(|url| format!(" href=\"{}\"", html::attribute(&url)))
                    .unwrap_or_default();
                overlays.inline(tag.span, format!("<{name}{href}>"));
            }
            _ => {}
        }
    }
}

fn component(overlays: &mut Overlays, tag: &Element<'_>) {
    let value = |names: &[&str]| names.iter().find_map(|name| attribute(tag.source, name));
    let title =
        value(&["title", "label", "summary", "value"]).map(|title| text(title).into_owned());
    let name = value(&["type"]).unwrap_or(tag.name);
    let open = match (tag.name, admonition(tag.name)) {
        _ if tag.source.ends_with("/>") => {
            return overlays.inline(tag.span.clone(), html::stand_in(tag.source));
        }
        ("Tabs", _) => "<div>".to_owned(),
        ("TabItem" | "Tab", _) => open_box(TAB, &title.unwrap_or_else(|| "Tab".to_owned())),
        ("Details" | "Card", _) => open_box(PLAIN, &title.unwrap_or_default()),
        (_, Some(kind)) => {
            open_box(admonition(name).unwrap_or(kind), &title.unwrap_or_else(|| as_title(name)))
        }
        (_, None) => return overlays.hide(tag.span.clone()),
    };
    overlays.block(tag.span.clone(), if tag.source.starts_with("</") { "</div>" } else { &open });
}

/// By its name, each component that is another page.
fn imported<'a>(parsed: &Parsed<'a>) -> HashMap<&'a str, &'a Link> {
    let page = parsed.context.page;
    let imports = parsed.context.survey.links.iter().filter(|link| {
        link.style == LinkStyle::Include(Directive::Import)
            && [".md", ".mdx"].iter().any(|end| link.target.ends_with(end))
    });
    let named = imports.filter_map(|link| {
        let statement =
            page[line_start(page, link.span.start).max(bom_len(page))..].strip_prefix("import ")?;
        Some((statement.split([' ', ',']).next()?, link))
    });
    named.collect()
}

/// The tag that starts at `at`. Its values may be expressions, with `>` and line breaks in them.
fn tag_at(text: &str, at: usize) -> Option<Element<'_>> {
    let start = at + 1 + usize::from(text[at..].starts_with("</"));
    let end = run(text, start, |c| c.is_ascii_alphanumeric() || c == '.');
    let name = &text[start..end];
    let is_named = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && text[end..].starts_with(|c: char| c.is_whitespace() || c == '/' || c == '>');
    let (mut depth, mut quote) = (0_usize, None);
    let mut rest = text[end..].char_indices().take(if is_named { LONGEST_TAG } else { 0 });
    let (length, last) = rest.find(|(_, c)| {
        match (quote, c) {
            (Some(open), _) => quote = quote.filter(|_| open != *c),
            (None, '"' | '\'') if depth == 0 => quote = Some(*c),
            (None, '{') => depth += 1,
            (None, '}') => depth = depth.saturating_sub(1),
            (None, _) => return depth == 0 && "<>".contains(*c),
        }
        false
    })?;
    let span = at..end + length + 1;
    (last == '>').then(|| Element { name, source: &text[span.clone()], span })
}
