//! Names of spaces and pages, in XWiki's notation and in URLs.

use std::fmt;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use wikismith_wiki::{Error, PageId, Result, digest};

pub(crate) const HOME: &str = "WebHome";

/// A bare `+` would be read as a space, so only the unreserved characters stay.
const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub(crate) fn segment(name: &str) -> impl fmt::Display {
    utf8_percent_encode(name, ENCODED)
}

/// The unescaped names of nested spaces, outermost first. Empty for the top.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct SpacePath(Vec<String>);

/// One document. A translation is written with its language, as in `Main.WebHome;fr`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Reference {
    space: SpacePath,
    name: String,
    language: Option<String>,
}

/// Whether `text` has the form of a locale, such as `fr` or `pt_BR`.
fn is_language(text: &str) -> bool {
    let (language, region) = text.split_once('_').unwrap_or((text, "XX"));
    (2..=3).contains(&language.len())
        && language.bytes().all(|byte| byte.is_ascii_lowercase())
        && region.starts_with(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit())
        && region.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
}

/// Whether `text` ends in a backslash that escapes the character after it.
pub(crate) fn escapes_next(text: &str) -> bool {
    (text.len() - text.trim_end_matches('\\').len()) % 2 == 1
}

/// An id without its language, and that language.
pub(crate) fn split_language(id: &str) -> (&str, Option<&str>) {
    match id.rsplit_once(';') {
        Some((page, language)) if is_language(language) && !escapes_next(page) => {
            (page, Some(language))
        }
        _ => (id, None),
    }
}

/// The names in `text`, which dots part. Any of them may be empty.
pub(crate) fn split_names(text: &str) -> Vec<String> {
    let (mut names, mut name) = (Vec::new(), String::new());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '.' => names.push(std::mem::take(&mut name)),
            '\\' => name.push(chars.next_if(|c| ".:;\\".contains(*c)).unwrap_or(c)),
            _ => name.push(c),
        }
    }
    names.push(name);
    names
}

/// Where a browser finds a page of the main wiki, below the server's address.
pub fn view_path(id: &str) -> Option<String> {
    let page = Reference::parse(id, "").ok()?;
    let language = page.language().map(|name| format!("?language={name}"));
    Some(format!("bin/view{}{}", page.web_path(), language.unwrap_or_default()))
}

impl SpacePath {
    /// Reads `A.B`, or `wiki:A.B` with the id of this wiki.
    pub fn parse(text: &str, wiki: &str) -> Result<Self> {
        let local = local_part(text, wiki).unwrap_or(text);
        if local.is_empty() {
            return Ok(Self(Vec::new()));
        }
        Self::new(split_names(local)).ok_or_else(|| {
            let message = format!(
                "{text:?} is not an XWiki reference: one of its names is empty or only dots"
            );
            let hint = "Write it as `Space.Page`, with `\\.` for a dot inside a name.";
            Error::invalid(message, hint)
        })
    }

    /// `None` if a name is one that in a URL would lead to another resource.
    pub fn new(names: Vec<String>) -> Option<Self> {
        names.iter().all(|name| !matches!(name.as_str(), "" | "." | "..")).then_some(Self(names))
    }

    pub fn names(&self) -> &[String] {
        &self.0
    }

    pub fn is_top(&self) -> bool {
        self.0.is_empty()
    }

    pub fn holds(&self, page: &Reference) -> bool {
        page.space.0.starts_with(&self.0)
    }

    /// The page that stands for this space, which users call by the space's name.
    pub fn home(&self) -> Option<Reference> {
        (!self.is_top()).then(|| Reference {
            space: self.clone(),
            name: HOME.to_owned(),
            language: None,
        })
    }

