//! Markdown as the wikis of Azure DevOps read it.

use foldhash::HashMap;
use memchr::memmem::find_iter;

use super::indentation::lines;
use crate::Splice;

/// How far before its size a picture may start.
const LONGEST_PICTURE: usize = 2_000;

/// What makes CommonMark find the headings and pictures that Azure DevOps does, in page order.
pub(super) fn splices(text: &str) -> Vec<Splice> {
    let mut splices = Vec::new();
    for (start, line) in lines(text) {
        let space = missing_space(line).map(|at| start + at);
        splices.extend(space.map(|at| Splice { span: at..at, text: " ".to_owned() }));
        for at in find_iter(line.as_bytes(), " =").map(|at| at + 1) {
            // Blanks may follow a destination, with a title or without.
            splices.extend(size_length(line, at).map(|length| Splice {
                span: start + at..start + at + length,
                text: " ".repeat(length),
            }));
        }
    }
    splices
}

/// Where CommonMark would need a space to take the line for a heading. `#123` names a work item.
fn missing_space(line: &str) -> Option<usize> {
    let content = line.trim_start_matches(' ');
    let title = content.trim_start_matches('#');
    let (indent, level) = (line.len() - content.len(), content.len() - title.len());
    let after_number = title.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_work_item =
        level == 1 && after_number != title && !after_number.starts_with(char::is_alphanumeric);
    let is_heading = indent < 4 && (1..=6).contains(&level) && !is_work_item;
    (is_heading && title.starts_with(|c| c != ' ' && c != '\t')).then_some(indent + level)
}

/// The length of a picture's size, such as `=500x250` or `=500x`, if one starts at `at`.
fn size_length(line: &str, at: usize) -> Option<usize> {
    let is_in_number = |c: char| c.is_ascii_digit() || c == '%';
    let height = line[at + 1..].trim_start_matches(is_in_number).strip_prefix('x')?;
    let rest = height.trim_start_matches(is_in_number);
    let length = line.len() - rest.len() - at;
    let before = &line[line.floor_char_boundary(at.saturating_sub(LONGEST_PICTURE))..at];
    let is_in_picture = || before.rsplit_once("](").is_some_and(|(label, _)| label.contains("!["));
    let ends_there = rest.trim_start_matches(' ').starts_with([')', '"', '\'']);
    (length > "=x".len() && ends_there && is_in_picture()).then_some(length)
}

/// The ids of one page's headings with their punctuation kept. Microsoft documents ids without it,
/// and its users report these.
#[derive(Default)]
pub(super) struct PunctuatedIds {
    counts: HashMap<String, usize>,
}

impl PunctuatedIds {
    pub fn next(&mut self, heading: &str) -> String {
        let id = heading.trim().to_lowercase().replace(char::is_whitespace, "-");
        let count = self.counts.entry(id.clone()).or_default();
        *count += 1;
        if *count == 1 { id } else { format!("{id}-{}", *count - 1) }
    }
}
