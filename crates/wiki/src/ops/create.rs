//! Creating a page.

use crate::change::{Change, Note};
use crate::error::{Error, Result};
use crate::limits;
use crate::names::{PageId, Space, Version};
use crate::page::PageRef;
use crate::wiki::Wiki;
use crate::write::{Mode, Notice};

#[derive(Debug, Clone)]
pub struct Created {
    pub id: PageId,
    pub version: Option<Version>,
    pub similar_pages: Vec<PageRef>,
    pub notice: Notice,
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

    /// Creates a page with the text that `source_of` gives. Never overwrites.
    pub fn create_with(
        &self,
        title: &str,
        space: &Space,
        note: &Note,
        source_of: impl Fn(&PageRef) -> Result<String>,
    ) -> Result<Created> {
        let title = title.trim();
        self.check_has_spaces(space)?;
        limits::check_title(title)?;
        self.permissions.check_writable()?;
        // This comes before the write, so that nothing can fail after it.
        let similar_pages = self.similar_pages(title)?;
        let done = self.write(Mode::Save(note), None, || {
            // Another writer may have taken the name for another title, so each attempt asks anew.
            let id = self.backend.names.id_for_title(title, space)?;
            if self.read_if_there(&id)?.is_some() {
                return Err(Error::already_exists(&id));
            }
            let page = PageRef { id: id.clone(), title: title.to_owned() };
            let text = source_of(&page)?;
            Ok((Change::Create { page, text }.into(), id))
        })?;
        let version = done.first_saved().version;
        Ok(Created { id: done.planned, version, similar_pages, notice: done.notice })
    }
}
