//! The operation `append`, which must join a list or a table, or stay apart from one.

use std::ops::Range;

use super::error::EditError;
use super::operation::Edited;
use super::target::Target;
use crate::lines::{line_start, next_line, trimmed, with_line_ending};

impl Target<'_> {
    pub(super) fn append(&self, given: &str) -> Result<Edited, EditError> {
        let text = trimmed(given);
        let body = self.page.body_span(self.section, self.reach);
        if text.is_empty() {
            return Ok(self.unchanged());
        } else if body.is_empty() {
            return self.fill(text);
        }
        let syntax = self.page.syntax();
        let starts_a_table =
            syntax.dialect().tables(text).first().is_some_and(|new| new.start == 0);
        let rows = syntax.dialect().as_rows(text).filter(|_| !starts_a_table);
        let are_rows = rows.is_some();
        let last_line = &self.text[line_start(self.text, body.end)..body.end];
        let may_meet_a_table = are_rows || last_line.contains('|');
        let mut tables =
            if may_meet_a_table { syntax.dialect().tables(self.text) } else { Vec::new() };
        tables.retain(|table| body.contains(&table.start));
        let ends_in_table = tables.last().is_some_and(|table| table.end == body.end);
        if let Some(rows) = rows.filter(|_| !ends_in_table) {
            let add_to =
                |table: &Range<usize>| self.add_lines(next_line(self.text, table.end), "", &rows);
            let after = |table: &Range<usize>| self.text.get(table.end..body.end).map(str::trim);
            match &tables[..] {
                [] => {}
                [table] => return add_to(table),
                [.., last] if after(last) == Some(syntax.dialect().table_end()) => {
                    return add_to(last);
                }
                several => return Err(EditError::SeveralTables(several.len())),
            }
        }
        let at = self.body_lines().end;
        let has_blank_lines = body.start > self.page.heading(self.section).end
            || at < self.page.span(self.section, self.reach).end
            || self.text[body].lines().any(str::is_empty);
        let is_item = |line| is_item(line) || syntax.dialect().is_own_item(line);
        let is_new_block = if starts_a_table {
            true
        } else if ends_in_table {
            !are_rows && !text.lines().next().is_some_and(|first| first.contains('|'))
        } else {
            given.starts_with(['\n', '\r'])
                || has_blank_lines && !(is_item(last_line) && is_item(text))
        };
        self.add_lines(at, if is_new_block { self.eol } else { "" }, text)
    }

    fn add_lines(&self, at: usize, gap: &str, text: &str) -> Result<Edited, EditError> {
        let lines = [gap, &with_line_ending(text, self.eol)].concat();
        self.write_body(at..at, &self.as_lines_at(at, &lines))
    }
}

/// Whether a line is a list item, a table row or an item's indented rest, which a blank line
/// would cut off from the one before.
fn is_item(line: &str) -> bool {
    let marker = line.split(' ').next().unwrap_or_default();
    let number = marker.strip_suffix(['.', ')']).unwrap_or("x");
    line.starts_with(['|', ' ', '\t'])
        || marker.bytes().all(|byte| b"-*+;:".contains(&byte)) && marker != "---"
        || number.bytes().all(|byte| byte.is_ascii_digit())
}
