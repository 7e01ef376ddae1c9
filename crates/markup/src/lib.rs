//! Pure text: outlines, edits, links, front matter, line ranges and diffs.
//!
//! Internal to Wikismith. Nothing here does I/O, and parsing never fails.

mod diff;
pub mod edit;
pub mod front_matter;
mod heading;
pub mod lines;
mod link;
pub mod markdown;
mod outline;
pub mod xwiki;

pub use diff::unified_diff;
pub use heading::Heading;
pub use link::{Link, LinkStyle, Splice, splice};
pub use outline::{FindError, Outline, OutlineEntry, Reach, SectionId, TOP};

/// The markup language of a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Markdown,
    /// XWiki Syntax 2.0 and 2.1.
    XWiki,
    /// A syntax that we cannot outline: the page is one section.
    Other,
}

impl Syntax {
    /// Every heading of a page, nested ones too.
    pub fn headings(self, text: &str) -> Vec<Heading> {
        self.headings_from(text, self.body_start(text))
    }

    fn headings_from(self, text: &str, body_start: usize) -> Vec<Heading> {
        match self {
            Self::Markdown => markdown::headings(text, body_start),
            Self::XWiki => xwiki::headings(text),
            Self::Other => Vec::new(),
        }
    }

    /// Where the text proper starts: after a BOM and front matter.
    pub fn body_start(self, text: &str) -> usize {
        match self {
            Self::Markdown => front_matter::body_start(text),
            Self::XWiki | Self::Other => lines::bom_len(text),
        }
    }
}
