//! The text of a page as RCS lays it out: a heading, and dated updates at the end.

use jiff::Timestamp;
use wikismith_markup::Outline;
use wikismith_markup::front_matter::has_block;
use wikismith_markup::lines::{line_ending, with_line_ending};
use wikismith_markup::markdown::escape_heading;

use crate::front_matter::timestamp;

/// The body of a new page.
pub(crate) fn first_body(title: &str, content: &str) -> String {
    let content = with_line_ending(content, "\n");
    if content.trim_start().lines().next().map(str::trim_end) == Some(&format!("# {title}")) {
        return format!("\n{content}\n");
    }
    let lines =
        title.split(['\n', '\r']).enumerate().map(|(at, line)| escape_heading(line.trim(), at > 0));
    format!("\n# {}\n\n{content}\n", lines.collect::<Vec<_>>().join("\n"))
}

/// A page with a dated update at its end.
pub(crate) fn with_update(text: &str, content: &str, now: Timestamp) -> String {
    // A first line of `---` that nothing closes would turn into front matter.
    let is_open = text.trim_start_matches('\u{feff}').starts_with("---") && !has_block(text);
    let rule = if is_open { "***" } else { "---" };
    let update = format!("\n\n{rule}\n\n## Update ({})\n\n{content}\n", timestamp(now));
    [text.trim_end(), &with_line_ending(&update, line_ending(text))].concat()
}

/// The page from the heading of its last dated update on.
pub(crate) fn latest_update<'a>(outline: &'a Outline<'_>) -> Option<&'a str> {
    let updates = outline
        .ids()
        .map(|id| outline.heading(id))
        .filter(|heading| heading.level == 2 && heading.text.starts_with("Update ("));
    Some(&outline.text()[updates.last()?.start..])
}
