//! The typed REST client for one repository. It sends what it is told; the guards are its callers'.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::{Method, StatusCode, Url};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;
use wikismith_wiki::{Error, ErrorKind, Result};

use crate::RepoName;
use crate::http::{Answer, Connection, uncertain};

#[derive(Clone)]
pub struct Api {
    pub connection: Arc<Connection>,
    pub repo: RepoName,
}

#[derive(Deserialize)]
pub struct Repository {
    has_wiki: bool,
    external_wiki: Option<IgnoredAny>,
    archived: bool,
    mirror: bool,
    permissions: Option<Permissions>,
    /// Forgejo only: anyone who is signed in may write.
    #[serde(default)]
    globally_editable_wiki: bool,
}

#[derive(Deserialize)]
struct Permissions {
    push: bool,
}

#[derive(Deserialize)]
pub struct ListedPage {
    pub title: String,
    pub sub_url: String,
}

#[derive(Deserialize)]
pub struct WikiPage {
    pub title: String,
    pub sub_url: String,
    /// Empty for an empty page, and for one above the server's size limit.
    pub content_base64: Option<String>,
    pub last_commit: WikiCommit,
}

#[derive(Deserialize)]
pub struct WikiCommit {
    pub sha: String,
    pub author: Author,
    pub message: String,
}

#[derive(Clone, Deserialize)]
pub struct Author {
    pub name: String,
    pub email: String,
}

#[derive(Deserialize)]
pub struct WikiCommits {
    pub commits: Option<Vec<WikiCommit>>,
    pub count: usize,
}

/// The pages among a run of the files in the wiki's top folder.
#[derive(Default)]
pub struct Window {
    pub pages: Vec<ListedPage>,
    /// All entries of that folder, pages or not.
    pub entries: usize,
}

impl Api {
    /// The repository, if it has a wiki of its own. This tells the causes of a 404 apart.
    pub fn repository(&self) -> Result<Repository> {
        let Some(repository) = self.get::<Repository>("")? else {
            let hint = match self.connection.has_token() {
                true => {
                    "Check the owner and the name, and that the token's account may see the repository."
                }
                false => {
                    "Check the owner and the name. A private repository needs FORGEJO_ACCESS_TOKEN."
                }
            };
            let message =
                format!("Repository not found: {} has no {}", self.connection.base(), self.repo);
            return Err(Error::new(ErrorKind::NotFound, message, hint));
        };
        let problem = match repository {
            Repository { external_wiki: Some(_), .. } => "links to an external wiki",
            Repository { has_wiki: false, .. } => "has its wiki turned off",
            _ => return Ok(repository),
        };
        let hint = "Ask its owner to turn on the built-in wiki in the repository's settings.";
        Err(Error::new(
            ErrorKind::WikiDisabled,
            format!("The repository {} {problem}", self.repo),
            hint,
        ))
    }

    /// Refuses a write that cannot succeed, or would not last.
    pub fn check_writable(&self) -> Result<Repository> {
        if !self.connection.has_token() {
            let hint = "Set FORGEJO_ACCESS_TOKEN to a token with the scope write:repository.";
            return Err(Error::new(ErrorKind::Unauthorized, "Writing needs an access token", hint));
        }
        let repository = self.repository()?;
        if repository.archived {
            let message = format!("The repository {} is archived", self.repo);
            return Err(Error::new(ErrorKind::Locked, message, "Ask its owner to unarchive it."));
        } else if repository.mirror {
            let message = format!(
                "The repository {} is a pull mirror, and its next sync would drop the change",
                self.repo
            );
            return Err(Error::new(
                ErrorKind::Forbidden,
                message,
                "Edit the wiki that it mirrors.",
            ));
        }
        Ok(repository)
    }

    /// The server checks a push to a wiki less strictly than a REST write, so we check too.
    pub fn check_pushable(&self) -> Result<()> {
        let repository = self.check_writable()?;
        if repository.globally_editable_wiki || repository.permissions.is_some_and(|may| may.push) {
            return Ok(());
        }
        let message = format!("The token's account may not write to {}", self.repo);
        Err(Error::new(
            ErrorKind::Forbidden,
            message,
            "Ask the repository's owner for write access.",
        ))
    }

    /// The token's account as the server itself would name it in a commit. `None` if the token
    /// lacks the scope to ask.
    pub fn account(&self) -> Result<Option<Author>> {
        #[derive(Deserialize)]
        struct User {
            login: String,
            full_name: String,
            email: String,
        }
        #[derive(Deserialize)]
        struct Settings {
            hide_email: bool,
        }
        let answer = self.connection.get("/api/v1/user")?;
        if answer.status == StatusCode::FORBIDDEN {
            return Ok(None);
        }
        let user: User = self.connection.parse(&answer)?;
        let settings: Settings =
            self.connection.parse(&self.connection.get("/api/v1/user/settings")?)?;
        let email = if settings.hide_email {
            let base = Url::parse(self.connection.base()).ok();
            let host = base.as_ref().and_then(Url::host_str).unwrap_or("localhost");
            format!("{}@noreply.{host}", user.login.to_lowercase())
        } else {
            user.email
        };
        Ok(Some(Author {
            name: if user.full_name.trim().is_empty() { user.login } else { user.full_name },
            email,
        }))
    }

