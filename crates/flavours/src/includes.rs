//! The path in an include, and the part of the file that it asks for.

use wikismith_markup::{Directive, Link, LinkStyle};
use wikismith_wiki::{LinkTarget, Part, TargetKind, paths};

use crate::builder::any_file;

/// What stands before the name of a part in the file that is included.
pub(crate) const BOOK_MARKER: &str = "ANCHOR:";
pub(crate) const SNIPPET_MARKER: &str = "[start:";

pub(crate) struct Include<'a> {
    pub directive: Directive,
    pub path: &'a str,
    /// All that follows the path, as it is written.
    pub rest: &'a str,
}

impl<'a> Include<'a> {
    /// `None` for another link, and for a file on another site.
    pub fn of(link: &'a Link) -> Option<Self> {
        let LinkStyle::Include(directive) = link.style else { return None };
        let ends: &[char] = match directive {
            Directive::Book | Directive::Snippet => &[':'],
            Directive::Variants | Directive::Braces => &[' ', '['],
            Directive::Import => &['?'],
            Directive::VitePress => &['#', '{', '['],
            Directive::Template
            | Directive::Sphinx
            | Directive::Jekyll
            | Directive::JekyllRelative => &[],
        };
        let path = link.target.split(ends).next().unwrap_or_default().trim_end();
        let rest = &link.target[path.len()..];
        (!link.target.contains("://")).then_some(Self { directive, path, rest })
    }

    /// What it asks for, given the files that its path may mean.
    pub fn aim(&self, files: Vec<String>) -> LinkTarget {
        let is_page = paths::is_markdown(self.path);
        let kind = if is_page { TargetKind::Page } else { TargetKind::File };
        any_file(
            files,
            LinkTarget { kind, part: self.part().map(Box::new), ..LinkTarget::default() },
        )
    }

    fn part(&self) -> Option<Part> {
        let numbers = |text: &str| {
            let words = text.split(|c: char| !c.is_ascii_digit() && c != '-');
            words.filter_map(|word| word.parse::<usize>().ok()).collect::<Vec<_>>()
        };
        let marker = match self.directive {
            Directive::Book => BOOK_MARKER,
            Directive::Snippet => SNIPPET_MARKER,
            Directive::Variants | Directive::Braces => {
                let ranges = self.rest.split_once("ln[").or(self.rest.split_once("[ln:"))?.1;
                let ranges = ranges.split(']').next()?.replace('-', ":");
                let highest = numbers(&ranges).into_iter().max();
                return highest.map(Part::UpToLine);
            }
            Directive::VitePress => {
                let name = self.rest.strip_prefix('#')?.split(['{', '[', ' ']).next()?;
                // In Markdown it may name a heading.
                let region = Part::Named { marker: "region".to_owned(), name: name.to_owned() };
                return Some(region).filter(|_| !paths::is_markdown(self.path));
            }
            _ => return None,
        };
        let part = self.rest.strip_prefix(':')?;
        if part.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return Some(Part::Named { marker: marker.to_owned(), name: part.to_owned() });
        }
        // These let a range end past the file's end, so only its start counts.
        numbers(part.split(':').next()?).first().copied().map(Part::UpToLine)
    }

    /// The same include of the file that `way` leads to. A `./` in front stays.
    pub fn with_path(&self, way: &str) -> String {
        let needs_dot = self.path.starts_with("./")
            || self.path.starts_with("../")
                && matches!(self.directive, Directive::Import | Directive::Template);
        let dot = if needs_dot && !paths::is_above_top(way) { "./" } else { "" };
        format!("{dot}{way}{}", self.rest)
    }
}
