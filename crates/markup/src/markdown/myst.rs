//! What MyST adds to Markdown: Sphinx's roles, directives and labels.

use std::ops::Range;

use super::html::run;
use super::indentation::lines;
use super::parser::Spans;
use crate::lines::line_start;
use crate::sphinx::{Call, Content, fold_name, role_link};
use crate::{Anchor, Link, LinkStyle, Survey, Syntax};

/// The name in a line such as `(name)=`.
pub(super) fn label(line: &str) -> Option<&str> {
    line.trim()
        .strip_prefix('(')?
        .strip_suffix(")=")
        .filter(|name| !name.is_empty() && !name.contains(')'))
}

/// The labels of a text with their offsets, those in code too.
pub(super) fn labels(text: &str) -> impl Iterator<Item = (usize, &str)> {
    lines(text).filter_map(|(start, line)| Some((start + line.find('(')?, label(line)?)))
}

/// Adds the links of `text`, and its labels as anchors. The parser takes a directive in backticks for code, so
/// `survey` is asked about the Markdown in it.
pub(super) fn add(found: &mut Survey, text: &str, code: &Spans, survey: &dyn Fn(&str) -> Survey) {
    let own = labels(text).filter(|(at, _)| !code.contains(*at));
    found.anchors.extend(own.map(|(at, name)| Anchor::at(at, fold_name(name))));
    found.links.extend(code.0.iter().filter_map(|span| role(text, span.clone())));
    for (call, is_code) in
        lines(text).filter_map(|(start, line)| call(text, start..start + line.len(), code))
    {
        found.links.extend(call.links(text));
        let names = call.defined_names(text).into_iter();
        found.anchors.extend(names.map(|name| Anchor::at(call.argument.start, name)));
        found.has_generated_text |= call.generates_text();
        let start =
            if call.holds() == Content::Prose { call.argument.start } else { call.content.start };
        let inside = &text[start..call.content.end];
        let inner = match &*call.name {
            "eval-rst" => Syntax::Rst.survey(inside),
            _ if is_code && call.holds() != Content::Verbatim => survey(inside),
            _ => continue,
        };
        let shifted = |span: Range<usize>| start + span.start..start + span.end;
        // A name in reStructuredText may be one of the Markdown around it.
        let links = inner.links.into_iter().filter(|link| link.style != LinkStyle::Name);
        found.links.extend(links.map(|link| Link {
            span: shifted(link.span.clone()),
            target_span: shifted(link.target_span.clone()),
            ..link
        }));
        let offset_of = |label: &String| {
            inner.anchors.iter().find(|anchor| anchor.id == *label).map(|anchor| anchor.offset)
        };
        let labels = inner
            .labels
            .iter()
            .map(|label| Anchor::at(start + offset_of(label).unwrap_or(0), label.clone()));
        found.anchors.extend(labels);
        found.has_generated_text |= inner.has_generated_text;
    }
}

/// Makes ordinary links of `[text](project:page.md)`, `<project:page.md>` and those with `path:`.
pub(super) fn strip_schemes(links: &mut Vec<Link>, text: &str, code: &Spans) {
    for scheme in ["project:", "path:"] {
        for (start, opener) in text.match_indices(&format!("<{scheme}")) {
            let end = run(text, start + 1, |c| !c.is_whitespace() && !"<>".contains(c));
            let is_destination = text[..start].ends_with("](");
            if text[end..].starts_with('>') && !code.contains(start) && !is_destination {
                let link = Link::verbatim(LinkStyle::Markdown, text, start + opener.len()..end);
                links.push(Link { span: start..end + 1, ..link });
            }
        }
        let is_with_it = |link: &&mut Link| {
            link.target.starts_with(scheme) && text[link.target_span.clone()].starts_with(scheme)
        };
        for link in links.iter_mut().filter(is_with_it) {
            link.target.drain(..scheme.len());
            link.target_span.start += scheme.len();
        }
    }
}

/// The link that the code at `span` is, if a role's name in braces stands before it.
fn role(text: &str, span: Range<usize>) -> Option<Link> {
    let (start, name) = role_before(text, span.start)?;
    let ticks = run(&text[..span.end], span.start, |c| c == '`') - span.start;
    let inside = span.start + ticks..span.end.checked_sub(ticks)?;
    (ticks > 0 && !inside.is_empty()).then(|| role_link(text, name, inside, start..span.end))?
}

/// The start and the name of a `{role}` that ends at `at`.
pub(super) fn role_before(text: &str, at: usize) -> Option<(usize, &str)> {
    let before = text[..at].strip_suffix('}')?;
    let opener = before.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || c == ':');
    Some((opener.strip_suffix('{')?.len(), &before[opener.len()..]))
}

/// The directive that a line opens, and whether the parser has taken it for code.
pub(super) fn call(text: &str, line: Range<usize>, code: &Spans) -> Option<(Call, bool)> {
    let start = run(&text[..line.end], line.start, |c| c.is_whitespace() || "->*".contains(c));
    let after_fence = run(&text[..line.end], start, |c| "`~:".contains(c));
    let (name, _) = text[after_fence..line.end]
        .trim_start()
        .strip_prefix('{')
        .filter(|_| after_fence >= start + 3)?
        .split_once('}')?;
    let rest = after_fence + text[after_fence..].find('}')? + 1;
    let is_code = !text[start..].starts_with(':');
    let end = match code.around(start) {
        Some(block) if is_code && block.start >= line.start => {
            let last = line_start(text, text[..block.end].trim_end().len());
            if text[last..block.end].trim().chars().all(|c| "`~> ".contains(c)) {
                last
            } else {
                block.end
            }
        }
        None if !is_code => text[line.end..].find(":::").map_or(text.len(), |at| line.end + at),
        _ => return None,
    };
    Some((Call::parse(text, name, rest..end.max(rest)), is_code))
}
