//! Revisions, of pages that exist and of deleted ones.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use wikismith_wiki::{
    ChangeId, ChangeRecord, Comment, Error, ErrorKind, Hint, History, Page, PageId, PageOrFile,
    PageRef, PageState, Result, Revision, RevisionId, Space,
};

use crate::client::{Client, WITH_TEXT};
use crate::model::{Pages, Reply, RevisionInfo, page_ref};
use crate::store::MediaWikiStore;

const FIELDS: &str = "ids|user|timestamp|comment|size";
/// The most revisions that one request may ask for.
const BATCH: usize = 500;

impl Client {
    /// The newest `wanted` revisions, newest first.
    pub fn revisions(&self, title: &str, wanted: usize) -> Result<Vec<RevisionInfo>> {
        let batch = wanted.clamp(1, BATCH).to_string();
        let parameters =
            [("prop", "revisions"), ("titles", title), ("rvprop", FIELDS), ("rvlimit", &batch)];
        let of = |reply: Pages| reply.pages.into_iter().flat_map(|page| page.revisions).collect();
        Ok(self.collect(&parameters, &format!("read the history of {title}"), wanted, of)?)
    }

    /// Empty for an account that may not see them.
    pub fn deleted_revisions(&self, title: &str, wanted: usize) -> Result<Vec<RevisionInfo>> {
        let batch = wanted.clamp(1, BATCH).to_string();
        let parameters = [
            ("prop", "deletedrevisions"),
            ("titles", title),
            ("drvprop", FIELDS),
            ("drvlimit", &batch),
        ];
        let of =
            |reply: Pages| reply.pages.into_iter().flat_map(|page| page.deletedrevisions).collect();
        match self.collect(&parameters, &format!("read the history of {title}"), wanted, of) {
            Err(failure) if failure.has_code(&["permissiondenied"]) => Ok(Vec::new()),
            revisions => Ok(revisions?),
        }
    }

    /// The page that one of a record's revisions stands for.
    fn recorded_page(&self, id: &PageId, revision: &RevisionId) -> Result<Page> {
        let (title, revision) = self.resolve(id, revision)?;
        self.revision(&title, &revision)
    }

    /// Any page's revision can be asked for, so the title is checked.
    pub fn revision(&self, title: &str, revision: &RevisionId) -> Result<Page> {
        let deleted =
            [("prop", "deletedrevisions"), ("drvprop", "ids|content"), ("drvslots", "main")];
        let is_number = revision.as_str().parse::<u32>().is_ok();
        for wanted in [WITH_TEXT, deleted].into_iter().filter(|_| is_number) {
            let parameters = [&wanted[..], &[("revids", revision.as_str())]].concat();
            let action = format!("read revision {revision} of {title}");
            let reply: Reply<Pages> = match self.query(&parameters, &action) {
                Err(failure) if failure.has_code(&["permissiondenied"]) => break,
                reply => reply?,
            };
            let pages = reply.query.pages.into_iter().filter(|page| page.title == title);
            let mut found =
                pages.flat_map(|page| page.revisions.into_iter().chain(page.deletedrevisions));
            if let Some(found) = found.next() {
                return self.page_from(title.to_owned(), found);
            }
        }
        let message = format!("{title} has no revision {:?} that we may see", revision.as_str());
        Err(Error::new(ErrorKind::NotFound, message, Hint::Naming("Use one from {page_history}.")))
    }
}

impl History for MediaWikiStore {
    /// A page that was made anew has the revisions of its deleted namesake behind its own.
    fn revisions(&self, id: &PageId, skip: usize, limit: usize) -> Result<Vec<Revision>> {
        let wanted = skip.saturating_add(limit);
        let mut found = self.client.revisions(id.as_str(), wanted)?;
        if found.len() < wanted {
            found.extend(self.client.deleted_revisions(id.as_str(), wanted - found.len())?);
        }
        let site = self.client.site()?;
        let revision = |found: RevisionInfo| {
            let Comment { author, message, .. } = site.comment(&found.user, &found.comment);
            Revision {
                revision: found.revid.id(),
                author,
                date: found.timestamp,
                message,
                bytes: found.size,
                sections_changed: None,
                moved_from: None,
                is_deletion: false,
            }
        };
        Ok(found.into_iter().skip(skip).take(limit).map(revision).collect())
    }

    fn read_revision(&self, id: &PageId, revision: &RevisionId) -> Result<Page> {
        self.client.revision(id.as_str(), revision)
    }

    fn changes(&self, visit: &mut dyn FnMut(ChangeRecord) -> ControlFlow<()>) -> Result<()> {
        self.client.changes(visit)
    }

    fn change(&self, id: &ChangeId) -> Result<Option<ChangeRecord>> {
        self.client.change(id)
    }

    fn recorded_page(&self, state: &PageState) -> Result<Page> {
        self.client.recorded_page(&state.id, &state.revision)
    }

    /// Of a file, only the newest version is read.
    fn recorded_bytes(&self, name: &PageOrFile, revision: &RevisionId) -> Result<Vec<u8>> {
        match name {
            PageOrFile::Page(id) => Ok(self.client.recorded_page(id, revision)?.text.into_bytes()),
            PageOrFile::File(path) => match self.client.file_info(path)? {
                Some(file) if file.timestamp == revision.as_str() => {
                    self.client.download(path, &file)
                }
                _ => {
                    let message = format!("{path} has since been replaced or deleted");
                    let hint = "See its page in the wiki itself.";
                    Err(Error::new(ErrorKind::NotFound, message, hint))
                }
            },
        }
    }

    fn list_deleted(&self, space: &Space) -> Result<Vec<PageRef>> {
        const TITLES_AT_ONCE: usize = 50;
        let ever = BTreeSet::from_iter(self.titles("alldeletedrevisions", "adr", space)?);
        let mut deleted = Vec::new();
        for titles in Vec::from_iter(ever).chunks(TITLES_AT_ONCE) {
            let parameters = [("titles", &*titles.join("|"))];
            let reply: Reply<Pages> = self.client.query(&parameters, "list deleted pages")?;
            deleted.extend(reply.query.pages.into_iter().filter(|page| page.missing));
        }
        deleted.into_iter().map(|page| page_ref(page.title)).collect()
    }
}
