//! The links, embeds and includes that the parser takes for text or for HTML.

use std::ops::Range;

use super::overlay::Overlays;
use super::parsed::{Parsed, defined_label};
use crate::lines::{line_end, line_start};
use crate::markdown::directives::up_to;
use crate::markdown::options::Extension;
use crate::render::html::{self, Target, fragment, text};
use crate::sphinx::trim;
use crate::{Directive, Link, LinkRole, LinkStyle};

/// How far before its destination the label of a link may start.
const LONGEST_LABEL: usize = 1_000;

pub(super) fn add(overlays: &mut Overlays, parsed: &Parsed<'_>) {
    let whole = parsed.source.span(0..parsed.text.len());
    let templated = parsed.context.survey.templated.iter();
    let templated = templated.filter(|link| whole.contains(&link.span.start));
    for link in parsed.context.links_in(whole.clone()).iter().chain(templated) {
        let place = parsed.place(&link.target_span);
        match link.style {
            LinkStyle::Include(directive) if link.role == LinkRole::Embed => {
                include(overlays, parsed, link, directive);
            }
            _ if parsed.code.contains(place.start) => {}
            // It shows its file as code.
            LinkStyle::Include(Directive::VitePress) => {
                let line = line_start(parsed.text, place.start)..line_end(parsed.text, place.end);
                overlays.block(trim(parsed.text, line), parsed.context.mention_include(link));
            }
            LinkStyle::Wiki => wiki_link(overlays, parsed, link),
            LinkStyle::Html => in_html(overlays, parsed, link),
            LinkStyle::Liquid if parsed.text[..place.start].ends_with(['"', '\'']) => {
                in_html(overlays, parsed, link);
            }
            LinkStyle::Ref => hugo_ref(overlays, parsed, link),
            // The parser has found the others, which have no blank in their destinations.
            LinkStyle::Markdown if link.span == link.target_span => {
                let tags = html::link_tags(&Target::Unknown {
                    cause: "a template fills in the target".into(),
                });
                with_destination(overlays, parsed, link, place, tags);
            }
            _ => {}
        }
    }
}

fn wiki_link(overlays: &mut Overlays, parsed: &Parsed<'_>, link: &Link) {
    let (context, span) = (parsed.context, parsed.place(&link.span));
    let followed = context.resolver.follow(link);
    let mut parts = link.target.split('|').map(|part| part.trim().trim_end_matches('\\'));
    let name = followed
        .as_ref()
        .map_or_else(|| parts.clone().next().unwrap_or_default(), |one| &one.written);
    let label = parts.find(|part| *part != name);
    if link.role != LinkRole::Embed {
        return overlays.inline(span, context.link(link, Some(&text(label.unwrap_or(name)))));
    }
    let span = span.start.saturating_sub(1)..span.end;
    if matches!(&followed, Some(one) if matches!(one.target, Target::Page { .. })) {
        return overlays.block(span, context.embed(link));
    }
    // What follows the bar is a description, or a size such as `300x200`.
    let width =
        label.and_then(|size| size.split('x').next()).filter(|width| width.parse::<u16>().is_ok());
    overlays.inline(
        span,
        context.picture(link, label.filter(|_| width.is_none()).unwrap_or(name), width),
    );
}

/// The value of an attribute such as `href`. A picture that cannot be shown gives way to a mention.
fn in_html(overlays: &mut Overlays, parsed: &Parsed<'_>, link: &Link) {
    let place = parsed.place(&link.target_span);
    let url = match parsed.context.resolver.follow(link).map(|followed| followed.target) {
        Some(Target::Page { url, .. } | Target::File { url, .. }) => Some(url),
        Some(Target::Broken { url, .. }) if link.role != LinkRole::Embed => Some(url),
        None if link.role != LinkRole::Embed => return,
        _ => None,
    };
    let start =
        parsed.text[..place.start].rfind('<').filter(|at| parsed.text[*at..].starts_with("<img"));
    let tag = start.zip(up_to(parsed.text, place.end, ">"));
    match (url, tag) {
        (None, Some((start, rest))) => {
            let tag = start..place.end + rest.len() + 1;
            let description = super::parsed::attribute(&parsed.text[tag.clone()], "alt");
            overlays
                .inline(tag, parsed.context.picture(link, description.unwrap_or_default(), None));
        }
        (url, _) => overlays.inline(place, html::attribute(&url.unwrap_or_default())),
    }
}

