//! The settings that hold patterns as in `.gitignore`.

use std::fmt;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use wikismith_wiki::{Error, Result};

use crate::settings::Layers;

pub(crate) struct Patterns {
    lines: Vec<String>,
    matcher: Gitignore,
}

impl Patterns {
    pub fn of(settings: &Layers, keys: &[&str]) -> Result<Self> {
        let texts = keys.iter().flat_map(|key| settings.texts(&[key]));
        let lines = texts.flat_map(str::lines);
        Self::new(
            lines.map(|line| line.split(" #").next().unwrap_or_default().trim().to_owned()),
            &keys.join(" or "),
        )
    }

    /// `key` names the setting in an error.
    pub fn new(lines: impl Iterator<Item = String>, key: &str) -> Result<Self> {
        let (lines, mut builder) = (lines.collect::<Vec<_>>(), GitignoreBuilder::new("."));
        let added = lines.iter().try_for_each(|line| builder.add_line(None, line).map(drop));
        let matcher = added.and_then(|()| builder.build()).map_err(|cause| {
            let message = format!("In the site's setting {key}: {cause}");
            Error::invalid(message, "Write patterns as in .gitignore.")
        })?;
        Ok(Self { lines, matcher })
    }

    /// `path` starts at the pages' folder.
    pub fn has(&self, path: &str) -> bool {
        !self.lines.is_empty() && self.matcher.matched_path_or_any_parents(path, false).is_ignore()
    }
}

impl fmt::Debug for Patterns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.fmt(f)
    }
}
