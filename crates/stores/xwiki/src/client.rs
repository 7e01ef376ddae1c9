//! The REST resources that we use.

use std::collections::HashMap;

use serde::de::DeserializeOwned;
use wikismith_remote::{Method, StatusCode};
use wikismith_wiki::{Error, ErrorKind, Hint, Result, limits};

use crate::config::Config;
use crate::connection::{Body, Connection, Request, parse};
use crate::model::{Batch, Document, Fields, HistoryEntry, Number, SaveBody, Summary};
use crate::names::{Reference, SpacePath, local_part};

/// Under the 1,000 that recent servers allow.
const LIST_BATCH: usize = 500;

/// A query travels in the URL, and Tomcat allows 8 KB for that and the headers together.
pub(crate) const MOST_QUERY_BYTES: usize = 1_800;

pub(crate) struct Client {
    pub config: Config,
    pub connection: Connection,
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

    pub fn get<T: DeserializeOwned>(
        &self,
        path: &str,
        query: &[(&str, &str)],
        action: &str,
    ) -> Result<Option<T>> {
        let request = Request { method: Method::GET, path, query, body: Body::None, action };
        let answer = self.connection.send(&request)?;
        (answer.status != StatusCode::NOT_FOUND).then(|| parse(&answer, action)).transpose()
    }

    pub fn page(&self, page: &Reference) -> Result<Option<Document>> {
        let found = self.get(&page.path(), &[("objects", "true")], &format!("read {page}"))?;
        let found = found.map(|document| self.checked(page, document)).transpose()?;
        let Some(language) = page.language() else { return Ok(found) };
        // Asked for its default language, XWiki may answer with the page itself.
        let Some(translation) = found.filter(|found| found.language == language) else {
            return Ok(None);
        };
        Ok(Some(translation.with_objects_of(self.page(&page.in_language(None))?)))
    }

    pub fn revision(&self, page: &Reference, version: Number) -> Result<Document> {
        let path = format!("{}/history/{version}", page.path());
        let found = self.get(&path, &[], &format!("read version {version} of {page}"))?;
        self.checked(page, found.ok_or_else(|| no_revision(page, &version))?)
    }

    /// Odd names can be routed to another page, and some databases ignore letter case.
    fn checked(&self, page: &Reference, document: Document) -> Result<Document> {
        if self.reference(&document.id) != Some(page.in_language(None)) {
            let message = format!("XWiki answered for {page} with a page of another name");
            let hint = Hint::Naming("Take the exact id from {list_pages} or {search_pages}.");
            return Err(Error::new(ErrorKind::NotFound, message, hint));
        }
        limits::check_page(&document.id, document.content.len() as u64)?;
        Ok(document)
    }

    /// `None` for a page of another wiki.
    pub fn reference(&self, id: &str) -> Option<Reference> {
        let wiki = &self.config.wiki;
        local_part(id, wiki).and_then(|_| Reference::of_server(id, wiki).ok())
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

    pub fn put(
        &self,
        page: &Reference,
        fields: Fields<'_>,
        comment: &str,
        is_minor: bool,
    ) -> Result<Put> {
        let (path, action) = (&page.path(), &format!("save {page}"));
        let query = &[("minorRevision", if is_minor { "true" } else { "false" })];
        let body = Body::Page(&SaveBody { fields, comment });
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
        let request =
            Request { method: Method::DELETE, path, query: &[], body: Body::None, action };
        Ok(self.connection.send(&request)?.status.is_success())
    }

    /// Every page in `space` and below it that the search index knows, or those for a Solr
    /// expression. XWiki's own list of pages is no use: it has no order to page by, takes in hidden
    /// pages, and misreads nested spaces.
    pub fn list(&self, space: &SpacePath, only: Option<&str>) -> Result<Vec<(Reference, Summary)>> {
        let filter =
            [&*self.filter(space)].into_iter().chain(only).collect::<Vec<_>>().join(" AND ");
        let query = [("q", &*filter), ("orderField", "id")];
        self.collect(&query, "list pages", space, usize::MAX)
    }

    /// The best `most` pages for a Solr expression.
    pub fn search(
        &self,
        expression: &str,
        space: &SpacePath,
        most: usize,
    ) -> Result<Vec<(Reference, Summary)>> {
        let text = format!("{} AND {expression}", self.filter(space));
        self.collect(&[("q", &text)], "search", space, most)
    }

    /// Whether any page in `space` fits a Solr expression, as far as its first hits show.
    pub fn finds_any(&self, expression: &str, space: &SpacePath) -> Result<bool> {
        let text = format!("{} AND {expression}", self.filter(space));
        let query = [("type", "solr"), ("q", &text), ("number", "20")];
        let batch: Option<Batch<Summary>> = self.get("/query", &query, "search")?;
        Ok(batch.is_some_and(|batch| !batch.items.is_empty()))
    }

    /// Solr holds all of a server's wikis, and shows hidden pages to an account that may program.
    fn filter(&self, space: &SpacePath) -> String {
        let pages =
            format!("type:DOCUMENT AND hidden:false AND wiki:{}", quoted(&self.config.wiki));
        if space.is_top() {
            return pages;
        }
        format!("{pages} AND space_prefix:{}", quoted(&space.to_string()))
    }

    /// Rights are applied after paging, so neither a short batch nor one empty batch is the end.
    /// Each translation of a page is a hit of its own.
    fn collect(
        &self,
        query: &[(&str, &str)],
        action: &str,
        space: &SpacePath,
        most: usize,
    ) -> Result<Vec<(Reference, Summary)>> {
        let size = most.saturating_mul(2).clamp(100, LIST_BATCH);
        let mut pages: Vec<(Reference, Summary)> = Vec::new();
        // For each id that has come, its place in `pages`, if it belongs there.
        let mut places: HashMap<String, Option<usize>> = HashMap::new();
        let (mut start, mut idle_batches) = (0, 0);
        // Pages that we may not view lie together in a list, and are spread out among hits.
        let most_idle_batches = if most == usize::MAX { 5 } else { 2 };
        while pages.len() < most && idle_batches < most_idle_batches {
            let range = [("start", &*start.to_string()), ("number", &size.to_string())];
            let query = [&[("type", "solr")], query, &range].concat();
            let batch: Option<Batch<Summary>> = self.get("/query", &query, action)?;
            let batch =
                batch.ok_or_else(|| self.connection.refusal(action, StatusCode::NOT_FOUND))?;
            idle_batches += 1;
            for hit in batch.items {
                match places.get(&hit.id) {
                    Some(Some(place)) if hit.language.is_empty() => {
                        let first = &mut pages[*place].1;
                        (first.title, first.language) = (hit.title, hit.language);
                    }
                    Some(_) => {}
                    None => {
                        idle_batches = 0;
                        let page = self.reference(&hit.id).filter(|page| space.holds(page));
                        places.insert(hit.id.clone(), page.is_some().then_some(pages.len()));
                        pages.extend(page.map(|page| (page, hit)));
                    }
                }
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
