//! The parts of a page that look like words but are not prose, so that replacing a word there
//! would break something.

mod front_matter;
mod page;
mod values;

use std::ops::Range;

use regex::Regex;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Protected {
    LinkTarget,
    /// A `[[link]]` whose text is its target.
    BareLink,
    Code,
    /// A tag, a macro, a heading's id, the label of a definition and the like.
    Markup,
    FrontMatterKey,
    /// A path or an id in the front matter, such as the value of `slug` or `image`.
    Address,
    /// Any other value there that only a program reads, such as that of `layout`.
    Setting,
    Date,
}

/// Where a pattern has a group, only that is protected.
pub(crate) struct Patterns(Vec<(Regex, Protected)>);

impl Patterns {
    /// The patterns are our own, so one that does not compile is a fault that any test finds.
    pub fn new(patterns: &[(&str, Protected)]) -> Self {
        let compiled = |pattern| Regex::new(pattern).expect("a valid pattern");
        Self(patterns.iter().map(|(pattern, why)| (compiled(pattern), *why)).collect())
    }

    pub fn find(&self, text: &str) -> Vec<(Range<usize>, Protected)> {
        let spans = self.0.iter().flat_map(|(pattern, why)| {
            pattern
                .captures_iter(text)
                .filter_map(move |found| Some((found.get(1).or(found.get(0))?.range(), *why)))
        });
        spans.collect()
    }
}
