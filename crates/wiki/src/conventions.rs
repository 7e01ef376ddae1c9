//! What a kind of wiki adds to its store. Each part has one job, and a wiki sets only those in
//! which it differs from plain Markdown files.

use std::sync::Arc;

use jiff::Timestamp;
use wikismith_markup::{Link, Syntax};

use crate::{
    Attachment, Commit, IndexedPage, Issue, Navigation, Page, PageId, PageRef, Placement, Result,
    ServedLinks, Surroundings,
};

pub struct Conventions {
    pub authoring: Arc<dyn Authoring>,
    pub attachments: Arc<dyn Attachments>,
    pub surroundings: Arc<dyn Surroundings>,
    pub navigation: Arc<dyn Navigation>,
    pub upkeep: Arc<dyn Upkeep>,
    pub lint: Option<Arc<dyn LintRules>>,
    /// For a wiki that has no catalog.
    pub served_links: Option<Arc<dyn ServedLinks>>,
}

impl Default for Conventions {
    fn default() -> Self {
        Self {
            authoring: Arc::new(Plain),
            attachments: Arc::new(Plain),
            surroundings: Arc::new(Plain),
            navigation: Arc::new(Plain),
            upkeep: Arc::new(Plain),
            lint: None,
            served_links: None,
        }
    }
}

struct Plain;

impl Authoring for Plain {}
impl Attachments for Plain {}
impl Surroundings for Plain {}
impl Navigation for Plain {}
impl Upkeep for Plain {}

/// How a new page, a title and a link are written.
pub trait Authoring: Send + Sync {
    /// The source of a new page with this content.
    fn new_page(
        &self,
        _page: &PageRef,
        content: &str,
        _write: &dyn WriteContext,
    ) -> Result<String> {
        Ok(content.to_owned())
    }

    /// The text of a page that a move gives another title.
    fn retitle(&self, text: String, _title: &str) -> Result<String> {
        Ok(text)
    }

    /// Whether a first heading of the first level is the title that readers see.
    fn shows_heading_as_title(&self, _text: &str) -> bool {
        false
    }

    /// The id for a page that gets a title, where its file's name has a meaning to the builder.
    /// `by_title` is the id that any other page would get.
    fn id_when_retitled(&self, _path: &str, _by_title: &PageId) -> Option<PageId> {
        None
    }

    /// The id for the page `old` when it is asked to become `wanted`, which may leave out its extension.
    fn id_when_moved(&self, _old: &PageId, wanted: PageId) -> Result<PageId> {
        Ok(wanted)
    }

    /// The path of a new page's file, where that is not the first that the layout gives.
    fn file_for_new(&self, _id: &PageId) -> Option<String> {
        None
    }

    /// The id for a page with text of the one at `path`, where any other page would get `by_title`.
    fn id_when_extracted(&self, _path: &str, by_title: PageId) -> Result<PageId> {
        Ok(by_title)
    }

    /// The text of a page that moves, if its redirects need another spelling at the new path.
    fn with_redirects_kept(&self, _paths: [&str; 2], _text: &str) -> Result<Option<String>> {
        Ok(None)
    }

    /// `text` with the redirects that a page has which is merged into it. `None` if that has none.
    fn with_redirects_of(&self, _merged: &Page, _text: &str) -> Result<Option<String>> {
        Ok(None)
    }

    /// A notice if a page with this text will not show the title that a move has asked for.
    fn title_notice(&self, _moved: &PageRef, _text: &str) -> Option<String> {
        None
    }

    /// The syntax of a new page, in a wiki whose pages are no files.
    fn new_page_syntax(&self) -> Result<Syntax> {
        Ok(Syntax::Markdown)
    }

    /// The destination of a link to a page, in a wiki whose pages are no files.
    fn link_to(&self, page: &PageId, _anchor: Option<&str>) -> String {
        page.to_string()
    }
}

/// What the source of a page may depend on.
pub trait WriteContext {
    /// The time of the write. An approval repeats that of its proposal.
    fn now(&self) -> Timestamp;

    /// For each link in the page `from`, the page that it leads to, if the caller sees one.
    fn link_targets(&self, from: &PageId, links: &[Link]) -> Result<Vec<Option<PageId>>>;
}

/// Where the files of a page are kept.
pub trait Attachments: Send + Sync {
    /// `None` where a page's attachments are simply the files that it links to.
    fn list(&self, _page: &PageId) -> Result<Option<Vec<Attachment>>> {
        Ok(None)
    }

    /// `page_path` is that of the page's file, if it has one. `name` is a plain file name.
    fn place(&self, _page: &PageId, page_path: &str, name: &str) -> Result<Placement> {
        Placement::beside(page_path, name)
    }
}

/// The pages and values that Wikismith itself keeps up to date, such as an index or a date.
pub trait Upkeep: Send + Sync {
    /// Refuses a write to a page that is not the caller's to write.
    fn check_page(&self, _id: &PageId) -> Result<()> {
        Ok(())
    }

    /// `text` with the values that change on every write taken from `current`. Those differ
    /// between any two edits, and must not make the edits conflict.
    fn with_values_of(&self, _current: &str, text: String) -> String {
        text
    }

    /// Brings up to date what is derived from the pages. The commit is saved, so this cannot fail,
    /// but it may return a notice.
    fn after_commit(&self, _commit: &Commit<'_>) -> Option<String> {
        None
    }

    /// Called before the process ends, to write what was put off.
    fn close(&self) {}
}

/// More rules for lint. `pages` come in the order of their ids.
pub trait LintRules: Send + Sync {
    /// What is wrong with each page by itself.
    fn check_each(&self, pages: &[&IndexedPage]) -> Result<Vec<Issue>>;

    fn check_together(&self, pages: &[&IndexedPage]) -> Result<Vec<Issue>>;
}
