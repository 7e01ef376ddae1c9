//! One caller's access to one wiki. Every check of a page or a path in it is made here.

use std::collections::HashSet;

use crate::links::paths;
use crate::{Access, Error, ErrorKind, FilePath, PageId, Result, WikiName};

#[derive(Debug, Clone)]
pub struct Permissions {
    wiki: WikiName,
    access: Access,
    /// The pages that are symbolic links to a file which another wiki hides.
    hidden: HashSet<String>,
}

/// Proof that the caller may read a page. Code that reaches a wiki without [`Wiki`](crate::Wiki)
/// asks for one in place of an id, so that it cannot forget the check.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Readable(PageId);

/// Proof that the caller may change a page.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Writable(Readable);

impl Readable {
    pub fn id(&self) -> &PageId {
        &self.0
    }
}

impl Writable {
    pub fn id(&self) -> &PageId {
        self.0.id()
    }

    pub fn readable(&self) -> &Readable {
        &self.0
    }
}

impl Permissions {
    pub fn new(wiki: WikiName, access: Access) -> Self {
        Self { wiki, access, hidden: HashSet::new() }
    }

    /// Whether a symbolic link could lead to a page that another wiki hides.
    pub(crate) fn has_neighbours(&self) -> bool {
        !self.sees_all() && self.access.has_neighbours(self.wiki.as_str())
    }

    /// Hides the page `id` if its text is in a `file` that is hidden in the wiki it lies in.
    pub(crate) fn judge_by_file(&mut self, id: &PageId, file: &FilePath) {
        if self.access.sees_beside(self.wiki.as_str(), file.as_str()) == Some(false) {
            self.hidden.insert(id.to_string());
        }
    }

    pub fn wiki(&self) -> &WikiName {
        &self.wiki
    }

    pub fn sees_all(&self) -> bool {
        self.access.sees_all()
    }

    /// `name` is a page's id or a file's path.
    pub fn sees(&self, name: impl AsRef<str>) -> bool {
        self.access.sees(self.wiki.as_str(), name.as_ref()) && !self.hidden.contains(name.as_ref())
    }

    /// Whether the file at this path from the wiki's top lies in this wiki, or in another.
    pub(crate) fn is_in_a_wiki(&self, path: &str) -> bool {
        !paths::is_above_top(path) || self.access.sees_beside(self.wiki.as_str(), path).is_some()
    }

    pub fn check_writable(&self) -> Result<()> {
        self.access.check_writable()
    }

    /// The refusal does not name the page, which the caller may have reached by another name.
    pub(crate) fn check(&self, name: impl AsRef<str>) -> Result<()> {
        if self.sees(name) {
            return Ok(());
        }
        let message = format!(
            "That page is outside the part of the wiki {:?} that --only-pages allows",
            self.wiki.as_str()
        );
        Err(Error::new(ErrorKind::Forbidden, message, "List the pages to see which are allowed."))
    }

    pub fn to_read(&self, page: &PageId) -> Result<Readable> {
        self.check(page).map(|()| Readable(page.clone()))
    }

    pub fn to_write(&self, page: &PageId) -> Result<Writable> {
        self.check_writable()?;
        self.to_read(page).map(Writable)
    }
}
