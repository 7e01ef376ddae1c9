//! Changes to the text of tables and titles, whose lines have to stay aligned.

use std::ops::Range;

use super::adornments::retitled;
use super::document::Document;
use super::table::Table;
use crate::lines::bom_len;
use crate::{Splice, splice as plain_splice};

/// Applies splices that are in page order and do not overlap. Adornments and columns grow to fit.
pub(super) fn splice(page: &str, splices: &[Splice]) -> String {
    if splices.is_empty() {
        return page.to_owned();
    }
    let document = Document::parse(page, bom_len(page));
    let (mut rest, mut fitted) = (Vec::from_iter(splices.iter().cloned().map(Some)), Vec::new());
    let mut take_within = |span: &Range<usize>| {
        let first = splices
            .partition_point(|one| one.span.start < span.start || one.span.end == span.start);
        let count = splices[first..].iter().take_while(|one| one.span.end <= span.end).count();
        let own = rest[first..first + count].iter_mut().filter_map(Option::take);
        own.map(|one| Splice {
            span: one.span.start - span.start..one.span.end - span.start,
            ..one
        })
        .collect::<Vec<_>>()
    };
    for heading in &document.headings {
        let own = take_within(&heading.title);
        if !own.is_empty() {
            fitted.push(retitled(page, heading, &plain_splice(&page[heading.title.clone()], &own)));
        }
    }
    for span in document.tables() {
        let own = take_within(span);
        if !own.is_empty() {
            fitted.push(Splice {
                span: span.clone(),
                text: Table::new(&page[span.clone()]).spliced(&own),
            });
        }
    }
    let count = fitted.len();
    fitted.extend(rest.into_iter().flatten());
    fitted.sort_by_key(|one| (one.span.start, one.span.end));
    // One that reaches into a table or a title from outside leaves no layout to keep.
    let overlap = count > 0 && fitted.windows(2).any(|pair| pair[1].span.start < pair[0].span.end);
    plain_splice(page, if overlap { splices } else { &fitted })
}
