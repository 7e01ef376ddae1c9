//! One request to XWiki: the address, the login, and what each kind of failure means.

use std::io::Read;
use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;
use reqwest::blocking::{RequestBuilder, Response};
use reqwest::header::{ACCEPT, CONTENT_TYPE};
use reqwest::{Method, StatusCode};
use secrecy::ExposeSecret;
use serde::de::DeserializeOwned;
use serde_json::Value;
use wikismith_remote::{client, parse_address, root_cause};
use wikismith_wiki::{Error, ErrorKind, Result, limits};

use crate::Config;
use crate::reference::segment;

/// JSON may spend six bytes on one of a page's.
const MOST_REPLY_BYTES: u64 = 7 * limits::PAGE_BYTES;
/// Below Tomcat's, so that no write is sent into a closing connection.
const KEEP_ALIVE: Duration = Duration::from_secs(4);
const CHECK_URL: &str =
    "Set XWIKI_URL to the address of XWiki's REST API, such as https://HOST/xwiki/rest.";

pub(crate) struct Request<'a> {
    pub method: Method,
    /// Below the wiki's own resource.
    pub path: &'a str,
    pub query: &'a [(&'a str, &'a str)],
    pub body: Option<&'a Value>,
    /// Completes "Cannot …", as in "read Main.WebHome".
    pub action: &'a str,
}

/// A success, a 404 or a 409.
pub(crate) struct Reply {
    pub status: StatusCode,
    body: Vec<u8>,
}

pub(crate) enum Failure {
    /// The request had no effect.
    Refused(Error),
    /// A write may have been saved all the same.
    Unsure(Error),
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let (Failure::Refused(error) | Failure::Unsure(error)) = failure;
        error
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Login {
    Untried,
    Accepted,
    Refused,
}

pub(crate) struct Connection {
    config: Config,
    /// Without a final slash.
    address: String,
    http: OnceLock<Result<reqwest::blocking::Client>>,
    rest: OnceLock<String>,
    login: Mutex<Login>,
}

impl Connection {
    pub fn new(config: Config) -> Result<Self> {
        let url = parse_address(&config.url)
            .map_err(|fault| Error::invalid(format!("XWIKI_URL {fault}"), CHECK_URL))?;
        let address = url.as_str().trim_end_matches('/').to_owned();
        let rest = match url.path().trim_end_matches('/') {
            path if path.ends_with("/rest") => OnceLock::from(address.clone()),
            path if path.ends_with("/xwiki") => OnceLock::from(format!("{address}/rest")),
            _ => OnceLock::new(),
        };
        Ok(Self { config, address, http: OnceLock::new(), rest, login: Mutex::new(Login::Untried) })
    }

    pub fn config(&self) -> &Config {
        &self.config
    }

    fn request(&self, method: Method, url: String) -> Result<RequestBuilder> {
        let http = self.http.get_or_init(|| client(|client| client.pool_idle_timeout(KEEP_ALIVE)));
        let request = http.clone()?.request(method, url);
        Ok(request.timeout(self.config.timeout).header(ACCEPT, "application/json"))
    }

    /// The REST root: below `/xwiki` on a stock install, and not so on the Docker image.
    fn rest(&self) -> Result<&str> {
        if let Some(rest) = self.rest.get() {
            return Ok(rest);
        }
        for rest in [format!("{}/xwiki/rest", self.address), format!("{}/rest", self.address)] {
            if self.is_rest_root(&rest)? {
                return Ok(self.rest.get_or_init(|| rest));
            }
        }
        Err(self.no_api())
    }

    /// The root answers anyone, so the password goes to no other application on the host.
    fn is_rest_root(&self, url: &str) -> Result<bool> {
        let response = self.request(Method::GET, format!("{url}/"))?.send();
        let response = response.map_err(|cause| self.unreachable("reach XWiki", &cause))?;
        if response.status().is_server_error() {
            return Err(self.refusal("reach XWiki", response.status()));
        }
        Ok(match response.status() {
            StatusCode::OK => is_json(&response),
            status => status == StatusCode::UNAUTHORIZED && has(&response, "xwiki-version"),
        })
    }

    pub fn send(&self, request: &Request<'_>) -> std::result::Result<Reply, Failure> {
        let Config { user, password, wiki, timeout, .. } = &self.config;
        let Request { action, .. } = *request;
        let rest = self.rest().map_err(Failure::Refused)?;
        let url = format!("{rest}/wikis/{}{}", segment(wiki), request.path);
        let mut builder = self.request(request.method.clone(), url).map_err(Failure::Refused)?;
        builder = builder.query(request.query).basic_auth(user, Some(password.expose_secret()));
        if let Some(body) = request.body {
            builder = builder.header(CONTENT_TYPE, "application/json; charset=UTF-8").json(body);
        }

        // Three failed logins lock the account, so requests go one at a time until one succeeds.
        let login = self.login.try_lock_for(*timeout);
        let login = login.ok_or_else(|| Failure::Refused(self.silence(action)))?;
        if *login == Login::Refused {
            return Err(Failure::Refused(self.login_refused()));
        }
        let first_login = (*login == Login::Untried).then_some(login);
        let is_first = first_login.is_some();
        let response = builder.send().map_err(|cause| {
            let error = self.unreachable(action, &cause);
            if cause.is_connect() { Failure::Refused(error) } else { Failure::Unsure(error) }
        })?;
        let status = response.status();
        let is_guest = !has(&response, "xwiki-user")
            && (status == StatusCode::UNAUTHORIZED
                || status.is_success() && is_json(&response)
                || status == StatusCode::NOT_FOUND && has(&response, "xwiki-version"));
        if is_guest || has(&response, "xwiki-user") {
            let mut login = first_login.unwrap_or_else(|| self.login.lock());
            if *login != Login::Refused {
                *login = if is_guest { Login::Refused } else { Login::Accepted };
            }
        } else if is_first && status == StatusCode::NOT_FOUND {
            // A wrong address must not pass for a wiki without pages.
            if !self.is_rest_root(rest).map_err(Failure::Refused)? {
                return Err(Failure::Refused(self.no_api()));
            }
        }
        if is_guest {
            let error = self.login_refused();
            let was_saved = status.is_success() && request.method != Method::GET;
            return Err(Failure::Refused(if was_saved {
                error.with("written", true)
            } else {
                error
            }));
        }
        self.receive(action, response)
    }

