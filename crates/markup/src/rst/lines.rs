//! The lines of a page in reStructuredText, and the markers that start its blocks.

use super::adornments::{adornment, char_width};
use crate::lines::{line_end, next_line};

const TAB: usize = 8;
const BLANKS: [char; 2] = [' ', '\t'];

/// A line that has text, without the blanks at its ends.
#[derive(Debug, Clone, Copy)]
pub(super) struct Line {
    pub start: usize,
    pub end: usize,
    /// In columns.
    pub indent: usize,
    pub follows_blank: bool,
}

/// Blank lines are left out, so that the search for a block's end never goes over them again.
pub(super) fn with_text(page: &str, from: usize) -> Vec<Line> {
    let (mut lines, mut at, mut follows_blank) = (Vec::new(), from, true);
    while at < page.len() {
        let whole = page[at..line_end(page, at)].trim_end();
        let text = whole.trim_start_matches([' ', '\t', '\x0b', '\x0c']);
        let blanks = &whole[..whole.len() - text.len()];
        if !text.is_empty() {
            let (start, end) = (at + blanks.len(), at + whole.len());
            lines.push(Line {
                start,
                end,
                indent: blanks.chars().fold(0, column_after),
                follows_blank,
            });
        }
        follows_blank = text.is_empty();
        at = next_line(page, at + whole.len());
    }
    lines
}

/// The column that follows `c`, which stands at `column`.
pub(super) fn column_after(column: usize, c: char) -> usize {
    if c == '\t' { (column / TAB + 1) * TAB } else { column + char_width(c) }
}

/// The length of all of `text` before `rest` and of the blanks that start that, if it starts with
/// one or is empty.
fn up_to_text(text: &str, rest: &str) -> Option<usize> {
    (rest.is_empty() || rest.starts_with(BLANKS))
        .then(|| text.len() - rest.trim_start_matches(BLANKS).len())
}

/// The length of a bullet or a number, with its blanks.
pub(super) fn list_marker(text: &str, may_be_numbered: bool) -> Option<usize> {
    match text.strip_prefix(['-', '+', '*', '•', '‣', '⁃']) {
        Some(rest) => up_to_text(text, rest),
        None => enumerator(text).filter(|_| may_be_numbered),
    }
}

pub(super) fn enumerator(text: &str) -> Option<usize> {
    let (number, closers) = match text.strip_prefix('(') {
        Some(number) => (number, &[')'][..]),
        None => (text, &[')', '.'][..]),
    };
    let rest = number.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '#');
    let number = &number[..number.len() - rest.len()];
    let is_all = |set: &str| number.chars().all(|c| set.contains(c));
    let is_number =
        number.len() == 1 || ["0123456789", "ivxlcdm", "IVXLCDM"].into_iter().any(is_all);
    up_to_text(text, rest.strip_prefix(closers)?).filter(|_| is_number && !number.is_empty())
}

/// The length of what starts a field, a line of verse or an option's description, with its blanks.
pub(super) fn other_marker(text: &str) -> Option<usize> {
    match text.as_bytes().first()? {
        b':' => field(text).map(|(_, value)| text.len() - value.len()),
        b'|' => up_to_text(text, &text[1..]),
        b'-' | b'+' | b'/' => {
            let (options, description) = text.split_once("  ")?;
            let is_option = |option: &str| {
                let name = option.trim_start_matches(['-', '+', '/']);
                (1..=2).contains(&(option.len() - name.len()))
                    && name.starts_with(|c: char| c.is_ascii_alphanumeric())
                    && name.split(' ').count() <= 2
            };
            options.split(", ").all(is_option).then(|| text.len() - description.trim_start().len())
        }
        _ => None,
    }
}

/// The two parts of `:name: value`.
pub(super) fn field(text: &str) -> Option<(&str, &str)> {
    let rest = text.strip_prefix(':').filter(|rest| !rest.starts_with([':', ' ']))?;
    let ends_name = |at: &usize| {
        !rest[..*at].ends_with('\\')
            && rest[at + 1..].chars().next().is_none_or(|next| " \t`".contains(next))
    };
    let end = rest.match_indices(':').map(|(at, _)| at).find(ends_name)?;
    let (name, value) = (&rest[..end], &rest[end + 1..]);
    (!name.ends_with(' ') && !value.starts_with('`')).then(|| (name, value.trim_start()))
}

pub(super) fn is_grid_border(text: &str) -> bool {
    text.len() >= 5
        && text.starts_with("+-")
        && text.ends_with("-+")
        && text.bytes().all(|byte| b"+-".contains(&byte))
}

pub(super) fn is_simple_border(text: &str) -> bool {
    text.starts_with('=') && text.contains(' ') && text.bytes().all(|byte| b"= ".contains(&byte))
}

/// Whether docutils would warn of these two lines, or read them as one block against their looks,
/// if no blank line parted them.
pub(super) fn must_be_parted(above: &str, below: &str) -> bool {
    let is_flush = |line: &str| !line.starts_with(BLANKS);
    let is_explicit = |line: &str| line.starts_with(".. ");
    if above.trim().is_empty() || below.trim().is_empty() || !is_flush(below) {
        return false;
    } else if !is_flush(above) {
        return list_marker(below, true).or(other_marker(below)).is_none() && !is_explicit(below);
    }
    let is_item = |line: &str| list_marker(line, true).is_some();
    adornment(above.trim_end()).is_none()
        && (is_explicit(above) != is_explicit(below) || is_item(above) != is_item(below))
}
