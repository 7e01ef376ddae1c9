//! A table of contents that is a Markdown list of links, as mdBook's `SUMMARY.md` is.

use wikismith_markup::lines::line_ending;
use wikismith_markup::{Syntax, markdown};
use wikismith_wiki::paths::{self, Href};

struct Item<'a> {
    /// The indentation and the list's marker. It is empty for a link that is in no list.
    marker: &'a str,
    path: String,
    /// The end of its line.
    end: usize,
}

/// The listing with a line for the page at `path`: after the last page of the same folder, or
/// else at the end of the list.
pub(crate) fn with_page(listing: &str, title: &str, path: &str) -> String {
    let links = Syntax::Markdown.survey(listing).links.into_iter();
    let items = links.map(|link| Item {
        marker: listing[..link.span.start].rsplit('\n').next().unwrap_or_default(),
        path: Href::parse(&link.target).map(|href| href.from("")).unwrap_or_default(),
        end: link.span.end + listing[link.span.end..].lines().next().unwrap_or_default().len(),
    });
    let mut items: Vec<Item<'_>> = items.collect();
    if items.iter().any(|item| item.path == path) {
        return listing.to_owned();
    }
    items.retain(|item| matches!(item.marker.trim(), "-" | "*" | "+"));
    let sibling = items.iter().rposition(|item| paths::folder(&item.path) == paths::folder(path));
    let outermost = || items.iter().rposition(|item| !item.marker.starts_with([' ', '\t']));
    let eol = line_ending(listing);
    let (marker, at, gap) = match sibling.or_else(outermost) {
        Some(position) => {
            // The pages below that one stay below it.
            let model = &items[position];
            let below = items[position + 1..]
                .iter()
                .take_while(|item| item.marker.len() > model.marker.len());
            (model.marker, below.last().unwrap_or(model).end, "")
        }
        None => ("- ", listing.trim_end().len(), eol),
    };
    let line = format!("{marker}[{}]({})", markdown::escape(title), paths::encode(path));
    [&listing[..at], gap, eol, &line, &listing[at..]].concat()
}
