//! What one pass over a page finds.

use crate::Link;

/// The links of a page, and the texts that describe it.
#[derive(Debug, Default)]
pub struct Survey {
    /// The links in page order. Code, raw HTML blocks and front matter hold none.
    pub links: Vec<Link>,
    /// The images that have a destination of their own. An image that names a definition is
    /// represented by that definition, which is among `links`.
    pub images: Vec<Link>,
    /// The text of the first heading, if that is of level 1.
    pub title: Option<String>,
    /// The text of all headings, a line each.
    pub headings: String,
    /// The first sentence of the first paragraph or list item.
    pub summary: String,
}
