//! Changes to the text of tables and titles, whose lines have to stay aligned.

use std::ops::Range;

use super::adornments::{retitled, width};
use super::blocks::Block;
use super::document::Document;
use crate::lines::{bom_len, line_start, total_lines};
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
    for (block, _) in &document.blocks {
        let Block::Table(span) = block else { continue };
        let own = take_within(span);
        if !own.is_empty() {
            fitted.push(Splice { span: span.clone(), text: in_table(&page[span.clone()], own) });
        }
    }
    let count = fitted.len();
    fitted.extend(rest.into_iter().flatten());
    fitted.sort_by_key(|one| (one.span.start, one.span.end));
    // One that reaches into a table or a title from outside leaves no layout to keep.
    let overlap = count > 0 && fitted.windows(2).any(|pair| pair[1].span.start < pair[0].span.end);
    plain_splice(page, if overlap { splices } else { &fitted })
}

fn in_table(table: &str, splices: Vec<Splice>) -> String {
    let has_break = |text: &str| text.contains(['\n', '\r']);
    if splices.iter().any(|one| has_break(&one.text) || has_break(&table[one.span.clone()])) {
        return plain_splice(table, &splices);
    }
    let mut lines: Vec<String> = table.split('\n').map(str::to_owned).collect();
    let (mut row, mut counted) = (0, 0);
    let in_line = splices.into_iter().map(|Splice { span, text }| {
        row += total_lines(&table[counted..span.start]) - 1;
        counted = span.start;
        let start = line_start(table, span.start);
        (
            width(&table[start..span.start]),
            row,
            Splice { span: span.start - start..span.end - start, text },
        )
    });
    // From right to left, so that a column which grows shifts nothing that is still to be changed.
    let mut in_line: Vec<_> = in_line.collect();
    in_line.sort_by_key(|(column, ..)| std::cmp::Reverse(*column));
    in_line.into_iter().for_each(|(_, row, one)| in_cell(&mut lines, row, &one));
    lines.join("\n")
}

/// The offset and the character at each column of a line.
fn columns(line: &str) -> impl Iterator<Item = (usize, usize, char)> {
    line.char_indices().scan(0, |column, (at, c)| {
        Some((std::mem::replace(column, *column + width(&line[at..at + c.len_utf8()])), at, c))
    })
}

fn in_cell(lines: &mut [String], row: usize, Splice { span, text }: &Splice) {
    let is_grid = lines[0].trim_start().starts_with('+');
    let edges: Vec<usize> = match is_grid {
        true => lines
            .iter()
            .filter(|line| line.contains("-+") || line.contains("=+"))
            .flat_map(|line| columns(line))
            .filter(|(.., c)| *c == '+')
            .map(|(column, ..)| column)
            .collect(),
        false => lines[0].match_indices("= ").map(|(at, _)| at + 1).collect(),
    };
    // The offset and the column at which the cell ends that has the column `from`.
    let cell_end = |line: &str, from: usize| {
        let ends = |c: char| if is_grid { "+|".contains(c) } else { c == ' ' };
        columns(line)
            .find(|(column, _, c)| *column >= from && ends(*c) && edges.contains(column))
            .map(|(column, at, _)| (at, column))
    };
    let own = &lines[row];
    let growth = width(text).cast_signed() - width(&own[span.clone()]).cast_signed();
    let from = width(&own[..span.end]);
    // The last column of a simple table has no end, and a row may stop before its cell does.
    let Some(edge) = cell_end(own, from)
        .map(|(_, column)| column)
        .or_else(|| edges.iter().copied().find(|edge| !is_grid && *edge >= from))
    else {
        return lines[row].replace_range(span.clone(), text);
    };
    let used = width(
        columns(own)
            .find(|(column, ..)| *column >= edge)
            .map_or(&**own, |(_, at, _)| &own[..at])
            .trim_end(),
    );
    let spare = (edge - used.max(from)).saturating_sub(usize::from(is_grid));
    let more = growth.max(0).cast_unsigned().saturating_sub(spare);
    for (position, line) in lines.iter_mut().enumerate() {
        let is_rule = !line.trim().is_empty() && line.trim().chars().all(|c| "=- ".contains(c));
        let rule_end =
            || Some((line.trim_end().len().min(edge), edge)).filter(|_| is_rule && !is_grid);
        let Some((at, _)) = rule_end().or_else(|| cell_end(line, edge)) else { continue };
        let is_border = is_rule || line[at..].starts_with('+');
        let fill = line[..at]
            .chars()
            .next_back()
            .filter(|c| is_border && "-=".contains(*c))
            .unwrap_or(' ');
        match more.cast_signed() - if position == row { growth } else { 0 } {
            count @ 0.. => line.insert_str(at, &fill.to_string().repeat(count.cast_unsigned())),
            count if line[..at].ends_with(&" ".repeat(count.unsigned_abs())) => {
                line.replace_range(at - count.unsigned_abs()..at, "")
            }
            _ => {}
        }
    }
    if lines[row].get(span.clone()).is_some() {
        lines[row].replace_range(span.clone(), text);
    }
}
