//! Finding a page and reading it.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Serialize;
use wikismith_git::{File, GitStore, Tree};
use wikismith_markup::lines::one_line;
use wikismith_wiki::{
    Author, Caller, Cancel, Error, ErrorKind, PageId, Permissions, Readable, Result, decode, limits,
};

use crate::client::Client;
use crate::model::WikiPage;
use crate::names;

const MOST_READS: usize = 30;

/// One wiki as one caller may use it. Cheap to make.
pub struct RestWiki {
    pub(super) client: Client,
    pub(super) store: Arc<GitStore>,
    pub(super) permissions: Permissions,
    /// The caller's reply budget. It cannot have read a larger text in one piece.
    pub(super) reply_bytes: usize,
    pub(super) author: Author,
    pub(super) cancel: Cancel,
}

/// How a caller names a page.
#[derive(Debug, Clone, Copy)]
pub enum PageName<'a> {
    /// A `sub_url` or a title. An exact `sub_url` wins.
    Plain(&'a str),
    /// The last segment of a URI: a `sub_url` as it stands, or else a plain name once decoded.
    Segment(&'a str),
}

#[derive(Debug, Clone, Serialize)]
pub struct PageContent {
    pub title: String,
    pub page_name: PageId,
    pub commit_sha: String,
    #[serde(skip)]
    pub text: String,
}

/// An existing page that the caller may read, and the way to it.
pub(super) struct Located {
    pub permit: Readable,
    pub source: Source,
}

pub(super) enum Source {
    Rest(WikiPage),
    Mirror(Arc<Tree>, File),
}

impl RestWiki {
    pub(crate) fn new(client: Client, store: Arc<GitStore>, caller: Caller) -> Self {
        let Caller { access, author, reply_bytes, cancel, .. } = caller;
        let permissions = Permissions::new(client.repo.wiki().clone(), access);
        Self { client, store, permissions, reply_bytes, author, cancel }
    }

    pub fn get(&self, name: PageName<'_>) -> Result<PageContent> {
        self.content(&self.locate(name)?)
    }

    /// Pages out of scope are as if they were not there, and no request names them.
    pub(super) fn locate(&self, name: PageName<'_>) -> Result<Located> {
        let (exact, plain) = match name {
            PageName::Plain(name) => (None, name.to_owned()),
            PageName::Segment(text) => {
                (names::is_sub_url(text).then(|| text.to_owned()), names::unescape(text))
            }
        };
        if plain.trim().is_empty() {
            let hint = "Give a `page_name` from list_wiki_pages, or a title.";
            return Err(Error::invalid("The page's name is empty", hint));
        }
        limits::check_chars("page's name", &plain, limits::QUERY_CHARS)?;
        let mut readings: Vec<String> = exact.into_iter().chain(names::readings(&plain)).collect();
        readings.dedup();
        let permits = self.permitted(readings)?;
        for permit in &permits {
            if let Some(located) = self.by_rest(permit)? {
                return Ok(located);
            }
        }
        self.client.repository()?;
        let in_mirror = self.tree_if_possible().and_then(|tree| {
            let mut by_name = tree.find(&plain);
            by_name.sort_unstable();
            let by_name = by_name.iter().filter_map(|id| self.permissions.to_read(id).ok());
            permits.into_iter().chain(by_name).find_map(|permit| in_tree(&tree, permit))
        });
        in_mirror.ok_or_else(|| self.not_found(&plain))
    }

    /// The server reads a page's text first and its last commit after, so an old text can come with
    /// a newer commit. An answer counts only if the one before it had the same commit.
    fn by_rest(&self, permit: &Readable) -> Result<Option<Located>> {
        let mut earlier = None;
        for _ in 0..MOST_READS {
            let Some(page) = self.client.page(permit)? else { return Ok(None) };
            if earlier
                .replace(page.last_commit.sha.clone())
                .is_some_and(|sha| sha == page.last_commit.sha)
            {
                let permit = self.permissions.to_read(&page.sub_url)?;
                return Ok(Some(Located { permit, source: Source::Rest(page) }));
            }
        }
        let message = format!("{} kept changing while it was read", permit.id());
        Err(Error::new(ErrorKind::Locked, message, "Retry the same call in a moment."))
    }

    /// Permits for those of `sub_urls` that the caller may read, or the refusal if there are none.
    fn permitted(&self, sub_urls: Vec<String>) -> Result<Vec<Readable>> {
        let (mut permits, mut refusal) = (Vec::new(), None);
        for sub_url in sub_urls {
            match self.permissions.to_read(&PageId::new(sub_url)?) {
                Ok(permit) => permits.push(permit),
                Err(error) => refusal = Some(error),
            }
        }
        refusal.filter(|_| permits.is_empty()).map_or(Ok(permits), Err)
    }

    /// For a second look at what REST has denied. Where git cannot be had, REST's answer stands.
    pub(super) fn tree_if_possible(&self) -> Option<Arc<Tree>> {
        self.store
            .fetch()
            .inspect_err(|cause| tracing::debug!("no second look by git: {cause}"))
            .ok()
    }

    /// The page as git has it now.
    pub(super) fn content_by_git(&self, permit: &Readable) -> Result<PageContent> {
        let page = in_tree(&self.store.fetch()?, permit.clone());
        self.content(&page.ok_or_else(|| self.not_found(permit.id().as_str()))?)
    }

    pub(super) fn content(&self, page: &Located) -> Result<PageContent> {
        let id = page.permit.id();
        let (title, commit_sha, text) = match &page.source {
            Source::Mirror(tree, file) => {
                let commit = self.store.last_commit(tree, file)?.unwrap_or_default();
                (names::title(id.as_str()), commit, self.store.text(id, file)?)
            }
            Source::Rest(found) => match self.text_by_rest(found)? {
                Some(text) => (found.title.clone(), found.last_commit.sha.clone(), text),
                None => {
                    return self.content_by_git(&page.permit).map_err(|why| no_content(id, why));
                }
            },
        };
        Ok(PageContent { title, page_name: id.clone(), commit_sha, text })
    }

    /// `None` both for an empty page and for one above the server's limit, which look the same.
    pub(super) fn text_by_rest(&self, page: &WikiPage) -> Result<Option<String>> {
        let Some(encoded) = page.content_base64.as_ref().filter(|encoded| !encoded.is_empty())
        else {
            return Ok(None);
        };
        let bytes = BASE64_STANDARD.decode(encoded).map_err(|cause| {
            self.client.connection.unexpected_answer(&format!("the content is not base64: {cause}"))
        })?;
        decode(page.sub_url.as_str(), bytes).map(Some)
    }

    pub(super) fn not_found(&self, name: &str) -> Error {
        let (repo, name) = (&self.client.repo, one_line(name, 300));
        let message = format!("Page not found: the wiki of {repo} has no page {name:?}");
        let hint =
            "Take a `page_name` from list_wiki_pages, or make the page with create_wiki_page.";
        Error::new(ErrorKind::NotFound, message, hint)
    }
}

fn in_tree(tree: &Arc<Tree>, permit: Readable) -> Option<Located> {
    let file = tree.get(permit.id())?.clone();
    Some(Located { permit, source: Source::Mirror(Arc::clone(tree), file) })
}

fn no_content(id: &PageId, cause: Error) -> Error {
    let message = format!(
        "REST gave no content for {id}, so git must tell whether it is empty or too large. {cause}"
    );
    Error { message, ..cause }
}
