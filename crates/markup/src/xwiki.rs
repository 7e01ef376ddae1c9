//! XWiki Syntax 2.0 and 2.1: the headings and references that XWiki's own parser finds, in linear time.

mod anchors;
mod macros;
mod parameters;
mod plain;
mod references;
mod scanner;
mod spans;
#[cfg(test)]
mod tests;
mod tokens;

use std::ops::Range;
use std::sync::LazyLock;

pub use macros::{MacroCall, macro_calls};
pub use references::{Reference, ReferenceKind, WIKI_TEXT_MACROS, references};
pub use scanner::headings;

use self::plain::with_tildes;
use crate::protected::{Patterns, Protected};
use crate::{Anchor, Dialect, Heading, Splice, Survey};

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

    fn survey(&self, page: &str) -> Survey {
        let found = references::scan(page, 0);
        let (certain, doubtful): (Vec<_>, Vec<_>) =
            found.references.into_iter().partition(|reference| reference.is_certain);
        let [links, templated] =
            [certain, doubtful].map(|all| all.into_iter().map(|one| one.link).collect());
        let own = headings(page).into_iter().map(|heading| Anchor::of_heading(page, &heading));
        let anchors = own.chain(found.ids.into_iter().map(Anchor::other)).collect();
        let has_generated_text = found.has_generated_text;
        Survey { links, templated, anchors, has_generated_text, ..Survey::default() }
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
