//! The names that pass between callers and stores. Each is checked once, when it is made.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

use crate::links::paths;

/// A value that is serialised as a newtype with this mark is never cut to fit a reply.
pub const NEVER_CUT: &str = "$wikismith::never_cut";

/// One with this mark is not cut either, but left out where it would take most of a reply.
pub const WHOLE_OR_ABSENT: &str = "$wikismith::whole_or_absent";

/// Why a text cannot be a name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("The {what} {fault}")]
pub struct BadName {
    pub what: &'static str,
    pub(crate) fault: &'static str,
}

pub(crate) fn check_filled(what: &'static str, text: &str) -> Result<(), BadName> {
    if text.is_empty() { Err(BadName { what, fault: "is empty" }) } else { Ok(()) }
}

/// No file system, URL or command line can carry a NUL character.
fn check_no_nul(what: &'static str, text: &str) -> Result<(), BadName> {
    if text.contains('\0') { Err(BadName { what, fault: "holds a NUL character" }) } else { Ok(()) }
}

macro_rules! shown_as_text {
    ($($name:ident),*) => {$(
        impl $name {
            pub fn as_str(&self) -> &str {
                &self.0
            }
        }

        impl AsRef<str> for $name {
            fn as_ref(&self) -> &str {
                &self.0
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&self.0)
            }
        }
    )*};
}

shown_as_text!(PageId, FilePath, WikiName, Space, Version, RevisionId, ChangeId);

/// A page's name in its wiki's own spelling. A caller's text becomes one only through
/// [`Names`](crate::Names), which adds the rules of that wiki.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct PageId(String);

impl Serialize for PageId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(NEVER_CUT, &self.0)
    }
}

impl PageId {
    pub fn new(text: impl Into<String>) -> Result<Self, BadName> {
        let text = text.into();
        check_filled("page's name", &text)?;
        check_no_nul("page's name", &text)?;
        Ok(Self(text))
    }
}

impl TryFrom<String> for PageId {
    type Error = BadName;

    fn try_from(text: String) -> Result<Self, BadName> {
        Self::new(text)
    }
}

/// What callers call a wiki. It has no `:`, since `--only-pages` puts one after it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct WikiName(String);

impl WikiName {
    pub fn new(text: &str) -> Result<Self, BadName> {
        let (what, text) = ("wiki's name", text.trim());
        check_filled(what, text)?;
        if text.contains(|c: char| c == ':' || c.is_control()) {
            return Err(BadName { what, fault: "holds a colon or a control character" });
        }
        Ok(Self(text.to_owned()))
    }
}

/// A folder, XWiki space or namespace. The empty one is the top, which holds every page.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Space(String);

impl Space {
    pub const TOP: &Self = &Self(String::new());

    pub fn new(text: &str) -> Result<Self, BadName> {
        check_no_nul("space", text)?;
        let path = text.trim().trim_start_matches("./").trim_end_matches('/');
        Ok(Self(if path == "." { "" } else { path }.to_owned()))
    }

    /// The folder that a page is in, where ids are paths.
    pub fn of(page: &PageId) -> Self {
        Self(paths::folder(&page.0).to_owned())
    }

    pub fn is_top(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether a page is in this folder or below it, where ids are paths.
    pub fn contains(&self, page: impl AsRef<str>) -> bool {
        self.is_top()
            || page.as_ref().strip_prefix(&self.0).is_some_and(|rest| rest.starts_with('/'))
    }

    /// What to tell a caller who has found no page in it, since it may be misspelt.
    pub fn emptiness(&self) -> Option<String> {
        (!self.is_top()).then(|| {
            format!(
                "The space {:?} has no pages. List the wiki to see how its spaces are spelled.",
                self.0
            )
        })
    }

    /// The path of `name` inside this folder.
    pub fn join(&self, name: &str) -> String {
        if self.is_top() { name.to_owned() } else { format!("{}/{name}", self.0) }
    }
}

/// Stands for the present state of a whole page. It never starts with `s:`, which marks a
/// section's version.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Version(String);

impl Version {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }
}

