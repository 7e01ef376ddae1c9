//! What is protected in a page of any syntax: addresses, tags, and most of its front matter.

use std::ops::Range;
use std::sync::LazyLock;

use super::{Patterns, Protected, front_matter};
use crate::Syntax;

static EVERYWHERE: LazyLock<Patterns> = LazyLock::new(|| {
    Patterns::new(&[
        (
            r#"(?-u:\b)(?:[a-zA-Z][a-zA-Z0-9+.-]*://|mailto:|www\.)[^\s<>"'\])|]+"#,
            Protected::LinkTarget,
        ),
        (r"[A-Za-z0-9._+-]+@[A-Za-z0-9-]+\.[A-Za-z0-9.-]+", Protected::LinkTarget),
        (
            r#"</?[A-Za-z][A-Za-z0-9.:-]*(?:\s+[A-Za-z_:@{][^\s=<>]*(?:\s*=\s*(?:"[^"]*"|'[^']*'|\{[^<>]*\}|[^\s<>]+))?)*\s*/?>"#,
            Protected::Markup,
        ),
        (r"&[A-Za-z0-9#]+;", Protected::Markup),
        (r"(?s)\{\{.*?\}\}|\{%.*?%\}", Protected::Markup),
    ])
});

impl Syntax {
    /// In any order, and they may overlap. The links in [`Syntax::survey`] are left to the caller,
    /// since only a wiki knows which part of one is its target.
    pub fn protected(self, page: &str) -> Vec<(Range<usize>, Protected)> {
        let mut spans = self.dialect().protected(page);
        spans.extend(EVERYWHERE.find(page));
        if let Some(lines) = self.dialect().front_matter(page).filter(|lines| !lines.is_empty()) {
            spans.extend(
                [0..lines.start, lines.end..self.body_start(page)]
                    .map(|fence| (fence, Protected::Markup)),
            );
            // Only a wiki or a vault has `[[links]]`.
            let is_site = matches!(self, Self::MarkdownWith(markdown) if !markdown.wiki_links);
            spans.extend(front_matter::find(page, lines, is_site));
        }
        spans
    }
}
