//! How a host turns files into pages.

use wikismith_wiki::{Layout, PageId, Result, Space};

/// The most that common file systems allow.
const FILE_NAME_BYTES: usize = 255;

/// A page that comes, goes or moves, by the paths of its file.
pub struct PageMove<'a> {
    pub from: Option<&'a str>,
    pub to: Option<&'a str>,
}

/// The new text of a file in which a host lists its pages. `None` removes the file.
pub struct ListingEdit {
    pub path: String,
    pub text: Option<String>,
}

/// The repository just before a commit.
pub trait ReadListing {
    fn read(&self, path: &str) -> Result<Option<String>>;

    /// The names of the files and folders in `folder`, in order.
    fn names_in(&self, folder: &str) -> Vec<String>;
}

/// A host's naming rules.
///
/// Anyone can push files that the host does not list, or two that it lists under one id. Those are
/// pages all the same, and go by their [`Naming::path_id`].
pub trait Naming: Layout {
    /// Whether pages can be put in folders.
    fn has_spaces(&self) -> bool;

    /// Whether two ids that differ only in letter case are one page.
    fn ignores_case(&self) -> bool {
        false
    }

    /// Whether a page's text can give it another title than its id does.
    fn has_titles_in_text(&self) -> bool {
        false
    }

    /// Whether the file at `path` is the host's list of the pages in its folder.
    fn lists_its_folder(&self, _path: &str) -> bool {
        false
    }

    /// What the host would change in its own files along with these pages.
    fn update_listings(
        &self,
        _moves: &[PageMove<'_>],
        _files: &dyn ReadListing,
    ) -> Result<Vec<ListingEdit>> {
        Ok(Vec::new())
    }

    /// An id that only the file at `path` can have. `None` if such a file is no page.
    fn path_id(&self, path: &str) -> Option<PageId>;

    /// The id that a caller's `name` spells, whether or not such a page exists.
    fn parse_id(&self, name: &str) -> Result<PageId> {
        Ok(PageId::new(name)?)
    }

    /// The ids that `name` can stand for if it is no page's id or title, best first.
    fn loose_ids(&self, _name: &str) -> Vec<PageId> {
        Vec::new()
    }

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
