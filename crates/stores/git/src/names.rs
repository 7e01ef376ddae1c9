//! How a host turns files into pages.

use wikismith_wiki::{Layout, PageId, Result, Space};

/// The most that common file systems allow.
const FILE_NAME_BYTES: usize = 255;

/// A host's naming rules. They see no file, and a page's title comes from its id alone.
///
/// Anyone can push files that the host does not list, or two that it lists under one id. Those are
/// pages all the same, and go by their [`Naming::path_id`].
pub trait Naming: Layout {
    /// Whether pages can be put in folders.
    fn has_spaces(&self) -> bool;

    /// The host's own name for the syntax of the page at `path`.
    fn syntax_name(&self, _path: &str) -> String {
        "markdown".to_owned()
    }

    /// An id that only the file at `path` can have. `None` if such a file is no page.
    fn path_id(&self, path: &str) -> Option<PageId>;

    /// The id that a caller's `name` spells, whether or not such a page exists.
    fn parse_id(&self, name: &str) -> Result<PageId>;

    /// The ids that `name` can stand for if it is no page's id or title, best first.
    fn loose_ids(&self, name: &str) -> Vec<PageId>;

    /// The path that `name` spells, if it is taken for one.
    fn parse_path(&self, name: &str) -> String {
        name.to_owned()
    }

    /// The id that a new page would get.
    fn id_for_title(&self, title: &str, space: &Space) -> Result<PageId>;
}

/// A warning for a new file that git can store and no disk can hold.
pub fn long_name_notice(path: &str) -> Option<String> {
    let notice = "The page's file name has over 255 bytes, so a `git clone` of this wiki cannot \
                  check it out. A shorter title avoids that.";
    path.split('/').any(|name| name.len() > FILE_NAME_BYTES).then(|| notice.to_owned())
}
