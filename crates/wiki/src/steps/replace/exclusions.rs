//! The pages that a replacement is told to leave alone.

use globset::{GlobBuilder, GlobMatcher};
use wikismith_markup::lines::one_line;

use crate::{Error, PageId, Result, Wiki};

const PATTERN_CHARS: usize = 80;

pub(super) struct Exclusions<'a>(Vec<Exclusion<'a>>);

struct Exclusion<'a> {
    pattern: &'a str,
    glob: GlobMatcher,
    was_used: bool,
}

impl<'a> Exclusions<'a> {
    pub fn new(patterns: &'a [String]) -> Result<Self> {
        let exclusion = |pattern: &'a String| {
            let plain = pattern.trim().trim_start_matches("./").trim_matches('/');
            let glob = GlobBuilder::new(plain).case_insensitive(true).build().map_err(|cause| {
                let hint = "Give page ids, folders or globs, such as `changelog` or `blog/*`.";
                Error::invalid(format!("`exclude`: {cause}"), hint)
            })?;
            Ok(Exclusion { pattern, glob: glob.compile_matcher(), was_used: false })
        };
        patterns.iter().map(exclusion).collect::<Result<_>>().map(Self)
    }

    /// Whether a pattern names the page, its file or a folder above it, in the wiki or the project.
    pub fn take(&mut self, wiki: &Wiki, page: &PageId) -> bool {
        if self.0.is_empty() {
            return false;
        }
        let (id, file) =
            (page.as_str(), wiki.catalog().ok().map(|all| all.feed().path_of(page, None)));
        let around = &wiki.conventions().surroundings;
        let in_project = file.as_ref().map(|file| around.project_path(file));
        // Its first folder is left out, since the wiki may have one of the same name.
        let from_project = in_project.iter().flat_map(|path| with_folders(path).skip(1));
        let names: Vec<&str> =
            with_folders(id).chain(file.as_deref()).chain(from_project).collect();
        let mut is_excluded = false;
        for exclusion in &mut self.0 {
            // An id may have brackets in it, and is then no glob for itself.
            if names.iter().any(|name| exclusion.glob.is_match(name) || *name == exclusion.pattern)
            {
                (exclusion.was_used, is_excluded) = (true, true);
            }
        }
        is_excluded
    }

    /// A misspelt pattern must not pass for one that has protected its pages.
    pub fn notice(&self) -> Option<String> {
        let unused = self.0.iter().filter(|exclusion| !exclusion.was_used);
        let unused: Vec<String> =
            unused.map(|one| format!("{:?}", one_line(one.pattern, PATTERN_CHARS))).collect();
        (!unused.is_empty()).then(|| {
            format!("In `exclude`, no page with a match is named by {}.", unused.join(", "))
        })
    }
}

/// The folders above `path`, the outermost first, and then itself.
fn with_folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at]).chain([path])
}
