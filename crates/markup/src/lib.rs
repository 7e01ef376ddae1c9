//! Pure text: outlines, edits, links, front matter, line ranges and diffs.
//!
//! Internal to Wikismith. Nothing here does I/O, and parsing never fails.

mod heading;
pub mod lines;
mod link;

pub use heading::Heading;
pub use link::{Link, LinkStyle, Splice, splice};

/// The markup language of a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Markdown,
    /// XWiki Syntax 2.0 and 2.1.
    XWiki,
    /// A syntax that we cannot outline: the page is one section.
    Other,
}
