//! What each markup language must tell the rest of this crate.

use crate::front_matter::Metadata;
use crate::lines::bom_len;
use crate::{Heading, Splice, Survey};

/// The rules of one markup language. The defaults describe plain text, which has no headings,
/// links or front matter.
pub trait Dialect {
    /// Where the text proper starts: after a BOM and any front matter.
    fn body_start(&self, page: &str) -> usize {
        bom_len(page)
    }

    /// The values in the page's front matter.
    fn metadata(&self, _page: &str) -> Metadata {
        Metadata::default()
    }

    /// Every heading from `body_start` on, nested ones too.
    fn headings(&self, _page: &str, _body_start: usize) -> Vec<Heading> {
        Vec::new()
    }

    /// The page's links, title and summary.
    fn survey(&self, _page: &str) -> Survey {
        Survey::default()
    }

    /// The changes to the markers of `heading` that give it another level.
    fn markers(&self, _page: &str, _heading: &Heading, _level: u8) -> Vec<Splice> {
        Vec::new()
    }

    /// `text` as source that shows just that text.
    fn escape(&self, text: &str) -> String {
        text.to_owned()
    }

    /// `title` with the characters escaped that would end a heading or start another block.
    fn escape_markers(&self, title: &str) -> String {
        title.to_owned()
    }
}

/// The dialect of a page whose syntax we cannot outline.
pub(crate) struct PlainText;

impl Dialect for PlainText {}
