//! Obsidian's `#tags` in a page's prose.

use std::ops::Range;

use super::html::run;
use super::options::Extension;
use super::parser::Spans;

/// Gathers the tags from the parser's stretches of text, which come in page order.
pub(super) struct Tags<'a> {
    pub found: Vec<String>,
    text: &'a str,
    /// Where the next `#` is. Most stretches end before it, and need no search of their own.
    next: Option<usize>,
}

impl<'a> Tags<'a> {
    pub fn new(text: &'a str, extension: Extension) -> Self {
        let next = if extension == Extension::Obsidian { next_mark(text, 0) } else { None };
        Self { found: Vec::new(), text, next }
    }

    #[inline]
    pub fn see(&mut self, stretch: &Range<usize>, code: &Spans) {
        while let Some(at) = self.next.filter(|at| *at < stretch.end) {
            if at >= stretch.start && !code.contains(at) {
                self.found.extend(tag_at(self.text, at).map(str::to_owned));
            }
            self.next = next_mark(self.text, at + 1);
        }
    }
}

fn next_mark(text: &str, from: usize) -> Option<usize> {
    memchr::memchr(b'#', &text.as_bytes()[from..]).map(|length| from + length)
}

/// A number alone is no tag.
fn tag_at(text: &str, mark: usize) -> Option<&str> {
    let tag = &text[mark + 1..run(text, mark + 1, |c| c.is_alphanumeric() || "_-/".contains(c))];
    let stands_alone = text[..mark].chars().next_back().is_none_or(char::is_whitespace);
    (stands_alone && tag.contains(|c: char| !c.is_numeric())).then_some(tag)
}