/// Stands for one entry of a page's history. Only the store that gave it can judge it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct RevisionId(String);

impl RevisionId {
    pub fn new(text: impl AsRef<str>) -> Self {
        Self(text.as_ref().trim().to_owned())
    }
}

/// Stands for all that one write did. Only the store that gave it can judge it.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Deserialize)]
pub struct ChangeId(String);

impl Serialize for ChangeId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(WHOLE_OR_ABSENT, &self.0)
    }
}

impl ChangeId {
    const BETWEEN_PARTS: &str = "++";
    const WITHIN_RUN: &str = "+to+";

    pub fn new(text: impl AsRef<str>) -> Self {
        Self(text.as_ref().trim().to_owned())
    }

    /// One id for a change that a store has saved as several, oldest first.
    pub fn joined(parts: &[Self]) -> Option<Self> {
        let parts: Vec<&str> = parts.iter().map(Self::as_str).collect();
        (!parts.is_empty()).then(|| Self(parts.join(Self::BETWEEN_PARTS)))
    }

    /// What an undo writes for all changes to its page from one to another, where a server's
    /// comment has no room for each.
    pub(crate) fn run(newest: &Self, oldest: &Self) -> Self {
        Self(format!("{newest}{}{oldest}", Self::WITHIN_RUN))
    }

    /// The two ends of a [run](Self::run).
    pub(crate) fn as_run(&self) -> Option<(Self, Self)> {
        self.0
            .split_once(Self::WITHIN_RUN)
            .map(|(newest, oldest)| (Self::new(newest), Self::new(oldest)))
    }

    /// This id, or each end of this [run](Self::run), in another spelling.
    #[must_use]
    pub fn respelled(&self, spell: impl Fn(&str) -> String) -> Self {
        Self(self.0.split(Self::WITHIN_RUN).map(spell).collect::<Vec<_>>().join(Self::WITHIN_RUN))
    }

    /// The ids that the store knows.
    pub fn parts(&self) -> impl Iterator<Item = Self> {
        self.0.split(Self::BETWEEN_PARTS).map(Self::new)
    }
}

/// A file that is no page, by its path from the wiki's top. It starts with `../` for a file of the
/// project beside the wiki, such as `../mkdocs.yml`; the store decides whether that is in reach.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct FilePath(String);

impl FilePath {
    pub fn new(text: impl Into<String>) -> Result<Self, BadName> {
        let (what, text) = ("file's path", text.into());
        check_no_nul(what, &text)?;
        if text.trim_start_matches("../").split('/').any(|part| matches!(part, "" | "." | "..")) {
            return Err(BadName { what, fault: "is not a plain relative path" });
        }
        Ok(Self(text))
    }
}

impl TryFrom<String> for FilePath {
    type Error = BadName;

    fn try_from(text: String) -> Result<Self, BadName> {
        Self::new(text)
    }
}

/// Anything that a change can touch.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum PageOrFile {
    Page(PageId),
    File(FilePath),
}

impl AsRef<str> for PageOrFile {
    fn as_ref(&self) -> &str {
        match self {
            Self::Page(id) => id.as_str(),
            Self::File(path) => path.as_str(),
        }
    }
}

impl fmt::Display for PageOrFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_ref())
    }
}

impl Serialize for PageOrFile {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_newtype_struct(NEVER_CUT, self.as_ref())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_could_mislead_is_refused() {
        assert!(PageId::new("").is_err() && PageId::new("a\0b").is_err());
        assert!(WikiName::new("a:b").is_err() && WikiName::new(" ").is_err());
    }

    #[test]
    fn a_space_holds_the_pages_below_it_and_no_namesake() {
        let space = Space::new(" guides/ ").unwrap();
        let holds = |id| space.contains(PageId::new(id).unwrap());
        assert!(holds("guides/a/b") && !holds("guides") && !holds("guides-old/a"));
    }
}
