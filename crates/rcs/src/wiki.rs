//! The local wiki as one caller sees it. Its pages are reached only through [`Wiki`].

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use wikismith_wiki::{PageId, Result, Wiki};

use crate::conventions::{Project, Rcs};
use crate::front_matter::FrontMatter;

pub struct LocalWiki<'a> {
    pub wiki: &'a Wiki,
    pub(crate) rcs: Arc<Rcs>,
}

impl<'a> LocalWiki<'a> {
    /// `wiki` is that of `project`.
    pub fn new(wiki: &'a Wiki, project: Project) -> Self {
        Self { wiki, rcs: project.rcs }
    }

    pub fn folder(&self) -> &Path {
        self.rcs.derived.store.path()
    }

    /// Whether a page could be written, as far as that shows without writing one.
    pub fn check_access(&self) -> Result<()> {
        self.rcs.derived.store.check_access()
    }

    /// `text` is the page, or as much of it as holds the front matter.
    pub fn front_matter(&self, id: &PageId, title: &str, text: &str) -> FrontMatter {
        let modified =
            || self.wiki.pages().file_state(id).map_or_else(Timestamp::now, |file| file.modified);
        FrontMatter::read(title, text, modified)
    }

    /// Rebuilds `index.md` now. Returns the number of pages.
    pub fn refresh(&self) -> Result<usize> {
        self.wiki.permissions().check_writable()?;
        self.rcs.derived.write_index_page()
    }
}
