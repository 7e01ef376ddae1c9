//! The entries of Sphinx's `toctree`, in reStructuredText or MyST. Each has a line to itself.

use wikismith_markup::lines::{line_end, line_ending, line_start, next_line};
use wikismith_markup::{Link, LinkRole, Syntax};
use wikismith_wiki::NewEntry;

/// The page with a line after that of the new page's source, its last neighbour or the last entry
/// of the first `toctree`.
pub(crate) fn with_entry(syntax: Syntax, page: &str, new: NewEntry<'_>) -> Option<String> {
    let mut entries = syntax.survey(page).links;
    entries.retain(|link| link.role == LinkRole::Entry);
    let first_tree =
        entries.chunk_by(|one, next| page[one.span.end..next.span.start].trim().is_empty()).next();
    let model =
        new.source.or(new.neighbours.last().copied()).or(first_tree.and_then(<[Link]>::last));
    let eol = line_ending(page);
    let Some(model) = model else { return with_first_entry(syntax, page, new.target) };
    let (indent, at) = (
        &page[line_start(page, model.span.start)..model.span.start],
        line_end(page, model.span.end),
    );
    Some([&page[..at], eol, indent, new.target, &page[at..]].concat())
}

/// A page that lists nothing so far gets a `toctree` at its end.
fn with_first_entry(syntax: Syntax, page: &str, target: &str) -> Option<String> {
    let lines = match syntax {
        Syntax::Rst => format!("\n\n.. toctree::\n\n   {target}\n"),
        _ => format!("\n\n```{{toctree}}\n{target}\n```\n"),
    };
    let text = page.trim_end().to_owned() + &lines.replace('\n', line_ending(page));
    syntax
        .survey(&text)
        .links
        .last()
        .is_some_and(|link| link.role == LinkRole::Entry)
        .then_some(text)
}

pub(crate) fn without(page: &str, entry: &Link) -> Option<String> {
    let lines = line_start(page, entry.span.start)..next_line(page, entry.span.end);
    (entry.role == LinkRole::Entry).then(|| [&page[..lines.start], &page[lines.end..]].concat())
}

/// The page with the entry's title changed, if that is the old one.
pub(crate) fn relabelled(page: &str, entry: &Link, [old, new]: [&str; 2]) -> Option<String> {
    let title = page[entry.span.start..entry.target_span.start].strip_suffix('<')?.trim_end();
    (entry.role == LinkRole::Entry && title == old)
        .then(|| [&page[..entry.span.start], new, &page[entry.span.start + title.len()..]].concat())
}
