//! The REST resources of one repository. Each call about a page takes a permit in place of its
//! name, so none can be made without a check of access.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::de::DeserializeOwned;
use wikismith_remote::{Answer, Method, StatusCode};
use wikismith_wiki::{Detail, Error, ErrorKind, Hint, PageId, Readable, Result, Writable, Written};

use crate::connection::Connection;
use crate::model::{ListedPage, PageBody, Repository, User, UserSettings, WikiCommits, WikiPage};
use crate::names;
use crate::repo_name::RepoName;

#[derive(Clone)]
pub(crate) struct Client {
    pub connection: Arc<Connection>,
    pub repo: RepoName,
}

/// The pages among a run of the files in the wiki's top folder.
#[derive(Default)]
pub(crate) struct Window {
    pub pages: Vec<ListedPage>,
    /// All entries of that folder, pages or not.
    pub entries: usize,
}

/// The answer to an update that may have been saved.
pub(crate) enum Patched {
    /// The server shows our text, as of this commit.
    Shown(String),
    /// The server has failed, and is no longer at work on it.
    Failed(Error),
    /// No answer came, or one with another text, as when another write has followed ours.
    Unknown(Error),
}

impl Client {
    /// The repository, if it has a wiki of its own. This tells the causes of a 404 apart.
    pub fn repository(&self) -> Result<Repository> {
        let repository: Repository = self.get("")?.ok_or_else(|| self.no_repository())?;
        let problem = match repository {
            Repository { external_wiki: Some(_), .. } => "links to an external wiki",
            Repository { has_wiki: false, .. } => "has its wiki turned off",
            _ => return Ok(repository),
        };
        let message = format!("The repository {} {problem}", self.repo);
        let hint = "Ask its owner to turn on the built-in wiki in the repository's settings.";
        Err(Error::new(ErrorKind::WikiDisabled, message, hint))
    }

    /// The repository, unless a write to it cannot succeed or would not last.
    pub fn writable_repository(&self) -> Result<Repository> {
        if !self.connection.has_token() {
            let hint = "Set FORGEJO_ACCESS_TOKEN to a token with the scope write:repository.";
            return Err(Error::new(ErrorKind::Unauthorized, "Writing needs an access token", hint));
        }
        let (repository, name) = (self.repository()?, &self.repo);
        if repository.archived {
            let message = format!("The repository {name} is archived");
            return Err(Error::new(ErrorKind::Locked, message, "Ask its owner to unarchive it."));
        }
        if repository.mirror {
            let message = format!(
                "The repository {name} is a pull mirror, and its next sync would drop the change"
            );
            let hint = "Edit the wiki that it mirrors.";
            return Err(Error::new(ErrorKind::Forbidden, message, hint));
        }
        Ok(repository)
    }

    /// The token's account. `None` if the token lacks the scope to ask.
    pub fn account(&self) -> Result<Option<(User, UserSettings)>> {
        let user = self.connection.get("/user")?;
        if user.status == StatusCode::FORBIDDEN {
            return Ok(None);
        }
        let user = self.connection.parse(&user)?;
        Ok(Some((user, self.connection.parse(&self.connection.get("/user/settings")?)?)))
    }

    /// The entries from `(number - 1) * size` on. The server takes a size below 2 for 30.
    pub fn window(&self, number: usize, size: usize) -> Result<Window> {
        let path = self.path(&format!("/wiki/pages?page={number}&limit={size}"));
        let answer = self.connection.get(&path)?;
        if answer.status == StatusCode::INTERNAL_SERVER_ERROR {
            let hint = "One file with a stray `%` in its name makes the server fail here. \
                        {list_pages} lists such a wiki all the same.";
            return Err(self.connection.refusal(&answer).with_hint(Hint::Naming(hint)));
        }
        let Some(pages) = self.found::<Option<Vec<ListedPage>>>(&answer)? else {
            // With the repository in order, the wiki has never had a page.
            return self.repository().map(|_| Window::default());
        };
        let entries = answer.header("x-total-count").and_then(|count| count.parse().ok());
        let no_count = || self.connection.unexpected_answer("the list has no X-Total-Count");
        Ok(Window { pages: pages.unwrap_or_default(), entries: entries.ok_or_else(no_count)? })
    }

    /// `None` for any 404. [`Client::repository`] says whether it is just the page that is missing.
    pub fn page(&self, page: &Readable) -> Result<Option<WikiPage>> {
        let answer = self.connection.get(&self.page_path(page))?;
        // Some proxies answer 400 to an encoded slash.
        if answer.status == StatusCode::BAD_REQUEST && page.id().as_str().contains("%2F") {
            return Ok(None);
        }
        self.found(&answer)
    }

    /// One batch of a page's commits. The server chooses the batch's size.
    pub fn commits(&self, page: &Readable, batch: usize) -> Result<Option<WikiCommits>> {
        self.get(&format!("/wiki/revisions/{}?page={batch}", page.id()))
    }

