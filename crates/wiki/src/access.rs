//! What a caller may see and change, in all wikis.

use std::sync::Arc;

use globset::{Glob, GlobSet};

use crate::error::{Error, ErrorKind, Result};
use crate::names::{PageId, WikiName};

/// By default, everything.
#[derive(Debug, Clone, Default)]
pub struct Access {
    pub read_only: bool,
    only_pages: Option<Arc<GlobSet>>,
    patterns: Arc<[String]>,
}

impl Access {
    /// `patterns` are globs over `WIKI:PAGE_ID`. With none, every page is in scope.
    pub fn new(read_only: bool, patterns: &[String]) -> Result<Self> {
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
        Ok(Self {
            read_only,
            only_pages: (!patterns.is_empty()).then(|| Arc::new(set)),
            patterns: patterns.into(),
        })
    }

    /// What it was made from.
    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    pub(crate) fn sees_all(&self) -> bool {
        self.only_pages.is_none()
    }

    pub(crate) fn sees(&self, wiki: &WikiName, page: &PageId) -> bool {
        let is_match = |set: &Arc<GlobSet>| set.is_match(subject(wiki.as_str(), page.as_str()));
        self.only_pages.as_ref().is_none_or(is_match)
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
