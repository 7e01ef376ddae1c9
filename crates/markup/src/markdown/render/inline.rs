//! What builders add within a paragraph: marks, and the ids and attributes that readers do not see.

use std::ops::Range;

use pulldown_cmark::{Event, Tag, TagEnd};

use super::overlay::Overlays;
use super::parsed::Parsed;
use crate::markdown::directives::{block_ids, terms, up_to};
use crate::markdown::html::run;
use crate::markdown::ids::split_attributes;
use crate::markdown::options::{Extension, Markdown};

pub(super) fn add(overlays: &mut Overlays, parsed: &Parsed<'_>) {
    let Markdown { extension, wiki_links, explicit_ids, .. } = parsed.markdown;
    if wiki_links || extension == Extension::PythonMarkdown {
        marks(overlays, parsed);
    }
    if explicit_ids || wiki_links || extension == Extension::Myst {
        attribute_lists(overlays, parsed);
    }
    if parsed.markdown.emoji {
        icons(overlays, parsed);
    }
    match extension {
        Extension::Obsidian => {
            for (at, id) in block_ids(parsed.text).filter(|(at, _)| !parsed.code.contains(*at)) {
                overlays.hide(at..at + id.len());
            }
        }
        Extension::PythonMarkdown => {
            // Abbreviations, the marks around a list of snippets, and the place of the contents.
            let is_unseen = |line: &str| {
                line.starts_with("*[") && line.contains("]:")
                    || line == "[TOC]"
                    || line.trim_matches('-') == "8<"
            };
            parsed
                .lines()
                .filter(|(_, line)| is_unseen(line))
                .for_each(|(span, _)| overlays.hide(span));
        }
        Extension::Shortcodes | Extension::MdBook | Extension::Liquid | Extension::Myst => {
            definition_lists(overlays, parsed);
        }
        Extension::None | Extension::Mdx | Extension::VitePress => {}
    }
}

/// `==text==`, within one block.
fn marks(overlays: &mut Overlays, parsed: &Parsed<'_>) {
    let (text, mut opener, mut is_code) = (parsed.text, None::<usize>, false);
    for (event, span) in &parsed.events {
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(TagEnd::CodeBlock) => is_code = false,
            Event::Start(Tag::Paragraph | Tag::Heading { .. } | Tag::Item | Tag::TableCell) => {
                opener = None
            }
            Event::Text(_) if !is_code => {
                for at in text[span.clone()].match_indices("==").map(|(at, _)| span.start + at) {
                    let is_gap = |c: char| c.is_whitespace() || c == '=';
                    let (before, after) = (&text[..at], &text[at + 2..]);
                    match opener {
                        Some(start) if !before.ends_with(is_gap) && !after.starts_with('=') => {
                            overlays.inline(start..start + 2, "<mark>");
                            overlays.inline(at..at + 2, "</mark>");
                            opener = None;
                        }
                        _ if after.starts_with(is_gap) || before.ends_with(['=', '\\']) => {}
                        _ => opener = Some(at),
                    }
                }
            }
            _ => {}
        }
    }
}

/// `{#id}` after a heading. Where the builder has them, also `{.class}` after a link or on a line
/// of its own.
fn attribute_lists(overlays: &mut Overlays, parsed: &Parsed<'_>) {
    let headings = parsed
        .events
        .iter()
        .filter(|(event, _)| matches!(event, Event::Start(Tag::Heading { .. })));
    let headings: Vec<&Range<usize>> = headings.map(|(_, span)| span).collect();
    let has_them_anywhere = !matches!(
        parsed.markdown.extension,
        Extension::None | Extension::Obsidian | Extension::MdBook | Extension::Mdx
    );
    let text = parsed.text;
    for at in memchr::memchr_iter(b'{', text.as_bytes()).filter(|at| !parsed.code.contains(*at)) {
        let Some(list) =
            up_to(text, at, "}").filter(|list| !list.contains('\n') && !list.starts_with("{{"))
        else {
            continue;
        };
        let (span, before) = (at..at + list.len() + 1, &text[..at]);
        let heading = headings.get(headings.partition_point(|heading| heading.end <= at));
        let ends_line = text[span.end..]
            .trim_start_matches([' ', '#'])
            .chars()
            .next()
            .is_none_or(|c| "\r\n".contains(c));
        let is_attached = before.ends_with([')', ']', '`', '*', ':'])
            || ends_line && !before.ends_with(['{', '$', '\\']);
        let is_placed = ends_line && heading.is_some_and(|heading| heading.contains(&at))
            || has_them_anywhere && is_attached;
        let is_list = split_attributes(&text[span.clone()]).is_some() || list.starts_with("{:");
        if is_placed && is_list && !list.starts_with("{%") {
            overlays.hide(before.trim_end_matches(' ').len()..span.end);
        }
    }
}

/// The icons of Material for MkDocs, such as `:material-check:`, whose pictures only the site has.
fn icons(overlays: &mut Overlays, parsed: &Parsed<'_>) {
    for set in [":material-", ":octicons-", ":fontawesome-", ":simple-", ":lucide-"] {
        for (at, _) in parsed.text.match_indices(set).filter(|(at, _)| !parsed.code.contains(*at)) {
            let end = run(parsed.text, at + 1, |c| c.is_ascii_alphanumeric() || c == '-');
            if parsed.text[end..].starts_with(':') {
                let name = &parsed.text[at + set.len()..end];
                overlays.inline(
                    at..end + 1,
                    format!("<span class=\"stand-in\" title=\"Icon: {name}\">◇</span>"),
                );
            }
        }
    }
}

/// A term and its `: definition` are one paragraph to the parser.
fn definition_lists(overlays: &mut Overlays, parsed: &Parsed<'_>) {
    if terms(parsed.text).next().is_some() {
        for (line, _) in parsed.lines().filter(|(_, line)| line.starts_with(": ")) {
            overlays.block(line.start..line.start + 2, "");
        }
    }
}
