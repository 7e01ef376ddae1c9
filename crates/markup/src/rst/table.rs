//! Grid tables and simple tables, whose cells are told apart by the columns that they stand in.

use std::collections::BTreeMap;
use std::ops::Range;

use super::adornments::width;
use super::lines::column_after;
use crate::lines::{line_end, line_spans, line_start, next_line};
use crate::sphinx::trim;
use crate::{Splice, splice};

pub(super) struct Table<'a> {
    /// Whole lines.
    text: &'a str,
    is_grid: bool,
    /// The columns at which a cell may end, from left to right.
    edges: Vec<usize>,
}

/// The part of one line that lies in one cell, with the `|` or the blanks on its left.
struct Piece {
    span: Range<usize>,
    columns: Range<usize>,
    is_last: bool,
}

/// Each character of a line, with its offset and its columns.
fn placed(line: &str) -> impl Iterator<Item = (usize, char, Range<usize>)> {
    line.char_indices().scan(0, |column, (at, c)| {
        let start = std::mem::replace(column, column_after(*column, c));
        Some((at, c, start..*column))
    })
}

fn is_rule(text: &str) -> bool {
    text.contains(['-', '=']) && text.chars().all(|c| "-=+ ".contains(c))
}

impl<'a> Table<'a> {
    pub fn new(text: &'a str) -> Self {
        let top = &text[..line_end(text, 0)];
        let is_grid = top.trim_end().ends_with('+');
        let mut edges: Vec<usize> = if is_grid {
            let all = line_spans(text, 0..text.len()).map(|line| &text[line]);
            let borders = all.filter(|line| ["-+", "=+"].iter().any(|end| line.contains(end)));
            borders
                .flat_map(placed)
                .filter(|(_, c, _)| *c == '+')
                .map(|(.., at)| at.start)
                .collect()
        } else {
            let ends = placed(top).filter(|(at, ..)| top[*at..].starts_with("= "));
            ends.map(|(.., columns)| columns.end).collect()
        };
        edges.sort_unstable();
        edges.dedup();
        Self { text, is_grid, edges }
    }

    /// The positions of the edges that lie in these columns.
    fn edges_in(&self, columns: Range<usize>) -> Range<usize> {
        let position = |column: usize| self.edges.partition_point(|edge| *edge < column);
        position(columns.start)..position(columns.end)
    }

    fn pieces(&self, line: Range<usize>) -> Vec<Piece> {
        let (mut pieces, mut start, mut end_column) = (Vec::new(), (line.start, 0), 0);
        for (at, c, columns) in placed(&self.text[line.clone()]) {
            let separates = if self.is_grid { "+|".contains(c) } else { c.is_whitespace() };
            if separates && !self.edges_in(columns.clone()).is_empty() {
                let end = (line.start + at, columns.start);
                pieces.push(Piece {
                    span: start.0..end.0,
                    columns: start.1..end.1,
                    is_last: false,
                });
                start = end;
            }
            end_column = columns.end;
        }
        pieces.push(Piece { span: start.0..line.end, columns: start.1..end_column, is_last: true });
        pieces
    }

    /// The offsets of the lines at which its rows start.
    pub fn row_starts(&self) -> Vec<usize> {
        let starts_row = |line: &Range<usize>| match self.pieces(line.clone()).first() {
            _ if self.is_grid => self.text[line.clone()].trim_start().starts_with('+'),
            first => first.is_some_and(|first| !self.text[first.span.clone()].trim().is_empty()),
        };
        line_spans(self.text, 0..self.text.len())
            .filter(starts_row)
            .map(|line| line.start)
            .collect()
    }

    /// The offset of the border below its heading, or 0 if it has none.
    pub fn heading_end(&self) -> usize {
        let is_border = |line: &Range<usize>| {
            is_rule(&self.text[line.clone()]) && self.text[line.clone()].contains('=')
        };
        let borders: Vec<_> = line_spans(self.text, 0..self.text.len()).filter(is_border).collect();
        match (self.is_grid, &borders[..]) {
            (true, [border, ..]) | (false, [_, border, _]) => border.start,
            _ => 0,
        }
    }

    /// The position, from 0, of the column that the text at `offset` starts in.
    pub fn column_at(&self, offset: usize) -> usize {
        let column = self.text[line_start(self.text, offset)..offset].chars().fold(0, column_after);
        self.edges_in(0..column).len().saturating_sub(self.is_grid.into())
    }

    /// Whether it is a grid table whose right border is not straight, which docutils rejects.
    pub fn is_ragged(&self) -> bool {
        let end = |line: Range<usize>| self.text[line].trim_end().chars().fold(0, column_after);
        let mut ends = line_spans(self.text, 0..self.text.len()).map(end);
        self.is_grid && ends.next().is_some_and(|first| ends.any(|other| other != first))
    }

