//! Which files of a tree are pages. A store of files takes this, and so knows no wiki's habits.

use wikismith_markup::Syntax;

use crate::links::paths;
use crate::{Change, PageFile, PageId};

/// Paths are relative to the wiki's top, with `/` between their parts.
pub trait Layout: Send + Sync {
    /// The id of the page that the file at `path` is, or `None` if it is not listed as one.
    fn page_of(&self, path: &str) -> Option<PageId>;

    /// The paths that the page's file may have, best first. A new page gets the first. There is
    /// none for an id that cannot be a page.
    fn files_of(&self, id: &PageId) -> Vec<String>;

    /// Whether a page's file is known to be the first of its [`Layout::files_of`]. That spares a
    /// listing from making them for each page.
    fn is_first_file(&self, _path: &str) -> bool {
        false
    }

    /// The path that a page gets which was in the file `old`. It keeps its kind of file.
    fn file_after_move(&self, id: &PageId, old: &str) -> Option<String> {
        let mut files = self.files_of(id);
        let alike = files.iter().position(|file| paths::extension(file) == paths::extension(old));
        (!files.is_empty()).then(|| files.swap_remove(alike.unwrap_or(0)))
    }

    /// The file that a page is to get back, if that is still a file of this page.
    fn file_to_restore<'a>(&self, change: &'a Change) -> Option<&'a PageFile> {
        let file = change.place()?.file.as_ref()?;
        let is_its_path = file.path.as_str() == change.id().as_str();
        (self.page_of(file.path.as_str())? == *change.id() || is_its_path).then_some(file)
    }

    /// The syntax of the page at `path`.
    fn syntax(&self, path: &str) -> Syntax;

    /// What callers are told of that syntax.
    fn syntax_name(&self, path: &str) -> String {
        syntax_name(self.syntax(path), path)
    }

    /// The title of the page with this text in the file at `path`.
    fn title(&self, id: &PageId, path: &str, text: &str) -> String;
}

pub(crate) fn syntax_name(syntax: Syntax, path: &str) -> String {
    match syntax {
        Syntax::Rst => "rst".to_owned(),
        Syntax::Other => paths::extension(path).to_lowercase(),
        _ => "markdown".to_owned(),
    }
}
