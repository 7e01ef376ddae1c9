//! How a wiki on a server reads and writes links.

use wikismith_markup::{Link, Splice};

use crate::{Doubt, Page, PageId, Result};

/// What one link asks for.
#[derive(Debug, Clone)]
pub struct ServedLink {
    pub link: Link,
    /// The pages that it can mean. The first that exists is the one.
    pub pages: Vec<PageId>,
    /// The name of an attachment of that page, if it leads to one.
    pub file: Option<String>,
    /// In the form that [`ServedLinks::anchor_key`] gives.
    pub anchor: Option<String>,
    /// Whether it takes the text of its target into the page.
    pub is_include: bool,
    /// Why it can be neither judged nor written anew.
    pub doubt: Option<Doubt>,
}

/// Where a link is to lead.
#[derive(Debug, Clone, Copy)]
pub struct NewTarget<'a> {
    /// `None` if the page can go on being named as it is.
    pub page: Option<&'a PageId>,
    pub anchor: Option<&'a str>,
}

/// The pages that may have links to certain others.
#[derive(Debug, Default)]
pub struct Sources {
    /// Those that the server knows to have some.
    pub linking: Vec<PageId>,
    /// Those of which it cannot tell.
    pub others: Vec<PageId>,
    /// A sentence that says which ones may be missing.
    pub caveat: Option<&'static str>,
}

pub trait ServedLinks: Send + Sync {
    /// The links of `page` that stay in the wiki, in page order, read as if they stood in `from`.
    /// `None` if its syntax is not one that we read.
    fn links(&self, page: &Page, from: &PageId) -> Result<Option<Vec<ServedLink>>>;

    /// What makes each of these links of `page` lead to its new target. They go by their position
    /// among its [`ServedLinks::links`]. `None` for one that cannot be written so.
    fn respell(
        &self,
        page: &Page,
        changes: &[(usize, NewTarget<'_>)],
    ) -> Result<Vec<Option<Vec<Splice>>>>;

    /// An anchor in the form in which two that name the same place are equal.
    fn anchor_key(&self, anchor: &str) -> String {
        anchor.to_owned()
    }

    /// Whether the wiki itself may give any page this anchor.
    fn may_generate_anchor(&self, key: &str) -> bool;

    /// What a text that speaks of the page would call it.
    fn short_name(&self, id: &PageId) -> String;

    fn sources(&self, ids: &[PageId]) -> Result<Sources>;

    /// The old and the new id of each page below `page` that the server takes along when that moves.
    fn children_moved(&self, _page: &Page, _to: &PageId) -> Result<Vec<(PageId, PageId)>> {
        Ok(Vec::new())
    }

    /// The same for its translations.
    fn translations_moved(&self, _page: &Page, _to: &PageId) -> Result<Vec<(PageId, PageId)>> {
        Ok(Vec::new())
    }

    /// The pages that lie below `to` already, where the children of `from` would go.
    fn pages_below(&self, _from: &PageId, _to: &PageId) -> Result<Vec<PageId>> {
        Ok(Vec::new())
    }

    /// The source of a new link in `from` to `to`.
    fn new_link(&self, from: &Page, to: &Page) -> Option<String> {
        from.syntax.link(to.id.as_str(), &to.title)
    }
}