    /// The paragraphs of its cells, each as its lines, in the order in which they start.
    pub fn paragraphs(&self) -> Vec<Vec<Range<usize>>> {
        let mut all: Vec<Vec<Range<usize>>> = Vec::new();
        // For each cell of the line above, by its first column, the position of its paragraph.
        let mut above: BTreeMap<usize, usize> = BTreeMap::new();
        for line in line_spans(self.text, 0..self.text.len()) {
            let mut open = BTreeMap::new();
            for (position, Piece { span, columns, .. }) in self.pieces(line).into_iter().enumerate()
            {
                let border = usize::from(self.is_grid && position > 0);
                let own = trim(self.text, span.start + border..span.end);
                if own.is_empty() || is_rule(&self.text[own.clone()]) {
                    continue;
                } else if position == 0 {
                    // Text in the first column of a simple table starts a row.
                    above.clear();
                }
                let paragraph = above.get(&columns.start).copied().unwrap_or_else(|| {
                    all.push(Vec::new());
                    all.len() - 1
                });
                all[paragraph].push(own);
                open.insert(columns.start, paragraph);
            }
            above = open;
        }
        all
    }

    /// Its text after these splices, with the columns widened where a cell has to grow. Splices that
    /// leave their cells are applied as they are.
    pub fn spliced(&self, splices: &[Splice]) -> String {
        let keeps_width = |one: &Splice| width(&one.text) == width(&self.text[one.span.clone()]);
        if splices.iter().all(keeps_width)
            || splices.iter().any(|one| one.text.contains(['\n', '\r']))
        {
            return splice(self.text, splices);
        }
        let (text, moved) = without_tabs(self.text, splices);
        Table::new(&text).fitted(&moved).unwrap_or_else(|| splice(self.text, splices))
    }

    fn fitted(&self, mut splices: &[Splice]) -> Option<String> {
        let (mut growth, mut rows) = (vec![0; self.edges.len()], Vec::new());
        for line in line_spans(self.text, 0..self.text.len()) {
            let mut row = Vec::new();
            for piece in self.pieces(line.clone()) {
                let count = splices.iter().take_while(|one| one.span.end <= piece.span.end).count();
                let own = splices.split_off(..count)?.iter().map(|one| {
                    let start = one.span.start.checked_sub(piece.span.start)?;
                    Some(Splice { span: start..start + one.span.len(), text: one.text.clone() })
                });
                let old = &self.text[piece.span.clone()];
                let new = splice(old, &own.collect::<Option<Vec<_>>>()?);
                // The last column of a simple table has no end, and a row may stop before its cell does.
                let edge = self.edges_in(piece.columns.end..usize::MAX).next();
                if let Some(edge) = edge.filter(|_| count > 0) {
                    let margin = usize::from(self.is_grid && old.ends_with(' '));
                    let end = piece.columns.start + width(new.trim_end()) + margin;
                    growth[edge] = end.saturating_sub(self.edges[edge]).max(growth[edge]);
                }
                row.push((piece, new));
            }
            rows.push((line, row));
        }
        let mut text = String::with_capacity(self.text.len());
        for (line, row) in rows {
            let is_in_rule = is_rule(&self.text[line.clone()]);
            for (Piece { span, columns, is_last }, new) in row {
                if is_last && !is_in_rule {
                    text += &new;
                    continue;
                }
                let more: usize =
                    growth[self.edges_in(columns.start + 1..columns.end + 1)].iter().sum();
                let is_border =
                    is_in_rule || self.is_grid && self.text[span.end..].starts_with('+');
                let fill = new.chars().next_back().filter(|c| is_border && "-=".contains(*c));
                let missing = (columns.len() + more).saturating_sub(width(new.trim_end()));
                text.extend(
                    new.trim_end().chars().chain(std::iter::repeat_n(fill.unwrap_or(' '), missing)),
                );
            }
            text += &self.text[line.end..next_line(self.text, line.end)];
        }
        Some(text)
    }
}

/// `text` with blanks for its tabs, and the splices at their places in that.
fn without_tabs(text: &str, splices: &[Splice]) -> (String, Vec<Splice>) {
    let (mut plain, mut column, mut done) = (String::new(), 0, 0);
    let mut copy_up_to = |end: usize| {
        for c in text[std::mem::replace(&mut done, end)..end].chars() {
            let next = if matches!(c, '\n' | '\r') { 0 } else { column_after(column, c) };
            match c {
                '\t' => plain += &" ".repeat(next - column),
                _ => plain.push(c),
            }
            column = next;
        }
        plain.len()
    };
    let moved = splices.iter().map(|one| Splice {
        span: copy_up_to(one.span.start)..copy_up_to(one.span.end),
        text: one.text.replace('\t', " "),
    });
    let moved = moved.collect();
    copy_up_to(text.len());
    (plain, moved)
}