    /// `None` if the server has such a page.
    pub fn create(&self, page: &Writable, text: &str, message: &str) -> Result<Option<WikiPage>> {
        self.post_page(page.id(), text, message)
    }

    /// Only the git store calls this itself, since it lies below the checks of access.
    pub fn post_page(&self, id: &PageId, text: &str, message: &str) -> Result<Option<WikiPage>> {
        let body = page_body(id, text, message);
        let answer = self.connection.write(Method::POST, &self.path("/wiki/new"), Some(&body))?;
        let is_taken = answer.status.is_client_error()
            && String::from_utf8_lossy(&answer.body).contains("already exists");
        if is_taken { Ok(None) } else { self.saved(&answer, &body).map(Some) }
    }

    /// The server creates a missing page, and moves the page to `to` whatever stands there.
    pub fn update(
        &self,
        page: &Writable,
        to: &Writable,
        text: &str,
        message: &str,
    ) -> Result<Patched> {
        let (path, body) = (self.page_path(page.readable()), page_body(to.id(), text, message));
        let answer = match self.connection.send_write(Method::PATCH, &path, Some(&body)) {
            Err(error) if error.written == Written::Perhaps => return Ok(Patched::Unknown(error)),
            answer => answer?,
        };
        match self.saved(&answer, &body) {
            Ok(page) => Ok(Patched::Shown(page.last_commit.sha)),
            Err(error) if answer.status == StatusCode::INTERNAL_SERVER_ERROR => {
                Ok(Patched::Failed(error.perhaps_written()))
            }
            Err(error) if answer.leaves_outcome_unknown() || answer.status.is_success() => {
                Ok(Patched::Unknown(error.perhaps_written()))
            }
            Err(error) => Err(error),
        }
    }

    pub fn delete(&self, page: &Writable) -> Result<()> {
        let answer =
            self.connection.write(Method::DELETE, &self.page_path(page.readable()), None)?;
        if answer.status.is_success() { Ok(()) } else { Err(self.refusal(&answer)) }
    }

    /// A server that does not know a field stores an empty page, and calls that a success.
    fn saved(&self, answer: &Answer, sent: &PageBody<'_>) -> Result<WikiPage> {
        if !answer.status.is_success() {
            return Err(self.refusal(answer));
        }
        let page: WikiPage = self.connection.parse(answer).map_err(Error::perhaps_written)?;
        if page.content_base64.as_ref() != Some(&sent.content_base64) {
            let name = page.sub_url;
            let message =
                format!("The server took the write to {name}, but then showed another text");
            return Err(Error::new(ErrorKind::Unavailable, message, "").perhaps_written());
        }
        Ok(page)
    }

    fn get<T: DeserializeOwned>(&self, path: &str) -> Result<Option<T>> {
        self.found(&self.connection.get(&self.path(path))?)
    }

    fn found<T: DeserializeOwned>(&self, answer: &Answer) -> Result<Option<T>> {
        match answer.status {
            StatusCode::NOT_FOUND => Ok(None),
            status if status.is_success() => self.connection.parse(answer).map(Some),
            _ => Err(self.refusal(answer)),
        }
    }

    /// The error for an answer that is no success, with a renamed repository told apart.
    fn refusal(&self, answer: &Answer) -> Error {
        let renamed = answer.header("location").and_then(|location| {
            let mut parts = location.split_once("/api/v1/repos/")?.1.split(['/', '?']);
            let name = RepoName::new(parts.next()?, parts.next()?).ok()?.to_string();
            Some(name).filter(|name| !name.eq_ignore_ascii_case(&self.repo.to_string()))
        });
        let Some(name) = renamed else { return self.connection.refusal(answer) };
        let message = format!("The repository {} has moved to {name}", self.repo);
        let hint = format!("Nothing was read or written. Repeat the call with {name}.");
        Error::new(ErrorKind::NotFound, message, hint).with(Detail::MovedTo(name))
    }

    fn no_repository(&self) -> Error {
        let hint = if self.connection.has_token() {
            "Check the owner and the name, and that the token's account may see the repository."
        } else {
            "Check the owner and the name. A private repository needs FORGEJO_ACCESS_TOKEN."
        };
        let server = self.connection.address();
        let message = format!("Repository not found: {server} has no {}", self.repo);
        Error::new(ErrorKind::NotFound, message, hint)
    }

    /// A `sub_url` is encoded already, and any second encoding names another page.
    fn page_path(&self, page: &Readable) -> String {
        self.path(&format!("/wiki/page/{}", page.id()))
    }

    fn path(&self, rest: &str) -> String {
        format!("/repos/{}{rest}", self.repo)
    }
}

fn page_body<'a>(id: &PageId, text: &str, message: &'a str) -> PageBody<'a> {
    let title = names::title(id.as_str());
    PageBody { title, content_base64: BASE64_STANDARD.encode(text), message }
}
