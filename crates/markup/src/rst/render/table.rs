//! A grid table or a simple table as HTML. A cell that spans several stands in the first of them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::inline::Prose;
use crate::render::sphinx::{Layout, directive};
use crate::rst::blocks::Block;
use crate::rst::inline::Inline;
use crate::rst::table::Table;

/// `later` are the blocks after the table, which start with the paragraphs of its cells.
pub(super) fn html(
    prose: &Prose<'_>,
    span: Range<usize>,
    later: &[(Block<'_>, Vec<Inline<'_>>)],
) -> String {
    let table = Table::new(&prose.context.page[span.clone()]);
    let (starts, heading_end) = (table.row_starts(), table.heading_end());
    let mut rows: BTreeMap<usize, BTreeMap<usize, String>> = BTreeMap::new();
    let paragraphs = later.iter().map_while(|(block, markup)| match block {
        Block::Cell(lines) => {
            Some((lines.first()?.start, format!("<p>{}</p>", prose.html(lines, markup))))
        }
        Block::Directive { span, call } => match directive(prose.context, call) {
            Layout::Whole(html) => Some((span.start, html)),
            Layout::Around { open, .. } => Some((span.start, open + "</div>")),
        },
        _ => None,
    });
    for (start, html) in paragraphs.take_while(|(start, _)| span.contains(start)) {
        let at = start - span.start;
        let row =
            starts[..starts.partition_point(|start| *start <= at)].last().copied().unwrap_or(0);
        *rows.entry(row).or_default().entry(table.column_at(at)).or_default() += &html;
    }
    let width = rows.values().flat_map(BTreeMap::keys).max().map_or(0, |last| last + 1);
    let row = |(start, cells): (usize, BTreeMap<usize, String>)| {
        let tag = if start < heading_end { "th" } else { "td" };
        let cell =
            |column| format!("<{tag}>{}</{tag}>", cells.get(&column).map_or("", String::as_str));
        format!("<tr>{}</tr>\n", (0..width).map(cell).collect::<String>())
    };
    format!("<table>{}</table>\n", rows.into_iter().map(row).collect::<String>())
}