    /// The entries from `(number - 1) * size` on. The server takes a size below 2 for 30.
    pub fn window(&self, number: usize, size: usize) -> Result<Window> {
        let answer =
            self.connection.get(&self.path(&format!("/wiki/pages?page={number}&limit={size}")))?;
        if answer.status == StatusCode::INTERNAL_SERVER_ERROR {
            let hint = "One file with a stray `%` in its name makes the server fail here. list_pages lists such a wiki all the same.";
            return Err(Error { hint: hint.to_owned(), ..self.connection.refusal(&answer) });
        }
        let Some(pages) = self.found::<Option<Vec<ListedPage>>>(&answer)? else {
            // With the repository in order, the wiki has never had a page.
            return self.repository().map(|_| Window::default());
        };
        let entries = answer.header("x-total-count").and_then(|count| count.parse().ok());
        let entries =
            entries.ok_or_else(|| self.connection.strange("the list has no X-Total-Count"))?;
        Ok(Window { pages: pages.unwrap_or_default(), entries })
    }

    /// `None` for any 404; [`Api::repository`] says whether it is just the page that is missing.
    pub fn page(&self, sub_url: &str) -> Result<Option<WikiPage>> {
        // A `sub_url` is encoded already, and any second encoding names another page.
        let answer = self.connection.get(&self.path(&format!("/wiki/page/{sub_url}")))?;
        // Some proxies answer 400 to an encoded slash.
        if answer.status == StatusCode::BAD_REQUEST && sub_url.contains("%2F") {
            return Ok(None);
        }
        self.found(&answer)
    }

    /// One batch of a page's commits. The server chooses the batch's size.
    pub fn commits(&self, sub_url: &str, batch: usize) -> Result<Option<WikiCommits>> {
        self.get(&format!("/wiki/revisions/{sub_url}?page={batch}"))
    }

    /// `None` if the server has a page of that title.
    pub fn create(&self, title: &str, text: &str, message: &str) -> Result<Option<WikiPage>> {
        let answer = self.save(Method::POST, "/wiki/new", title, text, message)?;
        if answer.status.is_client_error()
            && String::from_utf8_lossy(&answer.body).contains("already exists")
        {
            return Ok(None);
        }
        self.saved(&answer, text).map(Some)
    }

    /// The server creates a missing page, and moves the page to `title` whatever stands there.
    pub fn update(
        &self,
        sub_url: &str,
        title: &str,
        text: &str,
        message: &str,
    ) -> Result<WikiPage> {
        self.saved(
            &self.save(Method::PATCH, &format!("/wiki/page/{sub_url}"), title, text, message)?,
            text,
        )
    }

    pub fn delete(&self, sub_url: &str) -> Result<()> {
        let answer = self.connection.write(
            Method::DELETE,
            &self.path(&format!("/wiki/page/{sub_url}")),
            None,
        )?;
        if answer.status.is_success() { Ok(()) } else { Err(self.refusal(&answer)) }
    }

    /// The error for an answer that is no success, with a renamed repository told apart.
    pub fn refusal(&self, answer: &Answer) -> Error {
        let renamed = answer.header("location").and_then(|location| {
            let mut parts = location.split_once("/api/v1/repos/")?.1.split(['/', '?']);
            let name = RepoName::new(parts.next()?, parts.next()?).ok()?.to_string();
            Some(name).filter(|name| !name.eq_ignore_ascii_case(&self.repo.to_string()))
        });
        let Some(name) = renamed else { return self.connection.refusal(answer) };
        let message = format!("The repository {} has moved to {name}", self.repo);
        Error::new(
            ErrorKind::NotFound,
            message,
            format!("Nothing was read or written. Repeat the call with {name}."),
        )
        .with("moved_to", name)
    }

    fn save(
        &self,
        method: Method,
        path: &str,
        title: &str,
        text: &str,
        message: &str,
    ) -> Result<Answer> {
        let body = json!({"title": title, "content_base64": BASE64_STANDARD.encode(text), "message": message});
        self.connection.write(method, &self.path(path), Some(&body))
    }

    /// A server that does not know a field stores an empty page, and calls that a success.
    fn saved(&self, answer: &Answer, text: &str) -> Result<WikiPage> {
        if !answer.status.is_success() {
            return Err(self.refusal(answer));
        }
        let page: WikiPage = self.connection.parse(answer).map_err(uncertain)?;
        if page.content_base64.as_deref() != Some(&BASE64_STANDARD.encode(text)) {
            let message = format!(
                "The server took the write to {}, but then showed another text",
                page.sub_url
            );
            return Err(uncertain(Error::new(ErrorKind::Unavailable, message, "")));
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

    fn path(&self, rest: &str) -> String {
        format!("/api/v1/repos/{}{rest}", self.repo)
    }
}
