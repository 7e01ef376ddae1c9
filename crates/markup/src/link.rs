//! A link as it stands in a page.

use std::ops::Range;

/// How a link is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LinkStyle {
    /// `[[…]]`. Wikis disagree on which side of a `|` is the label, so it is not split here.
    Wiki,
    /// `[label](destination)`, or the definition `[label]: destination`.
    Markdown,
}

/// A link outside code. What it points to is for each kind of wiki to say.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    pub style: LinkStyle,
    /// All that is between the double brackets, or the destination with its fragment and with
    /// Markdown's escapes removed.
    pub target: String,
    /// The source of `target`, without any `<>` around it.
    pub target_span: Range<usize>,
    /// The source of the whole link.
    pub span: Range<usize>,
}

/// Text to put in place of a span of a page.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Splice {
    pub span: Range<usize>,
    pub text: String,
}

/// Applies splices that are in page order and do not overlap.
pub fn splice(text: &str, splices: &[Splice]) -> String {
    let mut out = String::with_capacity(text.len());
    let mut done = 0;
    for splice in splices {
        out.push_str(&text[done..splice.span.start]);
        out.push_str(&splice.text);
        done = splice.span.end;
    }
    out.push_str(&text[done..]);
    out
}
