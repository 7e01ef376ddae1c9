//! XWiki Syntax 2.0 and 2.1: the headings that XWiki's own parser finds, in linear time.

mod anchors;
mod macros;
mod plain;
mod scanner;
mod spans;
#[cfg(test)]
mod tests;
mod tokens;

use std::ops::Range;
use std::sync::LazyLock;

pub use macros::{MacroCall, macro_calls};
pub use scanner::headings;

use crate::protected::{Patterns, Protected};
use crate::{Dialect, Heading, Splice};

static PROTECTED: LazyLock<Patterns> = LazyLock::new(|| {
    Patterns::new(&[
        (r"(?s)\{\{\{.*?\}\}\}|##.*?##", Protected::Code),
        (
            r"(?s)\{\{(?:code|groovy|velocity|python|script|html|formula)[\s}].*?\{\{/(?:code|groovy|velocity|python|script|html|formula)\}\}",
            Protected::Code,
        ),
        (r">>[^\]\n]*\]\]|(?:image|attach|doc):[^\s\]]+", Protected::LinkTarget),
        (r"\[\[[^\]>\n]*\]\]", Protected::BareLink),
        (r"\(%[^\n]*?%\)", Protected::Markup),
    ])
});

pub(crate) struct XWiki;

impl Dialect for XWiki {
    /// XWiki's parser reads a BOM as text, so the scan starts at the first byte.
    fn headings(&self, page: &str, _body_start: usize) -> Vec<Heading> {
        headings(page)
    }

    fn markers(&self, _page: &str, heading: &Heading, level: u8) -> Vec<Splice> {
        heading.replace_runs(&"=".repeat(level.into()))
    }

    fn protected(&self, page: &str) -> Vec<(Range<usize>, Protected)> {
        PROTECTED.find(page)
    }

    fn heading(&self, title: &str) -> Option<String> {
        Some(format!("= {title} ="))
    }

    /// A label is parsed twice, so its escapes are doubled.
    fn link(&self, page_id: &str, label: &str) -> Option<String> {
        let [label, target] =
            [&self.escape(label), page_id].map(|text| with_tildes(text, |c| "~[]>|".contains(c)));
        Some(format!("[[{label}>>doc:{target}]]"))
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