/// `{{< ref "page" >}}`, which mostly stands for the destination of a link.
fn hugo_ref(overlays: &mut Overlays, parsed: &Parsed<'_>, link: &Link) {
    let (text, place) = (parsed.text, parsed.place(&link.target_span));
    let Some((start, rest)) = text[..place.start].rfind("{{").zip(up_to(text, place.end, "}}"))
    else {
        return;
    };
    let shortcode = start..place.end + rest.len() + 2;
    let after =
        up_to(text, shortcode.end, ")").filter(|after| !after.contains(char::is_whitespace));
    let tags = match (
        parsed.context.resolver.follow(link).map(|one| one.target),
        after.and_then(|after| after.split_once('#')),
    ) {
        (Some(Target::Page { url, title }), Some((_, anchor))) => {
            html::link_tags(&Target::Page { url: url + &fragment(anchor), title })
        }
        _ => parsed.context.link_tags(link),
    };
    if !with_destination(overlays, parsed, link, shortcode.clone(), tags) {
        overlays.inline(shortcode, parsed.context.link(link, None));
    }
}

/// Makes a link of `[label](destination)`, or hides `[label]: destination`. Returns whether
/// `destination` stands in either.
fn with_destination(
    overlays: &mut Overlays,
    parsed: &Parsed<'_>,
    link: &Link,
    destination: Range<usize>,
    (open, close): (String, &'static str),
) -> bool {
    let text = parsed.text;
    if let Some(label) = defined_label(parsed.context.page, link) {
        overlays
            .hide(parsed.place(&label).start.saturating_sub(1)..line_end(text, destination.end));
        return true;
    }
    let label_end = text[..destination.start].trim_end().strip_suffix("](").map(str::len);
    let label_start = label_end.and_then(|end| opening_bracket(parsed, end));
    let rest = up_to(text, destination.end, ")");
    let (Some(start), Some(end), Some(rest)) = (label_start, label_end, rest) else { return false };
    overlays.inline(start - usize::from(text[..start].ends_with('!'))..start + 1, open);
    overlays.inline(end..destination.end + rest.len() + 1, close);
    true
}

/// The offset of the `[` that the `]` at `end` closes.
fn opening_bracket(parsed: &Parsed<'_>, end: usize) -> Option<usize> {
    let mut depth = 1;
    let earlier = parsed.text[..end].char_indices().rev().take(LONGEST_LABEL);
    earlier.filter(|(at, _)| !parsed.code.contains(*at)).find_map(|(at, c)| {
        depth += i32::from(c == ']') - i32::from(c == '[');
        (depth == 0).then_some(at)
    })
}

/// An import is shown where its component is used.
fn include(overlays: &mut Overlays, parsed: &Parsed<'_>, link: &Link, directive: Directive) {
    let (text, place) = (parsed.text, parsed.place(&link.target_span));
    let line = trim(text, line_start(text, place.start)..line_end(text, place.end));
    let between = |open: &str, close: &str| {
        let start = text[..place.start].rfind(open)?;
        Some(start..place.end + up_to(text, place.end, close)?.len() + close.len())
    };
    let span = match directive {
        Directive::Import | Directive::Sphinx => None,
        Directive::Book => between("{{", "}}"),
        Directive::Template | Directive::Jekyll | Directive::JekyllRelative => between("{%", "%}"),
        Directive::VitePress => between("<!--", "-->"),
        Directive::Snippet | Directive::Variants | Directive::Braces => Some(line),
    };
    // In a fence of MyST, or in a page with Liquid, code holds an include too.
    let is_code =
        parsed.markdown.extension != Extension::VitePress && parsed.code.contains(place.start);
    if let Some(span) = span.filter(|_| !is_code) {
        overlays.block(span, parsed.context.embed(link));
    }
}
