//! Names of spaces and pages, in XWiki's notation and in URLs.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use wikismith_wiki::{Error, PageId, Result, digest};

const HOME: &str = "WebHome";

/// A bare `+` would be read as a space, so only the unreserved characters stay.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(crate) fn segment(name: &str) -> impl fmt::Display {
    utf8_percent_encode(name, ENCODED)
}

/// The unescaped names of nested spaces, outermost first. Empty for the top.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct SpacePath(Vec<String>);

/// One document.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Reference {
    space: SpacePath,
    name: String,
}

impl SpacePath {
    /// Reads `A.B`, or `wiki:A.B` with the id of this wiki.
    pub fn parse(text: &str, wiki: &str) -> Result<Self> {
        let local = local_part(text, wiki).unwrap_or(text);
        if local.is_empty() {
            return Ok(Self(Vec::new()));
        }
        let (mut names, mut name) = (Vec::new(), String::new());
        let mut chars = local.chars().peekable();
        while let Some(c) = chars.next() {
            match c {
                '.' => names.push(std::mem::take(&mut name)),
                '\\' => name.push(chars.next_if(|c| ".:\\".contains(*c)).unwrap_or(c)),
                _ => name.push(c),
            }
        }
        names.push(name);
        // In a URL, `.` and `..` would lead to another resource.
        if names.iter().any(|name| matches!(name.as_str(), "" | "." | "..")) {
            let message = format!(
                "{text:?} is not an XWiki reference: one of its names is empty or only dots"
            );
            let hint = "Write it as `Space.Page`, with `\\.` for a dot inside a name.";
            return Err(Error::invalid(message, hint));
        }
        Ok(Self(names))
    }

    pub fn is_top(&self) -> bool {
        self.0.is_empty()
    }

    pub fn holds(&self, page: &Reference) -> bool {
        page.space.0.starts_with(&self.0)
    }

    /// The page that stands for this space, which users call by the space's name.
    pub fn home(&self) -> Option<Reference> {
        (!self.is_top()).then(|| Reference { space: self.clone(), name: HOME.to_owned() })
    }

    /// The document that has the same names, the last being its own.
    pub fn terminal(&self) -> Option<Reference> {
        let (name, space) = self.0.split_last().filter(|(_, space)| !space.is_empty())?;
        Some(Reference { space: Self(space.to_vec()), name: name.clone() })
    }

    /// The documents that these names can mean.
    pub fn meanings(&self) -> Vec<Reference> {
        match self.terminal() {
            Some(page) if page.name == HOME => vec![page],
            terminal => terminal.into_iter().chain(self.home()).collect(),
        }
    }

    /// Where a page with this title goes: first by its safe name, then by one of its own.
    pub fn children_for(&self, title: &str) -> [Self; 2] {
        let is_safe = |c: char| c.is_alphanumeric() || " -_,()".contains(c) || c > '\u{a0}';
        let words = title.split(|c| !is_safe(c)).map(str::trim).filter(|word| !word.is_empty());
        let name = words.collect::<Vec<_>>().join("-");
        let own =
            format!("{}-{}", if name.is_empty() { "Page" } else { &name }, &digest(title)[..6]);
        // The REST routes would take these for their own segments.
        let is_usable = !matches!(name.as_str(), "" | "pages" | "spaces");
        [if is_usable { name } else { own.clone() }, own]
            .map(|name| Self(self.0.iter().cloned().chain([name]).collect()))
    }
}

/// `text` less its prefix, if that names `wiki`.
pub(crate) fn local_part<'a>(text: &'a str, wiki: &str) -> Option<&'a str> {
    text.strip_prefix(wiki)?.strip_prefix(':')
}

impl Reference {
    /// The one document that `text` spells. A single name is the home of that space.
    pub fn parse(text: &str, wiki: &str) -> Result<Self> {
        let names = SpacePath::parse(text, wiki)?;
        names.terminal().or_else(|| names.home()).ok_or_else(|| {
            Error::invalid("The page id is empty", "Name a page, such as `Main.WebHome`.")
        })
    }

    pub fn id(&self) -> Result<PageId> {
        Ok(PageId::new(self.to_string())?)
    }

    /// What XWiki shows for a page without a title.
    pub fn default_title(&self) -> &str {
        self.space.0.last().filter(|_| self.name == HOME).unwrap_or(&self.name)
    }

    pub fn parent(&self) -> SpacePath {
        let mut space = self.space.clone();
        if self.name == HOME {
            space.0.pop();
        }
        space
    }

    /// XWiki's other notation for a page, such as `A/B` for `A.B.WebHome`.
    pub fn as_page_path(&self) -> String {
        let names =
            self.space.0.iter().chain([&self.name].into_iter().filter(|name| *name != HOME));
        let escaped =
            names.map(|name| name.replace('\\', "\\\\").replace('/', "\\/").replace(';', "\\;"));
        escaped.collect::<Vec<_>>().join("/")
    }

    /// Its URL below that of the wiki.
    pub fn path(&self) -> String {
        let spaces = self.space.0.iter().map(|name| format!("/spaces/{}", segment(name)));
        format!("{}/pages/{}", spaces.collect::<String>(), segment(&self.name))
    }
}

fn escaped(name: &str) -> String {
    name.replace('\\', "\\\\").replace('.', "\\.")
}

impl fmt::Display for SpacePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = self.0.iter().map(|name| escaped(name).replace(':', "\\:"));
        f.write_str(&names.collect::<Vec<_>>().join("."))
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.space, escaped(&self.name))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_stay_out_of_urls_and_come_back_in_ids() {
        let page = Reference::parse(r"xwiki:v1\.2.a\:b.C++ 50%:\\", "xwiki").unwrap();
        assert_eq!(page.path(), "/spaces/v1.2/spaces/a%3Ab/pages/C%2B%2B%2050%25%3A%5C");
        assert_eq!(page.to_string(), r"v1\.2.a\:b.C++ 50%:\\");
    }

    #[test]
    fn names_that_would_leave_the_page_resource_are_refused() {
        for text in ["", "A..B", r"A.\.\..B", r"A.\.", "A."] {
            assert!(Reference::parse(text, "xwiki").is_err(), "{text}");
        }
    }
}
