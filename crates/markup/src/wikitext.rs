//! MediaWiki's wikitext: the sections that MediaWiki's own preprocessor finds, in linear time.

mod anchors;
mod footer;
mod links;
mod meaning;
mod plain;
mod scanner;
mod tables;
mod tags;
#[cfg(test)]
mod tests;

use std::ops::Range;
use std::sync::LazyLock;

pub use anchors::{id as anchor_id, old_form as old_anchor_id};

use crate::dialect::Footer;
use crate::protected::{Patterns, Protected};
use crate::{Anchor, Dialect, Heading, Meaning, Splice, Survey};

static PROTECTED: LazyLock<Patterns> = LazyLock::new(|| {
    Patterns::new(&[
        (
            r"(?is)<(?:nowiki|pre|code|source|syntaxhighlight|math)[\s>].*?</(?:nowiki|pre|code|source|syntaxhighlight|math)\s*>",
            Protected::Code,
        ),
        (r"(?m)^ [^\n]*", Protected::Code),
        (r"\[\[([^\]|\n]*)\|", Protected::LinkTarget),
        (r"\[\[[^\]|\n]*\]\]", Protected::BareLink),
        (r"\| *link *=([^|\]}\n]*)", Protected::LinkTarget),
        // These are a template's name, an argument's name, a tag, and a switch such as __NOTOC__.
        (r"\{\{[^|}\n]*|\|[^|=\[\]{}\n]*=|</?[A-Za-z][^>\n]*>|__[A-Z]+__", Protected::Markup),
    ])
});

static GALLERIES: LazyLock<Patterns> = LazyLock::new(|| {
    Patterns::new(&[(
        r"(?is)<(?:gallery|imagemap)(?:\s[^>]*[^/>]|\s)?>(.*?)</(?:gallery|imagemap)\s*>",
        Protected::Markup,
    )])
});

/// Each line of a gallery names a file, and may have a caption after a bar.
static FILE_NAMES: LazyLock<Patterns> =
    LazyLock::new(|| Patterns::new(&[(r"(?m)^[^|\n]+", Protected::LinkTarget)]));

/// The wikitext of one wiki.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Wikitext {
    /// The tags whose content is no wikitext, in lower case. They depend on the wiki's extensions.
    pub extension_tags: &'static [&'static str],
}

impl Wikitext {
    /// For a text whose wiki cannot be asked: MediaWiki's own tags, and the most common others.
    pub const COMMON: Self = Self {
        extension_tags: &[
            "pre",
            "nowiki",
            "gallery",
            "indicator",
            "langconvert",
            "ref",
            "references",
            "poem",
            "source",
            "syntaxhighlight",
        ],
    };
}

impl Dialect for Wikitext {
    /// MediaWiki reads a BOM as text, so the scan starts at the first byte.
    fn headings(&self, page: &str, _body_start: usize) -> Vec<Heading> {
        let mut headings = scanner::headings(page, self.extension_tags);
        let (mut anchors, mut reader) = (anchors::Anchors::default(), plain::Reader::default());
        for heading in &mut headings {
            heading.text = reader.shown(&page[heading.title.clone()], self.extension_tags);
            heading.anchor = anchors.claim(&heading.text);
        }
        headings
    }

    fn survey(&self, page: &str) -> Survey {
        let (links, ids) = links::scan(page, self.extension_tags);
        let (templated, links) = links.into_iter().partition(|link| link.target.contains('{'));
        let own = self.headings(page, 0).into_iter().map(|one| Anchor::of_heading(page, &one));
        let others = ids.iter().map(|id| Anchor::other(anchor_id(id)));
        // Any template may set an id, and so does each footnote.
        let has_generated_text = page.contains("{{") || page.contains("<ref");
        let anchors = own.chain(others).collect();
        Survey { links, templated, anchors, has_generated_text, ..Survey::default() }
    }

    fn markers(&self, _page: &str, heading: &Heading, level: u8) -> Vec<Splice> {
        heading.replace_runs(&"=".repeat(level.into()))
    }

    fn protected(&self, page: &str) -> Vec<(Range<usize>, Protected)> {
        let mut spans = PROTECTED.find(page);
        for (gallery, _) in GALLERIES.find(page) {
            let names = FILE_NAMES.find(&page[gallery.clone()]).into_iter();
            spans
                .extend(names.map(|(name, why)| {
                    (gallery.start + name.start..gallery.start + name.end, why)
                }));
        }
        spans
    }

    fn meaning(&self, page: &str) -> Meaning {
        meaning::meaning(page, self.extension_tags)
    }

    fn tables(&self, page: &str) -> Vec<Range<usize>> {
        tables::find(page, self.extension_tags)
    }

    fn table_end(&self) -> &'static str {
        tables::END
    }

    fn as_rows(&self, text: &str) -> Option<String> {
        tables::as_rows(text)
    }

    fn footer(&self, page: &str, from: usize) -> Option<Footer> {
        footer::find(page, from, self.extension_tags)
    }

    /// `#` numbers an item, and no marker needs a space after it.
    fn is_own_item(&self, line: &str) -> bool {
        line.starts_with(['*', '#', ':', ';'])
    }

    fn heading(&self, title: &str) -> Option<String> {
        Some(format!("= {title} ="))
    }

    /// Without the colon, a link to a file would show it. Other namespaces do not mind one.
    fn link(&self, page_id: &str, label: &str) -> Option<String> {
        let colon = if page_id.contains(':') { ":" } else { "" };
        Some(if label == page_id {
            format!("[[{colon}{page_id}]]")
        } else {
            format!("[[{colon}{page_id}|{}]]", self.escape(label))
        })
    }

    fn escape(&self, text: &str) -> String {
        let is_markup = |c: char| "&<>[]{}|='~_*#:;!-".contains(c);
        with_entities(&text.replace(char::is_control, " "), is_markup)
    }

    fn escape_markers(&self, title: &str) -> String {
        with_entities(title, |c| "=<[{".contains(c))
    }
}

fn with_entities(text: &str, is_markup: impl Fn(char) -> bool) -> String {
    let written = |c: char| if is_markup(c) { format!("&#{};", u32::from(c)) } else { c.into() };
    text.chars().map(written).collect()
}
