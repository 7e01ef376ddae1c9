//! The definitions and paired markers of a Markdown page, and its tables.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Tag};

use super::directives::shortcodes;
use super::indentation::{closes_fence, fence_run, lines};
use super::options::{Extension, Markdown};
use super::parser::{Spans, parser};
use super::source::Source;
use super::{abbreviations, html, liquid, mdx};
use crate::lines::{one_line, trim_blank_lines};
use crate::meaning::Kind;
use crate::{Definition, Marker, Meaning, Splice, front_matter, splice};

/// The HTML elements that people wrap around several blocks.
const CONTAINERS: [&str; 9] =
    ["details", "div", "section", "aside", "table", "figure", "blockquote", "center", "pre"];

pub(super) fn meaning(page: &str, markdown: Markdown) -> Meaning {
    let mut meaning = Meaning::default();
    if markdown.extension == Extension::Myst {
        meaning.flaws.extend(
            skipping_levels(page, markdown).into_iter().map(crate::meaning::Flaw::SkippedLevel),
        );
    }
    // Most pages have none of this, and are spared a pass of the parser.
    let marks = ["]:", "<", "```", "~~~", "$$", "%%", ":::", "{/*", "{{", "{%"];
    if markdown.extension != Extension::Mdx && !marks.iter().any(|mark| page.contains(mark)) {
        return meaning;
    }
    let body_start = front_matter::body_start(page);
    let source = Source::new(page, body_start, markdown);
    let text = &*with_refs_as_words(&source.text, markdown.extension);
    // `verbatim` is the code and math in which no name is defined or used, by offsets in the page.
    let (mut code, mut verbatim) = (Spans::default(), Spans::default());
    let mut events = parser(text).into_offset_iter();
    for (event, span) in events.by_ref() {
        match event {
            Event::Start(Tag::Link { id, .. } | Tag::Image { id, .. }) if !id.is_empty() => {
                meaning.uses.push((label(&id), source.offset(span.start)));
            }
            Event::FootnoteReference(name) => {
                meaning.uses.push((format!("^{}", label(&name)), source.offset(span.start)));
            }
            Event::Start(Tag::FootnoteDefinition(name)) => {
                let span = trim_blank_lines(text, span);
                let value = one_line(&text[span.clone()], usize::MAX);
                let definition =
                    Definition { span: source.span(span), value, kind: Kind::Footnote };
                meaning.definitions.entry(format!("^{}", label(&name))).or_insert(definition);
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                if matches!(kind, CodeBlockKind::Fenced(_)) && is_unclosed(&text[span.clone()]) {
                    meaning.markers.push(Marker::new("```", true, span.start));
                }
                if !matches!(kind, CodeBlockKind::Fenced(name) if &*name == mdx::LIVE_FENCE) {
                    verbatim.add(source.span(span.clone()));
                }
                code.0.push(span);
            }
            Event::Code(_) => {
                verbatim.add(source.span(span.clone()));
                code.0.push(span);
            }
            Event::InlineMath(_) | Event::DisplayMath(_) => verbatim.add(source.span(span)),
            Event::InlineHtml(_) | Event::Start(Tag::HtmlBlock) => {
                meaning.markers.extend(html_markers(text, span, markdown.extension));
            }
            _ => {}
        }
    }
    for (name, found) in events.reference_definitions().iter() {
        let value = format!("{} {}", found.dest, found.title.as_deref().unwrap_or_default());
        let definition =
            Definition { span: source.span(found.span.clone()), value, kind: Kind::Link };
        meaning.definitions.insert(label(name), definition);
    }
    match markdown.extension {
        Extension::Mdx => drop(mdx::add(&mut meaning, page, body_start, &verbatim)),
        Extension::PythonMarkdown if page.contains("*[") => {
            abbreviations::add(&mut meaning, page, body_start, &verbatim);
        }
        _ => {}
    }
    meaning.uses.sort_by_key(|(_, at)| *at);
    meaning.markers.extend(line_markers(text, &code, markdown.extension));
    meaning.markers.iter_mut().for_each(|marker| marker.offset = source.offset(marker.offset));
    if markdown.extension == Extension::Liquid {
        meaning.markers.extend(liquid::markers(page));
    }
    meaning.markers.extend(source.unclosed.iter().cloned());
    meaning.markers.sort_by_key(|marker| marker.offset);
    meaning
}

/// Sphinx warns of a heading that is more than one level below the one above it.
fn skipping_levels(page: &str, markdown: Markdown) -> Vec<String> {
    let mut headings = super::headings::headings(page, front_matter::body_start(page), markdown);
    headings.retain(|heading| !heading.nested);
    headings
        .windows(2)
        .filter(|pair| pair[1].level > pair[0].level + 1)
        .map(|pair| pair[1].text.clone())
        .collect()
}

