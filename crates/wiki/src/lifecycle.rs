//! Creating and deleting pages.

use crate::write::retry;
use crate::{
    Change, Error, ErrorKind, Note, PageId, PageRef, Result, RevisionId, Version, Wiki, limits,
};

#[derive(Debug, Clone)]
pub struct Created {
    pub id: PageId,
    pub version: Option<Version>,
    pub similar_pages: Vec<PageRef>,
    pub notice: Option<String>,
}

#[derive(Debug, Clone)]
pub struct Deleted {
    pub id: PageId,
    pub previous_revision: Option<RevisionId>,
    /// The pages whose links now lead nowhere.
    pub broken_links: Vec<PageId>,
    pub notice: Option<String>,
}

impl Wiki {
    pub fn create(
        &self,
        title: &str,
        space: &str,
        content: &str,
        message: Option<&str>,
    ) -> Result<Created> {
        let note = Note::new("create", message, || format!("Create \"{title}\""));
        self.store.refresh()?;
        self.create_with(title, space, &note, |page| self.store.compose(page, content))
    }

    /// Creates a page with the source that `compose` gives. Never overwrites.
    pub fn create_with(
        &self,
        title: &str,
        space: &str,
        note: &Note,
        compose: impl Fn(&PageRef) -> Result<String>,
    ) -> Result<Created> {
        let (title, space) = (title.trim(), self.space(space)?);
        limits::check_title(title)?;
        self.access.check_writable()?;
        // Before the write, so that nothing can fail after it.
        let similar_pages = self.similar_pages(title)?;
        retry(|deadline| {
            // A rival with another title may have taken the name, so each attempt asks anew.
            let page = PageRef { id: self.store.place(title, space)?, title: title.to_owned() };
            self.access.check_write(&self.name, page.id.as_str())?;
            if self.store.read(&page.id)?.is_some() {
                return Err(already_exists(&page.id));
            }
            let text = compose(&page)?;
            let notice = self.vet(&page.id, None, &text)?;
            let saved = self.commit(Change::Create { page: &page, text: &text }, note, deadline)?;
            Ok(saved.map(|saved| Created {
                id: page.id,
                version: saved.version,
                similar_pages: similar_pages.clone(),
                notice: saved.notice.or(notice),
            }))
        })
    }

    pub fn delete(
        &self,
        name: &str,
        expected_version: Option<&str>,
        message: Option<&str>,
    ) -> Result<Deleted> {
        let id = self.locate(name)?;
        self.access.check_write(&self.name, id.as_str())?;
        let note = Note::new("delete", message, || format!("Delete {id}"));
        retry(|deadline| {
            let page = self.read(&id)?;
            expected_version.map_or(Ok(()), |version| page.check_version(version))?;
            let broken_links = self.backlinks(&id)?;
            let saved = self.commit(Change::Delete { page: &page }, &note, deadline)?;
            Ok(saved.map(|saved| Deleted {
                id: page.id,
                previous_revision: saved.previous_revision,
                broken_links,
                notice: saved.notice,
            }))
        })
    }
}

pub(crate) fn already_exists(id: &PageId) -> Error {
    let hint = "Read that page and change it with apply_edit, or choose another title.";
    Error::new(ErrorKind::AlreadyExists, format!("The page {:?} already exists", id.as_str()), hint)
        .with("page_id", id.as_str())
}
