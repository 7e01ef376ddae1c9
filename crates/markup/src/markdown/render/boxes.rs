//! Admonitions, callouts and tabs, as Markdown's own blocks write them.

use std::ops::Range;

use pulldown_cmark::{Event, Tag};

use super::overlay::Overlays;
use super::parsed::Parsed;
use crate::lines::line_end;
use crate::markdown::html::run;
use crate::markdown::options::{Extension, Markdown};
use crate::render::html::{PLAIN, TAB, admonition, as_title};
use crate::sphinx::trim;

pub(super) fn add(overlays: &mut Overlays, parsed: &Parsed<'_>) {
    let is_python = parsed.markdown.extension == Extension::PythonMarkdown;
    for (event, span) in &parsed.events {
        let is_box = match event {
            Event::Start(Tag::BlockQuote(_)) => callout(overlays, parsed, span.start),
            Event::Start(Tag::Item) if is_python => indented(overlays, parsed, span.start),
            _ => None,
        };
        overlays.boxed.extend(is_box.map(|()| span.start));
    }
    if is_python {
        fenced(overlays, parsed, '/');
    } else if parsed.markdown != Markdown::GITHUB {
        fenced(overlays, parsed, ':');
    }
}

fn kind_of(name: &str) -> &'static str {
    if name == "tab" { TAB } else { admonition(name).unwrap_or(PLAIN) }
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '-' || c == '_'
}

/// `> [!note] Title`, of GitHub and Obsidian.
fn callout(overlays: &mut Overlays, parsed: &Parsed<'_>, quote: usize) -> Option<()> {
    let start = run(parsed.text, quote + parsed.text[quote..].find('>')? + 1, |c| c == ' ');
    let text = parsed.text[start..]
        .starts_with("[!")
        .then(|| &parsed.text[..line_end(parsed.text, start)])?;
    let (name, _) = text[start..].strip_prefix("[!")?.split_once(']')?;
    let title = trim(text, run(text, start + name.len() + 3, |c| c == '+' || c == '-')..text.len());
    let name = name.split('|').next().filter(|name| name.chars().all(is_in_name))?;
    overlays.open_box(start..text.len(), kind_of(name), title, &as_title(name));
    Some(())
}

/// Python-Markdown's `!!! note "Title"`, `=== "Tab"` and `: definition`, which the parser is given
/// as list items.
fn indented(overlays: &mut Overlays, parsed: &Parsed<'_>, item: usize) -> Option<()> {
    let (page, start) = (parsed.context.page, run(parsed.text, item, char::is_whitespace));
    let (at, line) = (parsed.source.offset(start), start..line_end(parsed.text, start));
    let written = &page[at..line_end(page, at)];
    let name = written.split_whitespace().nth(1).unwrap_or_default();
    let quotes = written.find('"').zip(written.rfind('"')).filter(|(open, close)| open < close);
    let title = quotes.map(|(open, close)| parsed.place(&(at + open + 1..at + close)));
    let label = if title.is_some() { String::new() } else { as_title(name) };
    let title = title.unwrap_or_default();
    match written.chars().next()? {
        '!' | '?' => overlays.open_box(line, kind_of(name), title, &label),
        '=' => overlays.open_box(line, TAB, title, &label),
        ':' => overlays.block(start..start + 1, "<div class=\"definition\">"),
        _ => return None,
    }
    Some(())
}

/// Boxes between two lines of marks: `:::note Title`, `:::tip[Title]` or `/// note | Title`.
fn fenced(overlays: &mut Overlays, parsed: &Parsed<'_>, mark: char) {
    let mut depth = 0_usize;
    for (line, content) in parsed.lines() {
        let rest = content.trim_start_matches(mark);
        if content.len() - rest.len() < 3 || rest.is_empty() && depth == 0 {
            continue;
        } else if rest.is_empty() {
            depth -= 1;
            overlays.block(line, "</div>");
            continue;
        }
        depth += 1;
        let text = &parsed.text[..line.end];
        let start = run(text, line.end - rest.len(), char::is_whitespace);
        let name = &text[start..run(text, start, is_in_name)];
        let title = title_of_fence(text, start + name.len());
        match name {
            "code-group" | "raw" | "v-pre" => overlays.block(line, "<div>"),
            _ => overlays.open_box(line, kind_of(name), title, &as_title(name)),
        }
    }
}

/// The title in what follows a box's name, from `at` to the end of `text`.
fn title_of_fence(text: &str, at: usize) -> Range<usize> {
    let start = run(text, at, |c| c.is_whitespace() || c == '|');
    match (text[start..].chars().next(), text[start..].rfind(']')) {
        (Some('['), Some(length)) => start + 1..start + length,
        (Some('{'), _) => start..start,
        _ if text.ends_with('}') => {
            trim(text, start..text.rfind('{').unwrap_or(text.len()).max(start))
        }
        _ => start..text.len(),
    }
}
