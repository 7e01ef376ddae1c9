//! The list of markup languages, and the one place that picks the rules for each.

use crate::dialect::{Dialect, PlainText};
use crate::front_matter::Metadata;
use crate::markdown::{self, Extension, Markdown};
use crate::rst::Rst;
use crate::wikitext::Wikitext;
use crate::xwiki::XWiki;
use crate::{Heading, Splice, Survey};

/// The markup language of a page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// Markdown as wikis read it: with GitHub's heading ids, and `[[links]]`.
    Markdown,
    /// Markdown as one site builder or editor reads it.
    MarkdownWith(Markdown),
    /// reStructuredText, with the roles and directives of Sphinx.
    Rst,
    /// XWiki Syntax 2.0 and 2.1.
    XWiki,
    /// MediaWiki's.
    Wikitext(Wikitext),
    /// A syntax that we cannot outline: the page is one section.
    Other,
}

impl Syntax {
    pub(crate) fn dialect(&self) -> &dyn Dialect {
        match self {
            Self::Markdown => &Markdown::WIKI,
            Self::MarkdownWith(markdown) => markdown,
            Self::Rst => &Rst,
            Self::XWiki => &XWiki,
            Self::Wikitext(wikitext) => wikitext,
            Self::Other => &PlainText,
        }
    }

    pub fn is_mdx(self) -> bool {
        matches!(self, Self::MarkdownWith(markdown) if markdown.extension == Extension::Mdx)
    }

    /// Every heading of a page, nested ones too.
    pub fn headings(self, text: &str) -> Vec<Heading> {
        self.dialect().headings(text, self.body_start(text))
    }

    /// Where the text proper starts: after a BOM and front matter.
    pub fn body_start(self, text: &str) -> usize {
        self.dialect().body_start(text)
    }

    /// The page's links, title and summary. It is empty for a syntax whose links we do not read.
    pub fn survey(self, text: &str) -> Survey {
        self.dialect().survey(text)
    }

    /// The text of the page's first heading, if that is of the first level.
    pub fn title(self, text: &str) -> Option<String> {
        self.dialect().title(text)
    }

    /// The values in the page's front matter. There are none in a syntax without front matter.
    pub fn metadata(self, text: &str) -> Metadata {
        self.dialect().metadata(text)
    }

    /// A link to a page, in a syntax where that is named by its id.
    pub fn link(self, page_id: &str, label: &str) -> Option<String> {
        self.dialect().link(page_id, label)
    }

    /// The anchor of a heading that shows this text and has no namesake.
    pub fn anchor_for(self, text: &str) -> Option<String> {
        let text = self.escape(text.trim());
        let mut forms = self.heading(&text).into_iter().chain([format!("= {text} =")]);
        forms.find_map(|form| Some(self.headings(&form).pop()?.anchor))
    }

    /// A heading of the first level, whose text is the source `title`.
    pub fn heading(self, title: &str) -> Option<String> {
        self.dialect().heading(title)
    }

    /// Whether a label above a heading lets any page of the site refer to that.
    pub fn has_labels(self) -> bool {
        self.dialect().label("").is_some()
    }

    /// Applies splices that are in page order and do not overlap. In reStructuredText, the columns
    /// of tables and the adornments of titles grow to fit.
    pub fn splice(self, text: &str, splices: &[Splice]) -> String {
        self.dialect().splice(text, splices)
    }

    /// `text` as the source of a heading that shows just that text.
    pub fn escape_heading(self, text: &str) -> String {
        match self {
            _ if self.is_mdx() => markdown::escape_heading(text, false).replace('{', "\\{"),
            Self::Markdown | Self::MarkdownWith(_) => markdown::escape_heading(text, false),
            _ => self.escape(text),
        }
    }

    /// `text` as source that shows just that text.
    pub fn escape(self, text: &str) -> String {
        self.dialect().escape(text)
    }
}
