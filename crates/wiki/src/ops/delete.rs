//! Deleting a page.

use crate::change::{Change, Note};
use crate::error::Result;
use crate::links::warnings::LinkWarning;
use crate::names::{ChangeId, PageId, RevisionId};
use crate::version::ExpectedVersion;
use crate::wiki::Wiki;
use crate::write::{Mode, Notice};

#[derive(Debug, Clone)]
pub struct Deleted {
    pub id: PageId,
    pub previous_revision: Option<RevisionId>,
    /// The pages whose links now lead nowhere.
    pub broken_links: Vec<PageId>,
    pub change: Option<ChangeId>,
    pub notice: Notice,
    pub link_warnings: Vec<LinkWarning>,
}

impl Wiki {
    pub fn delete(
        &self,
        name: &str,
        expected: &ExpectedVersion,
        message: Option<&str>,
    ) -> Result<Deleted> {
        let id = self.locate(name)?;
        self.check_is_no_link(name, &id)?;
        let note = Note::new("delete", message, || format!("Delete {id}"));
        let done = self.write(Mode::Save(&note), None, || {
            let page = self.read(&id)?;
            expected.check_page(&page)?;
            Ok((Change::Delete { page }.into(), self.backlinks(&id)?))
        })?;
        let previous_revision = done.first_saved().previous_revision;
        Ok(Deleted {
            id,
            previous_revision,
            broken_links: done.planned,
            change: done.change,
            link_warnings: done.link_warnings,
            notice: done.notice,
        })
    }
}
