//! Creating a page.

use crate::change::{Change, Note};
use crate::error::{Error, Result};
use crate::limits;
use crate::links::warnings::LinkWarning;
use crate::names::{ChangeId, PageId, Space, Version};
use crate::page::PageRef;
use crate::wiki::Wiki;
use crate::write::{Mode, Notice};

#[derive(Debug, Clone)]
pub struct Created {
    pub id: PageId,
    pub version: Option<Version>,
    pub similar_pages: Vec<PageRef>,
    pub change: Option<ChangeId>,
    pub notice: Notice,
    pub link_warnings: Vec<LinkWarning>,
}

impl Wiki {
    pub fn create(
        &self,
        title: &str,
        space: &Space,
        content: &str,
        message: Option<&str>,
    ) -> Result<Created> {
        let note = Note::new("create", message, || format!("Create \"{title}\""));
        self.backend.store.refresh()?;
        self.create_with(title, space, &note, |page| {
            self.backend.conventions.new_page(page, content, self)
        })
    }

    /// The same, under exactly the id that `name` spells.
    pub fn create_as(
        &self,
        name: &str,
        title: &str,
        content: &str,
        message: Option<&str>,
    ) -> Result<Created> {
        let note = Note::new("create", message, || format!("Create \"{title}\""));
        self.backend.store.refresh()?;
        let id = || self.backend.names.parse_id(name);
        self.create_page(title, &note, id, |page| {
            self.backend.conventions.new_page(page, content, self)
        })
    }

    /// Creates a page with the text that `source_of` gives. Never overwrites.
    pub fn create_with(
        &self,
        title: &str,
        space: &Space,
        note: &Note,
        source_of: impl Fn(&PageRef) -> Result<String>,
    ) -> Result<Created> {
        self.check_has_spaces(space)?;
        self.create_page(
            title,
            note,
            || self.backend.names.id_for_title(title.trim(), space),
            source_of,
        )
    }

    fn create_page(
        &self,
        title: &str,
        note: &Note,
        new_id: impl Fn() -> Result<PageId>,
        source_of: impl Fn(&PageRef) -> Result<String>,
    ) -> Result<Created> {
        let title = title.trim();
        limits::check_title(title)?;
        self.permissions.check_writable()?;
        // This comes before the write, so that nothing can fail after it.
        let similar_pages = self.similar_pages(title)?;
        let done = self.write(Mode::Save(note), None, || {
            // Another writer may have taken the name for another title, so each attempt asks anew.
            let id = new_id()?;
            if self.read_if_there(&id)?.is_some() {
                return Err(Error::already_exists(&id));
            }
            let page = PageRef { id: id.clone(), title: title.to_owned() };
            let text = source_of(&page)?;
            let listing = self.listed(&page)?;
            Ok(([Change::Create { page, text }].into_iter().chain(listing).collect(), id))
        })?;
        let version = done.first_saved().version;
        Ok(Created {
            id: done.planned,
            version,
            similar_pages,
            change: done.change,
            link_warnings: done.link_warnings,
            notice: done.notice,
        })
    }

    /// The change that lists a new page, in a wiki that publishes only the pages it lists.
    pub fn listed(&self, new: &PageRef) -> Result<Option<Change>> {
        let id = self.backend.catalog().ok().and_then(|catalog| catalog.rules().listing());
        let Some(page) = id.map(|id| self.read_if_there(&id)).transpose()?.flatten() else {
            return Ok(None);
        };
        let text = self.backend.conventions.list_page(&page.text, new);
        Ok(Some(Change::Update { page, text }))
    }
}
