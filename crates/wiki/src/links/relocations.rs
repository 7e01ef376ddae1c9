//! What a change has moved, so that the links to it can follow.

use std::collections::HashMap;
use std::ops::Range;

use wikismith_markup::Heading;

use super::paths;
use crate::names::PageId;

/// "These pages, files and anchors are now there." The renames in a
/// [`ChangeSet`](crate::ChangeSet) need not be repeated here.
#[derive(Debug, Clone, Default)]
pub struct Relocations {
    /// Pages whose readers are to go to another, as after a merge.
    pub pages: HashMap<PageId, PageId>,
    /// Files and whole folders, by their paths from the wiki's top.
    pub files: HashMap<String, String>,
    /// Both pages of each move must be among the changes.
    pub anchors: Vec<MovedAnchor>,
    pub texts: Vec<MovedText>,
}

#[derive(Debug, Clone)]
pub struct MovedAnchor {
    pub page: PageId,
    /// `None` stands for the page as a whole: links without a fragment get one.
    pub anchor: Option<String>,
    pub new_page: PageId,
    /// `None` if the section is now the whole page: links to it lose their fragment.
    pub new_anchor: Option<String>,
}

impl MovedAnchor {
    /// Of headings that are the same ones before and after, those that links would no longer find.
    pub(crate) fn between<'a>(
        page: &'a PageId,
        old: &'a [Heading],
        new_page: &'a PageId,
        new: &'a [Heading],
    ) -> impl Iterator<Item = Self> + 'a {
        let differs = move |(was, is): &(&Heading, &Heading)| {
            page != new_page || was.anchor != is.anchor || was.text != is.text
        };
        old.iter().zip(new).filter(differs).map(|(was, is)| Self {
            page: page.clone(),
            anchor: Some(was.anchor.clone()),
            new_page: new_page.clone(),
            new_anchor: Some(is.anchor.clone()),
        })
    }
}

/// Text that came from another page, so that its links still start from there.
#[derive(Debug, Clone)]
pub struct MovedText {
    pub from: PageId,
    pub into: PageId,
    /// Its place in the new text of `into`.
    pub span: Range<usize>,
}

/// The new path of a file that `moves` names, or that lies in a folder which it names.
pub(crate) fn moved_path(moves: &HashMap<String, String>, path: &str) -> Option<String> {
    paths::with_folders(path).find_map(|old| Some(paths::join(moves.get(old)?, &path[old.len()..])))
}
