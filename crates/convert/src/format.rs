//! The formats that can be imported, and pandoc's names for them.

use wikismith_markup::Syntax;
use wikismith_wiki::{Error, ErrorKind, Result, paths};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Docx,
    Odt,
    Html,
    Markdown,
    Wikitext,
    XWiki,
    /// Another text format that pandoc reads, by its name there.
    Other(&'static str),
}

const OTHERS: [&str; 5] = ["rst", "org", "textile", "creole", "rtf"];

impl Format {
    pub fn of_file(name: &str) -> Result<Self> {
        Self::named(&paths::extension(name).to_lowercase()).ok_or_else(|| {
            let hint = format!(
                "Save it as one of: docx, odt, html, md, mediawiki, {}.",
                OTHERS.join(", ")
            );
            let message = format!("{name:?} is of no kind that can be imported");
            Error::new(ErrorKind::Unsupported, message, hint)
        })
    }

    /// `name` is the wiki's own name for the page's syntax.
    pub fn of_page(syntax: Syntax, name: &str) -> Result<Self> {
        Self::of_syntax(syntax).or_else(|| Self::named(name)).ok_or_else(|| {
            Error::unsupported(&format!("export a page in the syntax {name:?}"))
                .with_hint("Read the page, and create a new one from its text.")
        })
    }

    pub fn of_syntax(syntax: Syntax) -> Option<Self> {
        match syntax {
            Syntax::Markdown | Syntax::MarkdownWith(_) => Some(Self::Markdown),
            Syntax::Rst => Some(Self::Other("rst")),
            Syntax::XWiki => Some(Self::XWiki),
            Syntax::Wikitext(_) => Some(Self::Wikitext),
            Syntax::Other => None,
        }
    }

    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "docx" => Self::Docx,
            "odt" => Self::Odt,
            "html" | "htm" => Self::Html,
            "md" | "markdown" => Self::Markdown,
            "mediawiki" | "wiki" | "wikitext" => Self::Wikitext,
            _ => Self::Other(OTHERS.into_iter().find(|other| *other == name)?),
        })
    }

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Docx => "docx",
            Self::Odt => "odt",
            Self::Html => "html",
            Self::Markdown => "gfm",
            Self::Wikitext => "mediawiki",
            Self::XWiki => "xwiki",
            Self::Other(name) => name,
        }
    }

    pub(crate) fn is_archive(self) -> bool {
        matches!(self, Self::Docx | Self::Odt)
    }

    /// Whether its pictures are inside the document.
    pub(crate) fn holds_pictures(self) -> bool {
        self.is_archive() || self == Self::Other("rtf")
    }
}
