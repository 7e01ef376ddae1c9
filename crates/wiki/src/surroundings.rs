//! What names a wiki's pages from beyond the pages themselves: a builder's files, and the rest of
//! the project. Every path starts at the wiki's top, and may leave it.

use wikismith_markup::front_matter::Metadata;
use wikismith_markup::{Link, Syntax};

use crate::links::paths;
use crate::{Error, Node, PageId, Result};

#[derive(Debug, Clone)]
pub struct SourceFile {
    pub path: String,
    pub text: String,
}

/// A line of a file, by its number from 1.
#[derive(Debug, Clone)]
pub struct FoundLine {
    pub path: String,
    pub number: usize,
    pub text: String,
}

#[derive(Debug, Default)]
pub struct Found {
    pub lines: Vec<FoundLine>,
    /// How many files could not be read, or would take too long to fetch.
    pub unsearched: usize,
}

/// Is asked about a path, and is told whether that is a folder's.
pub type PathTest<'a> = &'a (dyn Fn(&str, bool) -> bool + Sync);

/// Is asked about a file's path and one of its lines.
pub type LineTest<'a> = &'a (dyn Fn(&str, &str) -> bool + Sync);

/// A file that goes where a page goes.
#[derive(Debug, Clone)]
pub struct Companion {
    pub path: String,
    pub new_path: String,
    /// If not, it is one of the page's own files, such as a picture of its bundle.
    pub is_translation: bool,
}

impl Companion {
    /// Whether a page with this text may use the file, by a link or by a shortcode of the site's own.
    pub(crate) fn is_named_in(&self, text: &str) -> bool {
        let name = paths::name(&self.path);
        text.contains(name) || text.contains(&paths::encode(name))
    }
}

/// A new entry of a navigation.
#[derive(Debug, Clone, Copy)]
pub struct NewEntry<'a> {
    /// What [`Navigation::entry_for`] gave.
    pub target: &'a str,
    pub title: &'a str,
    /// The entry of the page that its text comes from.
    pub source: Option<&'a Link>,
    /// The entries of the pages that lie nearest to it, in their order.
    pub neighbours: &'a [&'a Link],
}

/// The project around a wiki. By default there is none.
pub trait Surroundings: Send + Sync {
    /// Whether the wiki lies in a project whose files can be read.
    fn is_project(&self) -> bool {
        false
    }

    /// Whether the builder's settings have changed, so that the wiki has to be opened again.
    fn has_new_settings(&self) -> bool {
        false
    }

    /// The path from the project's root, by which people know a file.
    fn project_path(&self, path: &str) -> String {
        path.to_owned()
    }

    /// The page that the file at `path` is, if it is one of this wiki's.
    fn page_at(&self, _path: &str) -> Option<PageId> {
        None
    }

    fn read(&self, _path: &str) -> Option<String> {
        None
    }

    /// The builder's files that may hold references.
    fn builder_files(&self) -> Vec<SourceFile> {
        Vec::new()
    }

    /// The project's own files outside the wiki. None is ignored, and only a workflow or a
    /// builder's is hidden. Those may be left out whose names are not wanted.
    fn outside_files(&self, _is_wanted: &(dyn Fn(&str) -> bool + Sync)) -> Vec<String> {
        Vec::new()
    }

    /// Whether an outside file of this name can hold references, as Markdown can.
    fn may_refer(&self, _name: &str) -> bool {
        false
    }

    /// The syntax of a file with references that is no page. `None` for settings.
    fn syntax_outside(&self, _path: &str) -> Option<Syntax> {
        None
    }

    /// Those of these outside files that may refer to the wiki.
    fn referrers_among(&self, _paths: &[String]) -> Vec<SourceFile> {
        Vec::new()
    }

    /// The references in a builder's file, in the listing or in Markdown outside the wiki.
    fn references(&self, _file: &SourceFile) -> Result<Vec<Link>> {
        Ok(Vec::new())
    }

    /// For each link of a builder's file, the source of the new target that is to take its own one's place.
    fn written(&self, _file: &SourceFile, links: &[(&Link, String)]) -> Vec<String> {
        links.iter().map(|(_, target)| target.clone()).collect()
    }

    /// `text` is `file` with new targets written in. This mends what else in it depended on the old ones.
    fn rebased(&self, _file: &SourceFile, text: String) -> String {
        text
    }

    /// The words that mark a part of a page for an include. It is empty where none takes parts.
    fn part_markers(&self) -> &[&str] {
        &[]
    }

    /// The lines of these text files that have one of the `words`, and pass the `test`.
    fn search(&self, _paths: &[String], _words: &[String], _test: LineTest<'_>) -> Result<Found> {
        Ok(Found::default())
    }

    /// The site's own host, where its settings name one.
    fn host(&self) -> Option<&str> {
        None
    }

    /// The paths of a page's address, from the host's root and from the site's. None has a `/` at
    /// either end.
    fn addresses(&self, _page: Node<'_>) -> Vec<String> {
        Vec::new()
    }

    /// Whether the site fails to build with a translation whose original is gone.
    fn needs_originals(&self) -> bool {
        false
    }

    /// Whether the builder knows the folder by its name and place.
    fn is_fixed_folder(&self, _folder: &str) -> bool {
        false
    }

    /// Whether the folder `A/` holds the subpages of the page `A`, and so goes where that goes.
    fn has_subpages(&self) -> bool {
        false
    }

    /// What goes along when the page at `path` moves to `new_path`.
    fn companions(&self, _path: &str, _new_path: &str) -> Vec<Companion> {
        Vec::new()
    }
}

/// How a site's navigation and redirects are written. A method that returns a text returns the
/// file's new one, or `None` if it cannot make the change.
pub trait Navigation: Send + Sync {
    /// The page that lists the others, where a page does.
    fn page(&self) -> Option<PageId> {
        None
    }

    /// Whether any page can list others, as with Sphinx's `toctree`.
    fn is_in_pages(&self) -> bool {
        false
    }

    /// How a file that lists a page names one made from its text, where [`Navigation::entry_for`] asks for no entry.
    fn entry_beside_source(&self, _path: &str, _metadata: &Metadata) -> Option<String> {
        None
    }

    /// How `file` names the page at `path`, if that file has to list it for readers to find it.
    fn entry_for(&self, _file: &SourceFile, _path: &str, _metadata: &Metadata) -> Option<String> {
        None
    }

    /// Whether the file lists only what lies right in its own folder.
    fn is_for_own_folder(&self, _file: &SourceFile) -> bool {
        false
    }

    fn with_entry(&self, _file: &SourceFile, _entry: NewEntry<'_>) -> Option<String> {
        None
    }

    /// Without the entry, menu item or redirect that `link` is in.
    fn without(&self, _file: &SourceFile, _link: &Link) -> Option<String> {
        None
    }

    /// With the label of an entry changed, if that is the first of the two titles.
    fn relabelled(&self, _file: &SourceFile, _link: &Link, _titles: [&str; 2]) -> Option<String> {
        None
    }

    /// The builder's file that holds redirects. `None` where each page holds its own.
    fn redirects_file(&self) -> Result<Option<String>> {
        Err(Error::no_redirects())
    }

    /// `file` is the one for redirects, or else the page's own.
    fn with_redirect(&self, _file: &SourceFile, _old: Node<'_>, _new: Node<'_>) -> Option<String> {
        None
    }
}
