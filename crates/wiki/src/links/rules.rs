//! How one kind of wiki turns links into pages. Backlinks, lint and move all go by these rules.

use wikismith_markup::{Link, Splice};

use crate::error::Result;
use crate::names::PageId;
use crate::page::PageRef;

const ATTACHMENT_TYPES: [&str; 16] = [
    "png", "jpg", "jpeg", "gif", "svg", "webp", "avif", "bmp", "ico", "mp4", "webm", "pdf", "zip",
    "gz", "csv", "txt",
];

/// Whether a link to this name means a file beside the pages, and not a page.
pub fn is_attachment(name: &str) -> bool {
    let is_known =
        |given: &str| ATTACHMENT_TYPES.iter().any(|known| given.eq_ignore_ascii_case(known));
    name.trim().rsplit_once('.').is_some_and(|(_, extension)| is_known(extension))
}

/// Links and pages meet through keys: opaque strings that both sides can compute alone.
pub trait LinkRules: Send + Sync {
    /// The keys that a page answers to.
    fn page_keys(&self, page: &PageRef) -> Vec<String>;

    /// The keys that a link asks for, best first. None if it is no link to a page of this wiki.
    fn link_keys(&self, from: &PageId, link: &Link) -> Vec<String>;

    /// The paths of other files than pages that a link with keys may mean.
    fn files(&self, from: &PageId, link: &Link) -> Vec<String>;

    /// What makes `link`, standing in `from`, lead to `to`, with its label and fragment kept.
    /// `key` is the one by which it found its old target.
    fn retarget(&self, from: &PageId, link: &Link, key: &str, to: &PageRef) -> Splice;

    /// The same in a form that no other page can answer to, where the wiki has one.
    fn retarget_exactly(&self, _link: &Link, _key: &str, _to: &PageId) -> Option<Splice> {
        None
    }

    /// How a destination that is no page, such as an image's, has to be spelled once the page
    /// that holds it has moved. `None` where it can stay.
    fn rebase(&self, _from: &PageId, _to: &PageId, _destination: &str) -> Option<String> {
        None
    }

    /// A page's title, given the `title` of its front matter and its first top-level heading.
    fn title(&self, id: &PageId, front_matter: Option<&str>, heading: Option<&str>) -> String;

    /// How lint names the page that a broken link asks for.
    fn wanted(&self, _from: &PageId, link: &Link) -> String {
        link.target.clone()
    }

    /// Brings the metadata in `text` in line with a move. `is_moved` tells the moved page from
    /// those that link to it.
    fn after_move(
        &self,
        text: String,
        _from: &PageId,
        _to: &PageRef,
        _is_moved: bool,
    ) -> Result<String> {
        Ok(text)
    }
}
