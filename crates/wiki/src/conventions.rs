//! What a kind of wiki adds to its store: how pages are named, and its habits around a write.

use std::any::Any;

use wikismith_markup::{Link, Syntax};

use crate::attachment::{Attachment, Placement};
use crate::change::ChangeSet;
use crate::error::Result;
use crate::indexed_page::IndexedPage;
use crate::issue::Issue;
use crate::names::{PageId, Space};
use crate::page::PageRef;
use crate::store::Commit;

/// How callers' names become ids.
pub trait Names: Send + Sync {
    /// The id that `name` spells, whether or not such a page exists.
    fn parse_id(&self, name: &str) -> Result<PageId>;

    /// The existing pages that `name` can mean: those it is an id of, or else those it is the
    /// title of.
    fn find(&self, name: &str) -> Result<Vec<PageId>>;

    /// A name that [`Names::find`] takes for this page alone, where its id can mean another too.
    fn exact_name(&self, id: &PageId) -> String {
        id.to_string()
    }

    /// The id that a new page would get, or that of the page in `space` which has this title.
    fn id_for_title(&self, title: &str, space: &Space) -> Result<PageId>;

    /// The space that a page lies in.
    fn space_of(&self, id: &PageId) -> Result<Space> {
        Ok(Space::of(id))
    }

    /// Whether a page lies in `space` or below it.
    fn is_in(&self, space: &Space, id: &PageId) -> bool {
        space.contains(id)
    }

    /// Whether `name` spells a symbolic link, which [`Names::find`] has followed.
    fn is_link(&self, _name: &str) -> bool {
        false
    }

    /// Refuses a space that this wiki cannot have.
    fn check_space(&self, _space: &Space) -> Result<()> {
        Ok(())
    }
}

/// By default a wiki has none of these habits.
pub trait Conventions: Any + Send + Sync {
    /// The source of a new page.
    fn new_page(&self, _page: &PageRef, content: &str, _links: &dyn FollowLinks) -> Result<String> {
        Ok(content.to_owned())
    }

    /// The text of the [listing](crate::LinkRules::listing), with a line for a new page.
    fn list_page(&self, listing: &str, _page: &PageRef) -> String {
        listing.to_owned()
    }

    /// The text of a page that a move gives another title.
    fn retitle(&self, text: String, _title: &str) -> Result<String> {
        Ok(text)
    }

    /// What moves call for in files that are no pages. Each is an old path and a new one.
    fn navigation(&self, _moves: &[(String, String)]) -> Navigation {
        Navigation::default()
    }

    /// The path and the text of each Markdown file outside the wiki that may link into it.
    fn outside_pages(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// The syntax of a new page, in a wiki whose pages are no files.
    fn new_page_syntax(&self) -> Result<Syntax> {
        Ok(Syntax::Markdown)
    }

    /// The destination of a link to a page, in a wiki whose pages are no files.
    fn link_to(&self, page: &PageId, _anchor: Option<&str>) -> String {
        page.to_string()
    }

    /// A page's attachments, where the wiki itself knows them.
    fn attachments_of(&self, _page: &PageId) -> Result<Option<Vec<Attachment>>> {
        Ok(None)
    }

    /// `page_path` is that of the page's file, if it has one. `name` is a plain file name.
    fn place_attachment(&self, _page: &PageId, page_path: &str, name: &str) -> Result<Placement> {
        Placement::beside(page_path, name)
    }

    /// Refuses changes that the wiki forbids.
    fn check_changes(&self, _changes: &ChangeSet) -> Result<()> {
        Ok(())
    }

    /// A notice if a page with this text will not show the title that a move has asked for.
    fn title_notice(&self, _moved: &PageRef, _text: &str) -> Option<String> {
        None
    }

    /// Brings up to date what is derived from the pages. The commit is saved, so this cannot fail,
    /// but it may return a notice.
    fn after_commit(&self, _commit: &Commit<'_>) -> Option<String> {
        None
    }

    /// `text` with the values that are kept up to date on every write taken from `current`. Those
    /// differ between any two edits, and must not make the edits conflict.
    fn with_upkeep_of(&self, _current: &str, text: String) -> String {
        text
    }

    /// More rules for lint, with their settings as they are now.
    fn lint_rules(&self) -> Result<Option<Box<dyn LintRules>>> {
        Ok(None)
    }

    /// Called before the process ends, to write what was put off.
    fn close(&self) {}
}

#[derive(Debug, Clone, Default)]
pub struct Navigation {
    pub edits: Vec<FileEdit>,
    /// A sentence for each file that names what has moved, and that cannot be repaired.
    pub notices: Vec<String>,
}

/// A new text for a file that is no page. The path starts at the wiki's top, and may leave it.
#[derive(Debug, Clone)]
pub struct FileEdit {
    pub path: String,
    pub old: String,
    pub new: String,
}

/// The wiki's links, as far as the caller of a write may follow them.
pub trait FollowLinks {
    /// For each link in the page `from`, the page that it leads to, if there is one.
    fn targets(&self, from: &PageId, links: &[Link]) -> Result<Vec<Option<PageId>>>;
}

pub trait LintRules {
    fn check_page(&self, page: &IndexedPage) -> Vec<Issue>;

    /// Findings about several pages at once. They come in the order of their ids.
    fn check_together(&self, pages: &[&IndexedPage]) -> Vec<Issue>;
}

pub(crate) struct NoConventions;

impl Conventions for NoConventions {}
