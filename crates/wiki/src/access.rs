//! What a caller may see and change, in all wikis.

use std::sync::Arc;

use globset::{Glob, GlobSet};

use crate::links::paths;
use crate::{Error, ErrorKind, Result};

/// Some of the pages of all wikis. By default, all of them.
#[derive(Debug, Clone, Default)]
pub struct Scope {
    globs: Option<Arc<GlobSet>>,
    patterns: Arc<[String]>,
}

impl Scope {
    /// `patterns` are globs over `WIKI:PAGE_ID`. With none, every page is in scope.
    pub fn new(patterns: &[String]) -> Result<Self> {
        let invalid = |cause: String| {
            let hint =
                "Write each pattern as WIKI:PAGES, such as `local:guides/*` or `xwiki:Projects.*`.";
            Error::invalid(format!("--only-pages: {cause}"), hint)
        };
        let globs = patterns.iter().map(|pattern| {
            let named = pattern.trim().split_once(':');
            let (wiki, pages) =
                named.ok_or_else(|| invalid(format!("{pattern:?} names no wiki")))?;
            Glob::new(&subject(wiki, pages)).map_err(|cause| invalid(cause.to_string()))
        });
        let set = GlobSet::new(globs.collect::<Result<Vec<_>>>()?)
            .map_err(|cause| invalid(cause.to_string()))?;
        Ok(Self { globs: (!patterns.is_empty()).then(|| Arc::new(set)), patterns: patterns.into() })
    }

    /// Just these pages and files of one wiki.
    pub fn of_names(wiki: &str, names: &[String]) -> Result<Self> {
        let pattern =
            |name: &String| format!("{wiki}:{}", globset::escape(name).replace('\\', "\\\\"));
        // No page has an empty id, and without any pattern all would be in scope.
        Self::new(&names.iter().chain([&String::new()]).map(pattern).collect::<Vec<_>>())
    }

    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    fn holds(&self, subject: &str) -> bool {
        self.globs.as_ref().is_none_or(|globs| globs.is_match(subject))
    }
}

/// By default, everything.
#[derive(Debug, Clone, Default)]
pub struct Access {
    pub read_only: bool,
    /// That of the process. A page has to be in both scopes.
    pub only_pages: Scope,
    /// That of the caller's token.
    pub token_pages: Scope,
    /// The top of each wiki that is a folder, on a disk or in a repository.
    tops: Arc<[(String, String)]>,
}

impl Access {
    pub fn new(read_only: bool, only_pages: &[String]) -> Result<Self> {
        Ok(Self { read_only, only_pages: Scope::new(only_pages)?, ..Self::default() })
    }

    #[must_use]
    pub fn with_token_pages(self, token_pages: Scope) -> Self {
        Self { token_pages, ..self }
    }

    /// Says where the wikis lie, so that a path which leaves one can be told to end in another.
    /// Each top is a path with `/` between its parts, from a start that they all share.
    #[must_use]
    pub fn with_tops(self, tops: impl IntoIterator<Item = (String, String)>) -> Self {
        let tops = tops.into_iter().map(|(name, top)| (name, paths::join("", &top)));
        Self { tops: self.tops.iter().cloned().chain(tops).collect(), ..self }
    }

    pub fn tops(&self) -> &[(String, String)] {
        &self.tops
    }

    pub fn sees_all(&self) -> bool {
        self.only_pages.globs.is_none() && self.token_pages.globs.is_none()
    }

    /// `name` is a page's id, or a file's path from the top of `wiki`. A file beside that wiki is
    /// judged as a part of the wiki that it lies in, if there is one.
    pub(crate) fn sees(&self, wiki: &str, name: &str) -> bool {
        let is_in_both = || {
            let subject = subject(wiki, name);
            self.only_pages.holds(&subject) && self.token_pages.holds(&subject)
        };
        self.sees_all() || self.sees_beside(wiki, name).unwrap_or_else(is_in_both)
    }

    /// The same for a file beside `wiki`. `None` unless that lies in another wiki.
    pub(crate) fn sees_beside(&self, wiki: &str, path: &str) -> Option<bool> {
        let (_, top) =
            self.tops.iter().find(|(own, _)| own == wiki && paths::is_above_top(path))?;
        self.sees_in_owner(&paths::join(top, path))
    }

    /// Whether another wiki lies where no hidden folder is on the way from this one.
    pub(crate) fn has_neighbours(&self, wiki: &str) -> bool {
        let Some((_, own)) = self.tops.iter().find(|(name, _)| name == wiki) else { return false };
        let is_open =
            |way: String| way.split('/').all(|name| name == ".." || !name.starts_with('.'));
        self.tops.iter().any(|(name, top)| name != wiki && is_open(paths::relative(own, top)))
    }

    /// Whether a wiki that holds this file shows it. `path` starts where the tops do. `None` if
    /// the file is in no wiki.
    pub fn sees_in_owner(&self, path: &str) -> Option<bool> {
        let path = paths::join("", path);
        let shows = |(wiki, top): &(String, String)| {
            let file = paths::inside(top, &path)?;
            Some([file, paths::without_extension(file)].iter().any(|name| self.sees(wiki, name)))
        };
        self.tops.iter().filter_map(shows).reduce(|one, other| one || other)
    }

    pub fn check_writable(&self) -> Result<()> {
        if !self.read_only {
            return Ok(());
        }
        let hint = "Ask the user to make the change, or to give this client write access.";
        Err(Error::new(ErrorKind::Forbidden, "This access is read-only", hint))
    }
}

/// A forge takes the names of owners and repositories in any letter case.
fn subject(wiki: &str, page: &str) -> String {
    format!("{}:{page}", wiki.to_ascii_lowercase())
}
