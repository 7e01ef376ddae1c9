//! Questions about the past, answered from the pages' history files.

use std::io;

use jiff::Timestamp;
use wikismith_wiki::{
    Error, ErrorKind, Page, PageId, PageRef, Result, Revision, RevisionId, Space,
};

use crate::history::{Header, HistoryFile, path_of};
use crate::paths;
use crate::state::State;
use crate::tree::Tree;

pub(crate) struct Past<'a> {
    pub tree: &'a Tree,
    pub state: &'a State,
}

/// The record of a text that we did not write ourselves.
pub(crate) fn outside_edit(tree: &Tree, page: &Page) -> Header {
    let date = tree.file_state(&page.id).map_or_else(Timestamp::now, |file| file.modified);
    let header = Header::new(&page.to_ref(), &page.text, "unknown", "Written outside Wikismith");
    Header { date, ..header }
}

impl Past<'_> {
    /// What `read` makes of a page's history file. The default stands for a page that has none.
    fn with_history<T: Default>(
        &self,
        id: &PageId,
        read: impl FnOnce(HistoryFile) -> io::Result<T>,
    ) -> Result<T> {
        self.state.check()?;
        let history = HistoryFile::read(path_of(&self.state.history(), id));
        let found = history.and_then(|history| history.map_or_else(|| Ok(T::default()), read));
        found.map_err(|cause| Error::io(format_args!("read the history of {id}"), &cause))
    }

    pub fn revisions(&self, id: &PageId, skip: usize, limit: usize) -> Result<Vec<Revision>> {
        // One more than is asked for, since a move shows in the record before it.
        let wanted = skip.saturating_add(limit).saturating_add(1);
        let mut headers: Vec<Header> = self.with_history(id, |history| {
            history.newest_first().take(wanted).map(|record| Ok(record?.header)).collect()
        })?;
        let is_kept = |page: &Page| {
            headers
                .first()
                .is_some_and(|last| !last.deleted && last.version == page.version.as_str())
        };
        // A file that cannot be read now still has a past.
        if let Some(page) = self.tree.read(id).ok().flatten().filter(|page| !is_kept(page)) {
            let number = headers.first().map_or(1, |last| last.number + 1);
            headers.insert(0, Header { number, ..outside_edit(self.tree, &page) });
        }
        let revisions = headers.iter().enumerate().skip(skip).take(limit);
        Ok(revisions.map(|(at, header)| header.to_revision(headers.get(at + 1))).collect())
    }

    pub fn read(&self, id: &PageId, revision: &RevisionId) -> Result<Page> {
        // The digest alone names the text, so a page's `version` serves as a revision too.
        let version = revision.as_str().rsplit('-').next().unwrap_or_default();
        let kept = self.with_history(id, |history| {
            for record in history.newest_first() {
                let record = record?;
                if record.header.version == version
                    && let Some(text) = history.text(&record)?
                {
                    return Ok(Some((record.header.page, text)));
                }
            }
            Ok(None)
        })?;
        if let Some((id_then, text)) = kept {
            return Ok(Page { id: PageId::new(id_then)?, ..self.tree.page(id, text) });
        }
        self.tree.read(id)?.filter(|page| page.version.as_str() == version).ok_or_else(|| {
            let message = format!("{id} has no kept revision {:?}", revision.as_str());
            let hint =
                "Take a `revision` from the page's history, or a write's `previous_revision`.";
            Error::new(ErrorKind::NotFound, message, hint)
        })
    }

    pub fn deleted_title(&self, id: &PageId) -> Result<Option<String>> {
        let last = self.with_history(id, |history| history.last())?;
        Ok(last.filter(|last| last.header.deleted).map(|last| last.header.title))
    }

    /// The pages that have a history and no file.
    pub fn deleted(&self, space: &Space) -> Result<Vec<PageRef>> {
        if !self.state.check()? {
            return Ok(Vec::new());
        }
        let folder = self.state.history();
        let list = || {
            let mut pages = Vec::new();
            for file in std::fs::read_dir(&folder)? {
                let path = file?.path();
                let Some(history) = HistoryFile::read(path.clone())? else { continue };
                let Some(last) = history.last()? else { continue };
                let Ok(id) = PageId::new(last.header.page) else { continue };
                let is_its_own =
                    path == path_of(&folder, &id) && paths::inside(id.as_str()).is_ok();
                if is_its_own && space.contains(&id) && self.tree.file_state(&id).is_none() {
                    pages.push(PageRef { id, title: last.header.title });
                }
            }
            Ok(pages)
        };
        list().map_err(|cause| Error::io("list the deleted pages", &cause))
    }
}