    /// The document that has the same names, the last being its own.
    pub fn terminal(&self) -> Option<Reference> {
        let (name, space) = self.0.split_last().filter(|(_, space)| !space.is_empty())?;
        Some(Reference { space: Self(space.to_vec()), name: name.clone(), language: None })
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
    /// The one document that an id spells. A single name is the home of that space.
    pub fn parse(id: &str, wiki: &str) -> Result<Self> {
        let (page, language) = split_language(id);
        Ok(Self::of_server(page, wiki)?.in_language(language))
    }

    /// The same for a reference that XWiki has written, which never holds a language.
    pub fn of_server(text: &str, wiki: &str) -> Result<Self> {
        let names = SpacePath::parse(text, wiki)?;
        names.terminal().or_else(|| names.home()).ok_or_else(|| {
            Error::invalid("The page id is empty", "Name a page, such as `Main.WebHome`.")
        })
    }

    /// The same page in another language, or with `None` in its default one.
    pub fn in_language(&self, language: Option<&str>) -> Self {
        let language = language.filter(|name| is_language(name)).map(str::to_owned);
        Self { language, ..self.clone() }
    }

    pub fn language(&self) -> Option<&str> {
        self.language.as_deref()
    }

    pub fn space(&self) -> &SpacePath {
        &self.space
    }

    /// Whether it stands for a space, and so can have children.
    pub fn is_nested(&self) -> bool {
        self.name == HOME
    }

    /// The names by which users know it, which lack `WebHome`.
    pub fn page_names(&self) -> Vec<String> {
        let own = Some(&self.name).filter(|_| !self.is_nested());
        self.space.0.iter().chain(own).cloned().collect()
    }

    /// What it becomes when the space `from`, which holds it, is moved to `to`.
    pub fn moved(&self, from: &SpacePath, to: &SpacePath) -> Option<Self> {
        let below = self.space.0.strip_prefix(&from.0[..])?;
        Some(Self { space: SpacePath([&to.0, below].concat()), ..self.clone() })
    }

    /// As XWiki itself writes it, without the wiki and the language.
    pub fn written(&self) -> String {
        format!("{}.{}", self.space, escaped(&self.name))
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
        let names = self.page_names().into_iter();
        let escaped =
            names.map(|name| name.replace('\\', "\\\\").replace('/', "\\/").replace(';', "\\;"));
        escaped.collect::<Vec<_>>().join("/")
    }

    /// Its URL below that of the wiki.
    pub fn path(&self) -> String {
        let spaces = self.space.0.iter().map(|name| format!("/spaces/{}", segment(name)));
        let language = self.language().map(|name| format!("/translations/{name}"));
        let (spaces, name) = (spaces.collect::<String>(), segment(&self.name));
        format!("{spaces}/pages/{name}{}", language.unwrap_or_default())
    }

    /// Its URL below that of a web action, in any language.
    pub fn web_path(&self) -> String {
        self.space.0.iter().chain([&self.name]).map(|name| format!("/{}", segment(name))).collect()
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
        let written = self.written();
        match split_language(&written) {
            // The page's own name ends like a language.
            (start, Some(end)) => write!(f, "{start}\\;{end}")?,
            _ => f.write_str(&written)?,
        }
        self.language.iter().try_for_each(|language| write!(f, ";{language}"))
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
    fn a_language_is_told_from_a_name_that_looks_like_one() {
        let path = |id: &str| {
            let page = Reference::parse(id, "xwiki").unwrap();
            assert_eq!(page.to_string(), id);
            page.path()
        };
        assert_eq!(path("A.B;pt_BR"), "/spaces/A/pages/B/translations/pt_BR");
        assert_eq!(path(r"A.B\;fr"), "/spaces/A/pages/B%3Bfr");
        assert_eq!(path("A.B;notes"), "/spaces/A/pages/B%3Bnotes");
    }

    #[test]
    fn names_that_would_leave_the_page_resource_are_refused() {
        for text in ["", "A..B", r"A.\.\..B", r"A.\.", "A."] {
            assert!(Reference::parse(text, "xwiki").is_err(), "{text}");
        }
    }
}
