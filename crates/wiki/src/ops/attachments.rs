//! Listing, reading and adding a page's attachments.

use crate::attachment::{Attachment, Placement, check_name};
use crate::change::{ChangeSet, FileChange, Note};
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::links::files::Files;
use crate::links::graph::{CatalogGraph, Graph, Resolution};
use crate::links::paths;
use crate::names::{ChangeId, FilePath, PageId};
use crate::page::Page;
use crate::wiki::Wiki;
use crate::write::{Mode, Notice};

#[derive(Debug, Clone)]
pub struct Attached {
    pub page: PageId,
    pub placement: Placement,
    pub change: Option<ChangeId>,
    pub notice: Notice,
}

impl Wiki {
    /// The files that the page has or links to, by name.
    pub fn attachments(&self, page: &Page) -> Result<Vec<Attachment>> {
        let mut found = match self.backend.conventions.attachments_of(&page.id)? {
            Some(own) => own,
            None => self.linked_files(page)?,
        };
        found.retain(|file| self.sees(file.path.as_id()));
        found.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(found)
    }

    /// It need not be linked yet, if it lies where a new one would go.
    pub fn read_attachment(&self, page: &Page, name: &str) -> Result<Vec<u8>> {
        let known = self.attachments(page)?;
        let named = known.iter().find(|file| file.name == name || file.path.as_str() == name);
        let placed = || self.place_attachment(&page.id, name).ok().map(|placed| placed.path);
        let path = named.map(|file| file.path.clone()).or_else(placed);
        let bytes = path.map(|path| self.shared_file(&page.id, &path)).transpose()?;
        bytes.flatten().ok_or_else(|| {
            let message = format!("{} has no attachment {name:?}", page.id);
            Error::new(
                ErrorKind::NotFound,
                message,
                "List its attachments, and use a name from there.",
            )
        })
    }

    /// Never overwrites. The page's text stays as it is.
    pub fn attach(&self, page: &str, name: &str, bytes: Vec<u8>) -> Result<Attached> {
        limits::check_file(name, bytes.len() as u64)?;
        let page = self.locate(page)?;
        let placement = self.place_attachment(&page, name)?;
        let note = Note::new("attach", None, || format!("Attach {name} to {page}"));
        let done = self.write(Mode::Save(&note), None, || {
            let path = &placement.path;
            self.permissions.to_read(path.as_id())?;
            if self.backend.store.read_file(path)?.is_some() {
                let message = format!("The attachment {path} already exists");
                return Err(Error::new(ErrorKind::AlreadyExists, message, "Give another `name`."));
            }
            let mut changes = ChangeSet::default();
            changes.push_file(FileChange::Write {
                path: path.clone(),
                old: None,
                new: Some(bytes.clone()),
            });
            Ok((changes, ()))
        })?;
        Ok(Attached { page, placement, change: done.change, notice: done.notice })
    }

    /// The page need not exist yet.
    pub(crate) fn place_attachment(&self, page: &PageId, name: &str) -> Result<Placement> {
        check_name(name)?;
        let path = self.backend.catalog().map(|catalog| catalog.feed().file_of(page, None).0);
        self.backend.conventions.place_attachment(page, &path.unwrap_or_default(), name)
    }

    /// A page can link to any file of its project, so one that is hidden, ignored or out of scope
    /// is as if it were not there.
    pub fn shared_file(&self, page: &PageId, path: &FilePath) -> Result<Option<Vec<u8>>> {
        let (store, text) = (&self.backend.store, path.as_str());
        let own = self.place_attachment(page, "any.png").ok();
        let in_own = own.and_then(|own| paths::inside(paths::folder(own.path.as_str()), text));
        let rest = in_own.unwrap_or(text.trim_start_matches("../"));
        let is_hidden = rest.split('/').any(|name| name.starts_with('.'));
        if is_hidden || !self.sees(path.as_id()) || store.is_ignored(path) {
            return Ok(None);
        }
        store.read_file(path)
    }

    fn linked_files(&self, page: &Page) -> Result<Vec<Attachment>> {
        let catalog = self.backend.catalog()?;
        let entry = catalog.entry_for(&page.id, None, &page.text);
        let mut linked: Vec<String> = {
            let pages = catalog.pages()?;
            let graph = CatalogGraph::new(&pages, Files::new(&*self.backend.store));
            let file =
                |link: &crate::indexed_page::LinkRef| match graph.follow(&entry, &link.parsed) {
                    Resolution::File { path, .. } => Some(path),
                    Resolution::Page { .. } | Resolution::Missing => None,
                };
            entry.links.iter().filter_map(file).collect()
        };
        linked.sort_unstable();
        linked.dedup();
        let mut found = Vec::new();
        for path in linked.iter().filter_map(|path| FilePath::new(path).ok()) {
            let bytes = match self.shared_file(&page.id, &path) {
                Ok(Some(bytes)) => Some(bytes.len() as u64),
                Err(error) if error.kind == ErrorKind::TooLarge => None,
                Err(error) if error.kind == ErrorKind::Unavailable => return Err(error),
                // A folder, or a link out of the project.
                Ok(None) | Err(_) => continue,
            };
            let name = paths::name(path.as_str());
            let is_unique = linked.iter().filter(|other| paths::name(other) == name).count() == 1;
            let name = if is_unique { name } else { path.as_str() }.to_owned();
            found.push(Attachment { name, path, bytes });
        }
        Ok(found)
    }
}
