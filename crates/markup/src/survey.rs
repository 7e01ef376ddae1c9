//! What one pass over a page finds.

use crate::Link;

/// The links of a page, the places that links can name, and the texts that describe it.
#[derive(Debug, Default)]
pub struct Survey {
    /// The links and images in page order. Code, math and comments hold none. A link that names a
    /// definition is represented by that definition.
    pub links: Vec<Link>,
    /// The links whose destination a template fills in, so that nobody else can follow them.
    pub templated: Vec<Link>,
    /// The anchors of the headings in page order, and then all others.
    pub anchors: Vec<Anchor>,
    /// The `#tags` in its prose, without their `#`, where the syntax has such tags.
    pub tags: Vec<String>,
    /// Whether a plugin or a shortcode adds text, which may bring anchors that we cannot see.
    pub has_generated_text: bool,
    /// The offset of the first `<<<<<<<` that an unfinished merge has left outside code.
    pub conflict: Option<usize>,
    /// The text of the first heading, if that is of level 1.
    pub title: Option<String>,
    /// The text of all headings, a line each.
    pub headings: String,
    /// The first sentence of the first paragraph or list item.
    pub summary: String,
}

/// A place in a page that a link's fragment can name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Anchor {
    pub id: String,
    /// The source of the heading's text, if the place is a heading.
    pub heading: Option<String>,
    /// That of the heading, or else 0.
    pub level: u8,
    /// Where its section starts, if it starts one.
    pub section_start: Option<usize>,
}
