//! Old versions, changes and deleted pages.

use std::ops::ControlFlow;

use wikismith_wiki::{
    ChangeId, ChangeRecord, Comment, Error, ErrorKind, History, Page, PageId, PageOrFile, PageRef,
    PageState, Reader, Result, Revision, RevisionId, Space, digest,
};

use crate::bin::{BinEntry, BinId};
use crate::client::no_revision;
use crate::page::page_ref;
use crate::store::XWikiStore;
use crate::unlisted::{self, Unlisted};

const DEPTH: usize = 1_000;

impl History for XWikiStore {
    fn changes(&self, visit: &mut dyn FnMut(ChangeRecord) -> ControlFlow<()>) -> Result<()> {
        self.client.changes(visit)
    }

    fn change(&self, id: &ChangeId) -> Result<Option<ChangeRecord>> {
        match Unlisted::parse(id, &self.client.config.wiki) {
            Some(change) if change.is_of_another_page(&self.client)? => Ok(None),
            Some(change) => change.record(&self.client.config.user).map(Some),
            None => self.client.change(id),
        }
    }

    fn recorded_page(&self, PageState { id, revision, .. }: &PageState) -> Result<Page> {
        let (own, wiki) = (self.reference(id.as_str())?, &self.client.config.wiki);
        if let Some(entry) = BinId::parse(revision) {
            return self.client.read_from_bin(&own, entry);
        }
        let (revision, holder) =
            unlisted::held_by(revision, wiki).unwrap_or((revision.clone(), own.clone()));
        let version = self.client.resolve(&holder, &revision)?;
        self.client.page_of(&own, self.client.revision(&holder, version)?)
    }

    /// Of a file, only the newest version is read.
    fn recorded_bytes(&self, name: &PageOrFile, revision: &RevisionId) -> Result<Vec<u8>> {
        match name {
            PageOrFile::Page(id) => {
                let state = PageState { id: id.clone(), revision: revision.clone(), file: None };
                Ok(self.recorded_page(&state)?.text.into_bytes())
            }
            PageOrFile::File(path) => match self.read_file(path)? {
                Some(bytes) if digest(&bytes) == revision.as_str() => Ok(bytes),
                _ => {
                    let message = format!("{path} has since been replaced");
                    Err(Error::new(ErrorKind::NotFound, message, "See its page in XWiki."))
                }
            },
        }
    }

    fn read_revision(&self, id: &PageId, revision: &RevisionId) -> Result<Page> {
        let reference = self.reference(id.as_str())?;
        if let Some(entry) = BinId::parse(revision) {
            return self.client.read_from_bin(&reference, entry);
        }
        let unknown = || no_revision(&reference, revision);
        let version = revision.as_str().parse().map_err(|_| unknown())?;
        match self.client.revision(&reference, version) {
            Ok(document) => self.client.page_of(&reference, document),
            // XWiki answers 500 for a version that it does not have.
            Err(error) if error.kind == ErrorKind::Unavailable => {
                let history = self.client.history(&reference, 0, DEPTH)?;
                let may_exist =
                    history.len() == DEPTH || history.iter().any(|entry| entry.version == version);
                Err(if may_exist { error } else { unknown() })
            }
            Err(error) => Err(error),
        }
    }

    /// A deleted page has one for each time that it went to the bin.
    fn revisions(&self, id: &PageId, skip: usize, limit: usize) -> Result<Vec<Revision>> {
        let page = self.reference(id.as_str())?;
        let entries = self.client.history(&page, skip, limit.min(DEPTH))?;
        if entries.is_empty() && self.client.page(&page)?.is_none() {
            let deleted =
                self.client.all_in_bin(page.space())?.into_iter().filter(|one| one.page == page);
            return Ok(deleted.skip(skip).take(limit).map(as_deleted).collect());
        }
        let revisions = entries.iter().map(|entry| {
            let Comment { author, message, .. } = self.client.comment_of(entry);
            Revision {
                revision: entry.version.id(),
                author,
                date: jiff::Timestamp::from_millisecond(entry.modified).unwrap_or_default(),
                message,
                bytes: None,
                sections_changed: None,
                moved_from: None,
                is_deletion: false,
            }
        });
        Ok(revisions.collect())
    }

    /// A page whose name has been taken again is among them, since that costs a request to learn.
    fn list_deleted(&self, space: &Space) -> Result<Vec<PageRef>> {
        let space = self.space(space.as_str())?;
        let mut pages: Vec<PageRef> = Vec::new();
        for entry in self.client.all_in_bin(&space)? {
            let page = page_ref(&entry.page, &entry.title)?;
            let is_new = pages.iter().all(|known| known.id != page.id);
            pages.extend((is_new && space.holds(&entry.page)).then_some(page));
        }
        Ok(pages)
    }
}

/// The bin shows a date as the wiki formats them, and without a time zone.
fn as_deleted(entry: BinEntry) -> Revision {
    let date = jiff::civil::DateTime::strptime("%Y/%m/%d %H:%M", &entry.date);
    let date = date.and_then(|date| jiff::tz::TimeZone::UTC.to_timestamp(date));
    Revision {
        revision: entry.id.revision(),
        author: entry.deleter,
        date: date.unwrap_or_default(),
        message: format!("In the recycle bin since {}, by the wiki's clock", entry.date),
        bytes: None,
        sections_changed: None,
        moved_from: None,
        is_deletion: false,
    }
}
