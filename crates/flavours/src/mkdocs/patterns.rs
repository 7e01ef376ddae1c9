//! The settings of MkDocs that hold patterns as in `.gitignore`.

use std::fmt;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use wikismith_wiki::{Error, Result};

use crate::settings::Layers;

pub(super) struct Patterns {
    lines: Vec<String>,
    matcher: Gitignore,
}

impl Patterns {
    pub fn of(settings: &Layers, keys: &[&str]) -> Result<Self> {
        let texts = keys.iter().flat_map(|key| settings.texts(&[key]));
        let lines = texts
            .flat_map(str::lines)
            .map(|line| line.split(" #").next().unwrap_or_default().trim().to_owned());
        let (lines, mut builder) = (lines.collect::<Vec<_>>(), GitignoreBuilder::new("."));
        let added = lines.iter().try_for_each(|line| builder.add_line(None, line).map(drop));
        let matcher = added.and_then(|()| builder.build()).map_err(|cause| {
            let message = format!("mkdocs.yml: in {}: {cause}", keys.join(" or "));
            Error::invalid(message, "Write patterns as in .gitignore.")
        })?;
        Ok(Self { lines, matcher })
    }

    /// `path` starts at the pages' folder.
    pub fn has(&self, path: &str) -> bool {
        self.matcher.matched_path_or_any_parents(path, false).is_ignore()
    }
}

impl fmt::Debug for Patterns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.fmt(f)
    }
}
