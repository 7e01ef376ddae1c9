//! XWiki Syntax 2.0 and 2.1: the headings that XWiki's own parser finds, in linear time.

mod anchors;
mod macros;
mod plain;
mod scanner;
mod spans;
#[cfg(test)]
mod tests;
mod tokens;

pub use macros::{MacroCall, macro_calls};
pub use scanner::headings;

use crate::{Dialect, Heading, Splice};

pub(crate) struct XWiki;

impl Dialect for XWiki {
    /// XWiki's parser reads a BOM as text, so the scan starts at the first byte.
    fn headings(&self, page: &str, _body_start: usize) -> Vec<Heading> {
        headings(page)
    }

    fn markers(&self, _page: &str, heading: &Heading, level: u8) -> Vec<Splice> {
        heading.replace_runs(&"=".repeat(level.into()))
    }

    fn escape(&self, text: &str) -> String {
        with_tildes(&text.replace(char::is_control, " "), |c| c.is_ascii_punctuation())
    }

    fn escape_markers(&self, title: &str) -> String {
        with_tildes(title, |c| "~=({".contains(c))
    }
}

fn with_tildes(text: &str, is_markup: impl Fn(char) -> bool) -> String {
    text.chars().flat_map(|c| is_markup(c).then_some('~').into_iter().chain([c])).collect()
}
