//! What one pass over a page finds.

use crate::lines::one_line;
use crate::{Heading, Link};

const SUMMARY_CHARS: usize = 80;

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
    /// The names by which any page of a Sphinx site can refer to a place in it, in lower case.
    pub labels: Vec<String>,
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
    /// What [`Outline::with_headings`](crate::Outline::with_headings) needs, if this pass has it.
    pub parsed_headings: Option<Vec<Heading>>,
    /// The first sentence of the first paragraph or list item.
    pub summary: String,
}

/// A place in a page that a link's fragment can name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Anchor {
    pub id: String,
    /// What the page's own language calls it, where that is not its id: a
    /// [`name_anchor`](crate::sphinx::name_anchor) in reStructuredText, and a heading's slug in MyST.
    pub name: Option<String>,
    /// The source of the heading's text, if the place is a heading.
    pub heading: Option<String>,
    /// That of the heading, or else 0.
    pub level: u8,
    /// Where its section starts, if it starts one.
    pub section_start: Option<usize>,
    /// Where it stands. It is 0 in a syntax that is not rendered, unless the place is a heading.
    pub offset: usize,
}

impl Anchor {
    pub(crate) fn of_heading(page: &str, heading: &Heading) -> Self {
        Self {
            heading: Some(page[heading.title.clone()].to_owned()),
            level: heading.level,
            section_start: (!heading.nested).then_some(heading.start),
            ..Self::at(heading.title.start, heading.anchor.clone())
        }
    }

    /// That of a place which is no heading.
    pub fn other(id: String) -> Self {
        Self::at(0, id)
    }

    pub(crate) fn at(offset: usize, id: String) -> Self {
        Self { id, name: None, heading: None, level: 0, section_start: None, offset }
    }
}

/// See [`Survey::conflict`].
pub(crate) fn conflict_marker(text: &str, is_code: impl Fn(usize) -> bool) -> Option<usize> {
    let starts_a_line = |at: usize| at == 0 || text[..at].ends_with('\n');
    let mut markers = memchr::memmem::find_iter(text.as_bytes(), "<<<<<<< ");
    let first = markers.find(|at| starts_a_line(*at) && !is_code(*at))?;
    text[first..].contains("\n>>>>>>> ").then_some(first)
}

/// The first sentence, in one short line.
pub(crate) fn summary_of(prose: &str) -> String {
    let end = prose.char_indices().find_map(|(at, c)| {
        let after = at + c.len_utf8();
        let stops = matches!(c, '.' | '!' | '?') && prose[after..].starts_with(' ');
        (stops || matches!(c, '。' | '！' | '？')).then_some(after)
    });
    one_line(&prose[..end.unwrap_or(prose.len())], SUMMARY_CHARS)
}
