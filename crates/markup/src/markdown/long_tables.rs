//! The rows of a huge table that the parser need not see.
//!
//! The parser keeps about a hundred bytes for each cell, which for short cells is fifty times the
//! page. A row of plain text between two other rows changes no heading, link, id or marker.

use super::indentation::lines;
use crate::Splice;

/// A table's first rows always stay, so that ordinary pages are read just as they are.
const KEPT_ROWS: usize = 500;

/// What takes those rows out, in page order.
pub(super) fn plain_rows(text: &str) -> Vec<Splice> {
    let mut splices: Vec<Splice> = Vec::new();
    if memchr::memchr_iter(b'|', text.as_bytes()).nth(2 * KEPT_ROWS).is_none() {
        return splices;
    }
    // `rows` counts from the line below a table's header, and is zero outside a table.
    let (mut rows, mut previous_start, mut previous) = (0, 0, "");
    for (start, line) in lines(text) {
        rows = match rows {
            _ if !line.starts_with('|') => 0,
            0 => usize::from(starts_a_table(previous, line)),
            _ => rows + 1,
        };
        if rows > KEPT_ROWS && is_plain(previous) {
            match splices.last_mut().filter(|last| last.span.end == previous_start) {
                Some(last) => last.span.end = start,
                None => splices.push(Splice { span: previous_start..start, text: String::new() }),
            }
        }
        (previous_start, previous) = (start, line);
    }
    splices
}

fn starts_a_table(header: &str, line: &str) -> bool {
    let cells = |row: &str| row.trim_end().trim_matches('|').split('|').count();
    let is_rule = |cell: &str| {
        let dashes = cell.trim().trim_matches(':');
        !dashes.is_empty() && dashes.bytes().all(|byte| byte == b'-')
    };
    header.starts_with('|')
        && cells(header) == cells(line)
        && line.trim_end().trim_matches('|').split('|').all(is_rule)
}

fn is_plain(row: &str) -> bool {
    let has_markup = row.bytes().any(|byte| b"[]<>{}#".contains(&byte))
        || row.contains("$$")
        || row.contains("%%");
    // A row without a cell ends the table.
    !has_markup && row.contains(|c: char| c != '|' && !c.is_whitespace())
}
