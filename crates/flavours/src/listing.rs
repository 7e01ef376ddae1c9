//! A table of contents that is a Markdown list of links, as mdBook's `SUMMARY.md` is.

use std::ops::Range;

use wikismith_markup::lines::{line_end, line_ending, line_start, next_line};
use wikismith_markup::{Link, LinkRole, Syntax, markdown};
use wikismith_wiki::NewEntry;

pub(crate) fn entries(listing: &str) -> Vec<Link> {
    let links = Syntax::Markdown.survey(listing).links.into_iter();
    links
        .filter(|link| link.role == LinkRole::Link)
        .map(|link| Link { role: LinkRole::Entry, ..link })
        .collect()
}

/// How an entry names the file at `path`. mdBook decodes nothing but `%20`.
pub(crate) fn target_for(path: &str) -> Option<String> {
    let target = path.replace(' ', "%20");
    let read_again = entries(&format!("[a]({target})")).pop()?;
    (read_again.target == target && !path.contains("%20")).then_some(target)
}

pub(crate) fn path_in(target: &str) -> String {
    target.replace("%20", " ")
}

/// Whether a wildcard or the entry of a whole folder lists the page, as the plugin literate-nav allows.
pub(crate) fn covers(listing: &str, path: &str) -> bool {
    let has_wildcard = listing
        .lines()
        .any(|line| line.trim_start().get(1..).is_some_and(|rest| rest.contains('*')));
    let is_its_folder =
        |entry: &Link| entry.target.ends_with('/') && path.starts_with(&path_in(&entry.target));
    has_wildcard || entries(listing).iter().any(is_its_folder)
}

/// The indentation and the list's marker. It is empty for a chapter that is in no list.
fn marker<'a>(listing: &'a str, entry: &Link) -> &'a str {
    listing[line_start(listing, entry.span.start)..entry.span.start].trim_start_matches('\u{feff}')
}

fn indent(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

/// The lines of the chapters below an entry, from the end of its own line to the end of their last.
fn children(listing: &str, entry: &Link) -> Range<usize> {
    let (depth, start) = (indent(marker(listing, entry)).len(), line_end(listing, entry.span.end));
    let (mut end, mut at) = (start, next_line(listing, start));
    while at < listing.len() && !marker(listing, entry).trim().is_empty() {
        let line = &listing[at..line_end(listing, at)];
        match line.trim() {
            "" => {}
            _ if indent(line).len() > depth => end = at + line.len(),
            _ => break,
        }
        at = next_line(listing, at);
    }
    start..end
}

/// The listing with a line for a page: after its source or its last neighbour, or else at the end of
/// the list. The chapters below that one stay below it.
pub(crate) fn with_entry(listing: &str, new: NewEntry<'_>) -> Option<String> {
    let (all, eol) = (entries(listing), line_ending(listing));
    let is_in_list = |entry: &&Link| !marker(listing, entry).trim().is_empty();
    let neighbour = || new.neighbours.iter().rev().copied().find(is_in_list);
    let outermost = || {
        all.iter().rev().filter(is_in_list).find(|entry| indent(marker(listing, entry)).is_empty())
    };
    let (marker, at, gap) = match new.source.or_else(neighbour).or_else(outermost) {
        Some(model) => (marker(listing, model), children(listing, model).end, ""),
        None => ("- ", listing.trim_end().len(), eol),
    };
    let line = format!("{marker}[{}]({})", markdown::escape(new.title), target_for(new.target)?);
    Some([&listing[..at], gap, eol, &line, &listing[at..]].concat())
}

/// The listing without an entry's line. The chapters below it take its level.
pub(crate) fn without(listing: &str, entry: &Link) -> Option<String> {
    let (own, below) = (marker(listing, entry), children(listing, entry));
    // The target of a link by reference stands in a definition, far from its entry.
    let is_defined_here = listing[entry.span.start..entry.target_span.start].contains("](");
    if !is_defined_here || own.contains('[') || listing[entry.span.end..below.start].contains("](")
    {
        return None;
    }
    let lines = &listing[next_line(listing, below.start)..next_line(listing, below.end)];
    let theirs = lines.lines().find(|line| !line.trim().is_empty()).map_or("", indent);
    let raised = lines.split_inclusive('\n').map(|line| match line.strip_prefix(theirs) {
        Some(rest) => [indent(own), rest].concat(),
        None => line.to_owned(),
    });
    let before = &listing[..entry.span.start - own.len()];
    Some([before, &raised.collect::<String>(), &listing[next_line(listing, below.end)..]].concat())
}

/// The listing with the entry's label changed, if that is the old title.
pub(crate) fn relabelled(listing: &str, entry: &Link, [old, new]: [&str; 2]) -> Option<String> {
    let start = entry.span.start + 1;
    let end = start + listing.get(start..entry.target_span.start)?.rfind("](")?;
    let is_title = [old, &markdown::escape(old)].contains(&listing[start..end].trim());
    is_title.then(|| [&listing[..start], &markdown::escape(new), &listing[end..]].concat())
}
