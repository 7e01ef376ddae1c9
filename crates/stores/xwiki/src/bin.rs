//! The recycle bin. REST has no route for it, so this goes by the web interface.

use std::collections::BTreeSet;
use std::ops::ControlFlow;

use serde::Deserialize;
use wikismith_markup::Syntax;
use wikismith_wiki::{
    Error, ErrorKind, InBin, Outcome, Page, PageFacts, Result, RevisionId, Saved, SavedPage,
    Version, Written, decode, digest, limits, paths,
};

use crate::client::{Client, no_revision};
use crate::connection::WebRequest;
use crate::model::{DEFAULT_SYNTAX, Document};
use crate::names::{Reference, SpacePath};
use crate::page::page_ref;
use crate::unlisted::Unlisted;

/// XWiki's own name for a revision in the bin starts so.
const DELETED: &str = "deleted:";
/// The bin cannot be asked for one name, so only this many of its newest entries are looked through.
const MOST_ENTRIES: usize = 2_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct BinId(u64);

impl BinId {
    pub fn parse(revision: &RevisionId) -> Option<Self> {
        revision.as_str().strip_prefix(DELETED)?.parse().ok().map(Self)
    }

    pub fn revision(self) -> RevisionId {
        RevisionId::new(format!("{DELETED}{}", self.0))
    }
}

/// One language of a deleted page, which the account may restore.
pub(crate) struct BinEntry {
    pub id: BinId,
    pub page: Reference,
    pub title: String,
    pub deleter: String,
    /// As the wiki shows dates.
    pub date: String,
}

/// It is empty if the account may not restore the page.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Row {
    doc_name: String,
    doc_date: String,
    doc_deleter: String,
    doc_locale: Option<String>,
    doc_restore_url: String,
}

impl Row {
    /// Only its address says which page it is, and which entry.
    fn into_entry(self) -> Option<BinEntry> {
        let (path, query) = self.doc_restore_url.split_once("/undelete/")?.1.split_once('?')?;
        let id = query.split('&').find_map(|pair| pair.strip_prefix("id="))?.parse().ok()?;
        // A servlet container may put its session after a semicolon.
        let names = path.split(';').next()?.split('/').map(paths::decode);
        let page =
            SpacePath::new(names.collect())?.terminal()?.in_language(self.doc_locale.as_deref());
        let Self { doc_name: title, doc_deleter: deleter, doc_date: date, .. } = self;
        Some(BinEntry { id: BinId(id), page, title, deleter, date })
    }
}

impl Client {
    /// Newest first. The list is asked for `near` a page, since the account may view that.
    fn visit_bin(
        &self,
        near: &SpacePath,
        mut visit: impl FnMut(BinEntry) -> ControlFlow<()>,
    ) -> Result<()> {
        let query = [("xpage", "getdeleteddocuments"), ("sort", "ddoc.id"), ("dir", "desc")];
        let visit = |row: Row| row.into_entry().map_or(ControlFlow::Continue(()), &mut visit);
        self.visit_table(near, &query, "read the recycle bin", MOST_ENTRIES, visit).map(drop)
    }

    pub fn all_in_bin(&self, near: &SpacePath) -> Result<Vec<BinEntry>> {
        let mut all = Vec::new();
        self.visit_bin(near, |entry| {
            all.push(entry);
            ControlFlow::Continue(())
        })?;
        Ok(all)
    }