/// Hugo puts an address in the place of `{{< ref "a" >}}` before the Markdown is read, so that can be a
/// definition's destination. Without its spaces it is one to the parser too, and offsets hold.
fn with_refs_as_words(text: &str, extension: Extension) -> Cow<'_, str> {
    if extension != Extension::Shortcodes || !text.contains("]: ") {
        return text.into();
    }
    let in_definitions = shortcodes(text).filter_map(|shortcode| {
        let start = text[..shortcode.arguments.start].rfind("{{")?;
        let span = start..shortcode.arguments.end;
        let is_destination =
            shortcode.name.ends_with("ref") && text[..start].trim_end_matches(' ').ends_with("]:");
        is_destination.then(|| Splice { text: text[span.clone()].replace(' ', "_"), span })
    });
    let mut splices: Vec<Splice> = in_definitions.collect();
    splices.dedup_by(|later, earlier| later.span.start < earlier.span.end);
    splice(text, &splices).into()
}

fn label(name: &str) -> String {
    one_line(name, usize::MAX).to_lowercase()
}

fn is_unclosed(block: &str) -> bool {
    let mut contents = block.lines().map(|line| line.trim_start_matches([' ', '\t', '>']));
    let run = contents.next().and_then(fence_run);
    run.is_some_and(|run| !contents.next_back().is_some_and(|last| closes_fence(last, run)))
}

fn html_markers(text: &str, span: Range<usize>, extension: Extension) -> Vec<Marker> {
    let mut markers = Vec::new();
    let piece = &text[span.clone()];
    if let Some(at) = piece.rfind("<!--").filter(|at| !piece[at + 2..].contains("-->")) {
        markers.push(Marker::new("<!--", true, span.start + at));
    }
    for tag in html::tags(text, span).into_iter().filter(|tag| !tag.closes_itself) {
        let is_component = extension == Extension::Mdx && tag.name.starts_with(char::is_uppercase);
        let name = if is_component { tag.name.to_owned() } else { tag.name.to_ascii_lowercase() };
        if is_component || CONTAINERS.contains(&&*name) {
            markers.push(Marker::new(format!("<{name}>"), !tag.is_end_tag, tag.offset));
        }
    }
    markers
}

/// The markers that the parser takes for text: `:::`, `%%` and shortcodes.
fn line_markers(text: &str, code: &Spans, extension: Extension) -> Vec<Marker> {
    let (mut markers, mut in_comment) = (Vec::new(), false);
    for (start, line) in lines(text) {
        let content = line.trim_start_matches([' ', '\t', '>']).trim_end();
        let at = start + line.find(content).unwrap_or_default();
        if code.contains(at) {
            continue;
        }
        // In Python-Markdown, `::: name` brings in a module's documentation and has no end.
        if content.starts_with(":::") && extension != Extension::PythonMarkdown {
            markers.push(Marker::new(":::", !content.trim_start_matches(':').is_empty(), at));
        }
        // Obsidian's comments are gone from the text by now. In other wikis `%%` may be prose,
        // so it counts only at the edge of a line.
        let is_at_edge = content.starts_with("%%") || content.ends_with("%%");
        if is_at_edge && extension != Extension::Obsidian && content.matches("%%").count() % 2 == 1
        {
            in_comment = !in_comment;
            markers.push(Marker::new("%%", in_comment, at));
        }
    }
    if extension == Extension::Shortcodes {
        markers.extend(shortcodes(text).map(|shortcode| {
            let name = format!("{{{{< {} >}}}}", shortcode.name.trim_start_matches('/'));
            let marker =
                Marker::new(name, !shortcode.name.starts_with('/'), shortcode.arguments.start);
            Marker { may_stand_alone: true, ..marker }
        }));
    }
    markers
}

pub(super) fn tables(page: &str, markdown: Markdown) -> Vec<Range<usize>> {
    let source = Source::new(page, front_matter::body_start(page), markdown);
    let (mut tables, mut depth) = (Vec::new(), 0);
    for (event, span) in parser(&source.text).into_offset_iter() {
        match event {
            Event::Start(tag) => {
                if depth == 0 && matches!(tag, Tag::Table(_)) {
                    // A sentence right below a table counts as a row, though nobody means it so.
                    let rows =
                        lines(&source.text[span.clone()]).take_while(|(_, row)| row.contains('|'));
                    let length = rows.last().map_or(0, |(start, row)| start + row.len());
                    tables.push(source.span(span.start..span.start + length));
                }
                depth += 1;
            }
            Event::End(_) => depth -= 1,
            _ => {}
        }
    }
    tables
}
