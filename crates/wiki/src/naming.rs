//! How callers' names become ids, by the rules of one kind of wiki.

use crate::links::paths;
use crate::{FilePath, Page, PageId, Result, Space};

/// What a name can mean.
#[derive(Debug)]
pub enum Lookup {
    Ids(Vec<PageId>),
    /// One page, which had to be read in order to be found. That spares the next request.
    Page(Box<Page>),
}

pub trait Names: Send + Sync {
    /// The id that `name` spells, whether or not such a page exists.
    fn parse_id(&self, name: &str) -> Result<PageId>;

    /// The id under which the history of the page that `name` spells is kept, if that is deleted.
    fn id_when_deleted(&self, name: &str) -> Result<PageId> {
        self.parse_id(name)
    }

    /// The existing pages that `name` can mean: those it is an id of, or else those it is the
    /// title of.
    fn find(&self, name: &str) -> Result<Lookup>;

    /// A name that [`Names::find`] takes for this page alone, where its id can mean another too.
    fn exact_name(&self, id: &PageId) -> String {
        id.to_string()
    }

    /// The id that a new page would get, or that of the page in `space` which has this title.
    fn id_for_title(&self, title: &str, space: &Space) -> Result<PageId>;

    /// The id that a page gets when only its space changes, in a wiki whose pages are no files.
    fn id_in_space(&self, _id: &PageId, _space: &Space) -> Result<Option<PageId>> {
        Ok(None)
    }

    /// The space that a page lies in.
    fn space_of(&self, id: &PageId) -> Result<Space> {
        Ok(Space::of(id))
    }

    /// Whether a page lies in `space` or below it.
    fn is_in(&self, space: &Space, id: &PageId) -> bool {
        space.contains(id)
    }

    /// Whether a file that is no page lies in `space` or below it.
    fn holds_file(&self, space: &Space, path: &FilePath) -> bool {
        space.is_top() || paths::inside(space.as_str(), path.as_str()).is_some()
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