    fn receive(&self, action: &str, response: Response) -> std::result::Result<Reply, Failure> {
        let status = response.status();
        let mut body = Vec::new();
        match status {
            StatusCode::NOT_FOUND | StatusCode::CONFLICT | StatusCode::NO_CONTENT => {}
            _ if status.is_success() && is_json(&response) => {
                let read = response.take(MOST_REPLY_BYTES).read_to_end(&mut body);
                read.map_err(|cause| Failure::Unsure(self.unreachable(action, &cause)))?;
            }
            _ if status.is_success() || status.is_server_error() => {
                return Err(Failure::Unsure(self.refusal(action, status)));
            }
            _ => return Err(Failure::Refused(self.refusal(action, status))),
        }
        Ok(Reply { status, body })
    }

    /// A reply's body is never quoted: a proxy's error page may echo the request's headers.
    pub fn refusal(&self, action: &str, status: StatusCode) -> Error {
        use ErrorKind::{Forbidden, Locked, RateLimited, TooLarge, Unauthorized, Unavailable};
        let (kind, cause, hint) = match status.as_u16() {
            200..=299 => (
                Unavailable,
                "the answer is a web page, not JSON from XWiki's REST API",
                "Check XWIKI_URL, and that no proxy or sign-on page answers for /rest.",
            ),
            300..=399 => (
                Unauthorized,
                "the request was redirected, as to a login page",
                "Set XWIKI_URL to the final address, and let Basic logins through to /rest.",
            ),
            401 => (
                Forbidden,
                "the service account lacks the right to do that",
                "Ask an XWiki administrator to grant the service account that right.",
            ),
            403 => (
                Forbidden,
                "XWiki or a proxy in front of it forbids the request",
                "Check the rules of the proxy for /rest.",
            ),
            412 => (
                Locked,
                "someone has the page open in XWiki's editor, and holds its lock",
                "Retry once they have saved or left the editor.",
            ),
            413 => (TooLarge, "the server refuses a request of this size", "Split the page."),
            429 => {
                (RateLimited, "the server asks for fewer requests", "Wait a minute, then retry.")
            }
            500..=599 => (Unavailable, "the server failed", "See XWiki's log, or retry later."),
            400 => (
                ErrorKind::InvalidArgument,
                "the server did not accept the request",
                "Tomcat refuses page names with `/` or `\\` by default: rename such a page in XWiki.",
            ),
            _ => (Unavailable, "the server has no such service", "Check XWIKI_URL and XWIKI_WIKI."),
        };
        Error::new(kind, format!("Cannot {action} at {}: {cause} ({status})", self.address), hint)
    }

    fn login_refused(&self) -> Error {
        Error::new(
            ErrorKind::Unauthorized,
            format!("XWiki did not accept the login of {}, and served a guest", self.config.user),
            "Correct XWIKI_MCP_SERVICE_USER and XWIKI_MCP_SERVICE_PASSWORD, then restart Wikismith. \
             It does not try again, since three failed logins lock the account.",
        )
    }

    fn no_api(&self) -> Error {
        let message = format!("No XWiki REST API answers at {}", self.address);
        Error::new(ErrorKind::Unavailable, message, CHECK_URL)
    }

    fn silence(&self, action: &str) -> Error {
        let (address, timeout) = (&self.address, self.config.timeout);
        let message = format!("Cannot {action}: {address} did not answer within {timeout:?}");
        Error::new(ErrorKind::Unavailable, message, "Check that XWiki is running, then retry.")
    }

    fn unreachable(&self, action: &str, cause: &(dyn std::error::Error + 'static)) -> Error {
        if cause.downcast_ref().is_some_and(reqwest::Error::is_timeout) {
            return self.silence(action);
        }
        let message = format!("Cannot {action} at {}: {}", self.address, root_cause(cause));
        Error::new(ErrorKind::Unavailable, message, "Check XWIKI_URL and that XWiki is running.")
    }
}

impl Reply {
    pub fn json<T: DeserializeOwned>(&self, action: &str) -> Result<T> {
        if self.body.len() as u64 == MOST_REPLY_BYTES {
            limits::check_page("XWiki's answer", MOST_REPLY_BYTES)?;
        }
        serde_json::from_slice(&self.body).map_err(|cause| {
            let message =
                format!("Cannot {action}: XWiki's answer ({}) has a fault: {cause}", self.status);
            Error::new(ErrorKind::Unavailable, message, CHECK_URL)
        })
    }
}

fn has(response: &Response, header: &str) -> bool {
    response.headers().contains_key(header)
}

fn is_json(response: &Response) -> bool {
    let media = response.headers().get(CONTENT_TYPE);
    media.is_some_and(|media| media.as_bytes().starts_with(b"application/json"))
}
