//! Hugo's shortcodes and Jekyll's Liquid. Sites define their own, so only a name tells what one does.

use std::ops::Range;

use foldhash::HashMap;

use super::overlay::Overlays;
use super::parsed::{Parsed, attribute};
use crate::markdown::directives::{Shortcode, shortcodes};
use crate::markdown::liquid;
use crate::markdown::parser::Spans;
use crate::render::html::{self, PLAIN, TAB, admonition, as_title, open_box, text};
use crate::render::sphinx::caption;
use crate::{LinkRole, LinkStyle};

/// These are shown as the links that they are.
const LINKS: [&str; 2] = ["ref", "relref"];

pub(super) fn add_shortcodes(overlays: &mut Overlays, parsed: &Parsed<'_>) {
    let outside_code =
        shortcodes(parsed.text).filter(|one| !parsed.code.contains(one.arguments.start));
    let (mut open, mut alone) = (HashMap::<&str, Vec<Shortcode<'_>>>::default(), Vec::new());
    for shortcode in outside_code.filter(|one| !LINKS.contains(&one.name)) {
        match shortcode.name.strip_prefix('/').map(|name| open.get_mut(name).and_then(Vec::pop)) {
            None => open.entry(shortcode.name).or_default().push(shortcode),
            Some(Some(opener)) if opener.span.end <= shortcode.span.start => {
                pair(overlays, parsed, &opener, shortcode.span)
            }
            Some(_) => alone.push(shortcode),
        }
    }
    for Shortcode { name, arguments, span } in alone.into_iter().chain(open.into_values().flatten())
    {
        let links = parsed.links_in(arguments.clone());
        let value = |name| attribute(&parsed.text[arguments.clone()], name);
        match links.iter().find(|link| link.role == LinkRole::Embed).filter(|_| name == "figure") {
            Some(source) => {
                let picture =
                    parsed.context.picture(source, value("alt").unwrap_or_default(), None);
                let link = links.iter().find(|link| link.role == LinkRole::Link);
                let picture = link.map_or_else(
                    || picture.clone(),
                    |link| parsed.context.link(link, Some(&picture)),
                );
                let title = caption(value("caption").or(value("title")).unwrap_or_default());
                overlays.block(span, format!("<p>{picture}</p>{title}"));
            }
            None => overlays.inline(span.clone(), html::stand_in(&parsed.text[span])),
        }
    }
}

fn pair(
    overlays: &mut Overlays,
    parsed: &Parsed<'_>,
    opener: &Shortcode<'_>,
    closer: Range<usize>,
) {
    let arguments = parsed.text[opener.arguments.clone()].trim();
    let value = |names: &[&str]| names.iter().find_map(|name| attribute(arguments, name));
    // The first argument, if that has no name.
    let first = match arguments.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => arguments.split(' ').next().filter(|word| !word.is_empty() && !word.contains('=')),
    };
    let title = value(&["title", "header", "name", "summary", "label"]);
    let open = match (opener.name, admonition(opener.name)) {
        ("highlight", _) => {
            let code = &parsed.context.page[parsed.source.span(opener.span.end..closer.start)];
            let code = parsed
                .context
                .code(first.unwrap_or_default(), code.trim_start_matches(['\r', '\n']));
            return overlays.block(opener.span.start..closer.end, code);
        }
        ("tabs" | "tabpane", _) => "<div>".to_owned(),
        ("tab", _) => open_box(TAB, &text(title.or(first).unwrap_or("Tab"))),
        ("details" | "expand" | "collapse" | "card", _) => {
            open_box(PLAIN, &text(title.or(first).unwrap_or_default()))
        }
        (own, Some(kind)) => {
            let name = value(&["type", "color"])
                .or(first)
                .filter(|name| admonition(name).is_some())
                .unwrap_or(own);
            let title = title.map_or_else(|| as_title(name), |title| text(title).into_owned());
            open_box(admonition(name).unwrap_or(kind), &title)
        }
        (_, None) => {
            return [opener.span.clone(), closer].into_iter().for_each(|span| overlays.hide(span));
        }
    };
    overlays.block(opener.span.clone(), open);
    overlays.block(closer, "</div>");
}

pub(super) fn add_liquid(overlays: &mut Overlays, parsed: &Parsed<'_>) {
    let page = parsed.context.page;
    for (at, hidden) in parsed.source.hidden() {
        let block =
            page[hidden].strip_prefix("{% highlight ").and_then(|rest| rest.split_once("%}"));
        if let Some((arguments, rest)) = block {
            let code = rest
                .rsplit_once("{%")
                .map_or(rest, |(code, _)| code)
                .trim_start_matches(['\r', '\n']);
            let language = arguments.split(' ').next().unwrap_or_default();
            overlays.block(at..at, parsed.context.code(language, code));
        }
    }
    let links = parsed.context.survey.links.iter().filter(|link| link.style == LinkStyle::Liquid);
    let destinations = Spans(links.map(|link| parsed.place(&link.target_span)).collect());
    for tag in
        liquid::tags(parsed.text).into_iter().filter(|tag| !parsed.code.contains(tag.span.start))
    {
        let is_shown = !["raw", "endraw", "assign"].contains(&tag.name);
        let written = &page[parsed.source.span(tag.span.clone())];
        // A destination is a part of its link, which shows it.
        if destinations.around(tag.span.start).is_none() {
            overlays
                .inline(tag.span, if is_shown { html::stand_in(written) } else { String::new() });
        }
    }
}