    pub fn first_in_bin(
        &self,
        near: &Reference,
        is_wanted: impl Fn(&BinEntry) -> bool,
    ) -> Result<Option<BinEntry>> {
        let mut found = None;
        self.visit_bin(near.space(), |entry| {
            found = Some(entry).filter(&is_wanted);
            if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        Ok(found)
    }

    /// XWiki would serve any entry under any page's address, so this checks that the two fit.
    fn entry_of(&self, page: &Reference, id: BinId) -> Result<Option<BinEntry>> {
        self.first_in_bin(page, |entry| entry.id == id && entry.page == *page)
    }

    /// The bin does not tell the page's syntax, so it is read as XWiki's own.
    pub fn read_from_bin(&self, page: &Reference, id: BinId) -> Result<Page> {
        let revision = id.revision();
        let entry = self.entry_of(page, id)?.ok_or_else(|| no_revision(page, &revision))?;
        // For a translation, XWiki would answer with the text of the page's default language.
        let text =
            page.language().is_none().then(|| self.text_in_bin(page, &revision)).transpose()?;
        let version = Version::new(revision.as_str());
        let in_bin = Some(InBin { revision, text_digest: text.as_ref().map(digest) });
        let (facts, text) =
            (PageFacts { in_bin, ..PageFacts::default() }, text.unwrap_or_default());
        let (syntax, syntax_name) = (Syntax::XWiki, DEFAULT_SYNTAX.to_owned());
        Ok(Page {
            syntax,
            syntax_name,
            version,
            facts,
            ..Page::unsaved(page_ref(&entry.page, &entry.title)?, text)
        })
    }

    fn text_in_bin(&self, page: &Reference, revision: &RevisionId) -> Result<String> {
        let (path, action) =
            (&format!("/get{}", page.web_path()), &format!("read the deleted page {page}"));
        let query = &[("rev", revision.as_str()), ("xpage", "plain"), ("raw", "2")];
        let answer = self.connection.send_to_web(&WebRequest { path, query, form: &[], action })?;
        let is_text =
            answer.header("content-type").is_some_and(|media| media.starts_with("text/plain"));
        if !answer.status.is_success() || !is_text {
            return Err(self.connection.web_refusal(action, &answer));
        }
        limits::check_page(&page.to_string(), answer.body.len() as u64)?;
        let mut text = decode(&page.to_string(), answer.body)?;
        // The template adds a line end of its own.
        text.truncate(text.strip_suffix('\n').map_or(text.len(), str::len));
        Ok(text)
    }

    /// Says which translations of a page that is back are still in the bin.
    pub fn translations_in_bin(&self, page: &Reference, back: &Document) -> Result<Option<String>> {
        let is_missing = |language: &str| back.languages().all(|known| known != language);
        let all = self.all_in_bin(page.space())?.into_iter().map(|entry| entry.page);
        let own = all
            .filter(|one| one.in_language(None) == *page && one.language().is_some_and(is_missing));
        let names = Vec::from_iter(own.map(|one| one.to_string()).collect::<BTreeSet<_>>());
        Ok((!names.is_empty())
            .then(|| format!("Its translations are still deleted: {}.", names.join(", "))))
    }

    /// Deletes a page that was read just now.
    pub fn delete_to_bin(&self, page: &Reference) -> Result<Outcome> {
        let is_deleted = match self.delete(page) {
            Err(cause)
                if cause.written == Written::Perhaps && matches!(self.page(page), Ok(None)) =>
            {
                true
            }
            answered => answered?,
        };
        if !is_deleted {
            return Ok(Outcome::Stale);
        }
        let (revision, why_not) = match self.first_in_bin(page, |entry| entry.page == *page) {
            Ok(Some(entry)) => (Some(entry.id.revision()), None),
            Ok(None) => (None, Some("The recycle bin does not show it to this account".to_owned())),
            Err(error) => (None, Some(error.message)),
        };
        let notice = why_not
            .map(|why| format!("Only an administrator may be able to bring {page} back. {why}."));
        let change = revision
            .clone()
            .map(|revision| Unlisted::now(Some((revision, page.clone())), None, 0).id());
        let pages = vec![SavedPage { previous_revision: revision, ..SavedPage::default() }];
        Ok(Outcome::Saved(Saved { pages, change, notice }))
    }

    /// Brings a page back with its history, objects and attachments. `None` if its name is taken.
    pub fn undelete(&self, page: &Reference, id: BinId) -> Result<Option<Document>> {
        let (path, action) = (&format!("/undelete{}", page.web_path()), &format!("restore {page}"));
        let form = &[("id", &*id.0.to_string()), ("confirm", "true")];
        let failure =
            match self.connection.send_to_web(&WebRequest { path, query: &[], form, action }) {
                Ok(answer) => self.connection.web_refusal(action, &answer),
                Err(failure) => failure,
            };
        // XWiki answers alike whether or not it has restored the page.
        let look = || Ok::<_, Error>((self.page(page)?, self.entry_of(page, id)?));
        match look().map_err(Error::perhaps_written)? {
            (Some(document), None) => Ok(Some(document)),
            (Some(_), Some(_)) => Ok(None),
            (None, Some(_)) => Err(failure),
            (None, None) => {
                let message = format!("{page} is no longer in the recycle bin");
                Err(Error::new(ErrorKind::NotFound, message, "Create the page anew."))
            }
        }
    }
}
