//! The REST resources that we use.

use std::collections::HashSet;

use serde::de::DeserializeOwned;
use wikismith_remote::{Method, StatusCode};
use wikismith_wiki::{Error, ErrorKind, Hint, Result, limits};

use crate::config::Config;
use crate::connection::{Connection, Request, parse};
use crate::model::{Batch, Document, Fields, HistoryEntry, Number, SaveBody, Summary};
use crate::names::{Reference, SpacePath, local_part};

/// Under the 1,000 that recent servers allow.
const LIST_BATCH: usize = 500;

pub(crate) struct Client {
    config: Config,
    connection: Connection,
}

/// What became of a PUT that was answered.
pub(crate) enum Put {
    Created(Document),
    Updated(Document),
    /// It overlapped with another save inside the server, and was not made.
    Overlapped,
}

impl Client {
    pub fn new(config: Config) -> Result<Self> {
        Ok(Self { connection: Connection::new(&config)?, config })
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &[(&str, &str)],
        action: &str,
    ) -> Result<Option<T>> {
        let request = Request { method: Method::GET, path, query, body: None, action };
        let answer = self.connection.send(&request)?;
        (answer.status != StatusCode::NOT_FOUND).then(|| parse(&answer, action)).transpose()
    }

    pub fn page(&self, page: &Reference) -> Result<Option<Document>> {
        let found = self.get(&page.path(), &[], &format!("read {page}"))?;
        found.map(|document| self.checked(page, document)).transpose()
    }

    pub fn revision(&self, page: &Reference, version: Number) -> Result<Document> {
        let path = format!("{}/history/{version}", page.path());
        let found = self.get(&path, &[], &format!("read version {version} of {page}"))?;
        self.checked(page, found.ok_or_else(|| no_revision(page, &version))?)
    }

    /// Odd names can be routed to another page, and some databases ignore letter case.
    fn checked(&self, page: &Reference, document: Document) -> Result<Document> {
        if self.reference(&document.id).as_ref() != Some(page) {
            let message = format!("XWiki answered for {page} with a page of another name");
            let hint = Hint::Naming("Take the exact id from {list_pages} or {search_pages}.");
            return Err(Error::new(ErrorKind::NotFound, message, hint));
        }
        limits::check_page(&document.id, document.content.len() as u64)?;
        Ok(document)
    }

    /// `None` for a page of another wiki.
    fn reference(&self, id: &str) -> Option<Reference> {
        let wiki = &self.config().wiki;
        local_part(id, wiki).and_then(|_| Reference::parse(id, wiki).ok())
    }

    /// Newest first.
    pub fn history(&self, page: &Reference, skip: usize, most: usize) -> Result<Vec<HistoryEntry>> {
        let query = [("start", &*skip.to_string()), ("number", &most.to_string())];
        let action = format!("read the history of {page}");
        let batch = self.get(&format!("{}/history", page.path()), &query, &action)?;
        let mut entries = batch.map_or(Vec::new(), |batch: Batch<HistoryEntry>| batch.items);
        // The server's order is by date, in whole seconds.
        entries.sort_by_key(|entry| std::cmp::Reverse(entry.version));
        Ok(entries)
    }

    /// Saves as a minor version, whose number shows any save that came between.
    pub fn put(&self, page: &Reference, fields: Fields<'_>, comment: &str) -> Result<Put> {
        let (path, action) = (&page.path(), &format!("save {page}"));
        let (query, body) = (&[("minorRevision", "true")], Some(&SaveBody { fields, comment }));
        let request = Request { method: Method::PUT, path, query, body, action };
        let answer = self.connection.send(&request)?;
        let saved = || {
            let saved = parse(&answer, action).and_then(|saved| self.checked(page, saved));
            saved.map_err(Error::perhaps_written)
        };
        match answer.status {
            StatusCode::CONFLICT => Ok(Put::Overlapped),
            StatusCode::NOT_FOUND => Err(self.connection.refusal(action, answer.status)),
            StatusCode::CREATED => saved().map(Put::Created),
            _ => saved().map(Put::Updated),
        }
    }

    /// Whether this request deleted the page.
    pub fn delete(&self, page: &Reference) -> Result<bool> {
        let (path, action) = (&page.path(), &format!("delete {page}"));
        let request = Request { method: Method::DELETE, path, query: &[], body: None, action };
        Ok(self.connection.send(&request)?.status.is_success())
    }

    /// Every page in `space` and below it.
    pub fn list(&self, space: &SpacePath) -> Result<Vec<(Reference, Summary)>> {
        // The server's filter is an SQL pattern, in which a backslash would escape.
        let name = space.to_string();
        let filter = name.split('\\').next().filter(|part| !part.is_empty());
        let query = Vec::from_iter(filter.map(|part| ("space", part)));
        self.collect("/pages", &query, "list pages", space, usize::MAX)
    }

    /// The best `most` pages for a Solr expression.
    pub fn search(
        &self,
        expression: &str,
        space: &SpacePath,
        most: usize,
    ) -> Result<Vec<(Reference, Summary)>> {
        let mut text = format!("type:DOCUMENT AND {expression}");
        if !space.is_top() {
            text = format!("{text} AND space_prefix:{}", quoted(&space.to_string()));
        }
        self.collect("/query", &[("type", "solr"), ("q", &text)], "search", space, most)
    }

    /// Rights are applied after paging, so neither a short batch nor one empty batch is the end.
    /// Batches may repeat pages, and hold some of other spaces and wikis.
    fn collect(
        &self,
        path: &str,
        query: &[(&str, &str)],
        action: &str,
        space: &SpacePath,
        most: usize,
    ) -> Result<Vec<(Reference, Summary)>> {
        let size = most.saturating_mul(2).clamp(100, LIST_BATCH);
        let (mut pages, mut seen) = (Vec::new(), HashSet::new());
        let (mut start, mut idle_batches) = (0, 0);
        while pages.len() < most && idle_batches < 2 {
            let range = [("start", &*start.to_string()), ("number", &size.to_string())];
            let batch: Option<Batch<Summary>> =
                self.get(path, &[query, &range].concat(), action)?;
            let batch =
                batch.ok_or_else(|| self.connection.refusal(action, StatusCode::NOT_FOUND))?;
            idle_batches += 1;
            for summary in batch.items.into_iter().filter(|item| seen.insert(item.id.clone())) {
                idle_batches = 0;
                let page = self.reference(&summary.id).filter(|page| space.holds(page));
                pages.extend(page.map(|page| (page, summary)));
            }
            start += size;
        }
        pages.truncate(most);
        Ok(pages)
    }
}

/// `text` as one Solr phrase, in which nothing is an operator.
pub(crate) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

pub(crate) fn no_revision(page: &Reference, revision: &dyn std::fmt::Display) -> Error {
    let message = format!("{page} has no revision {revision}");
    Error::new(ErrorKind::NotFound, message, Hint::Naming("Call {page_history} for its revisions."))
}
