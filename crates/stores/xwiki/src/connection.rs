//! One request to XWiki: finding the REST API, and logging in without locking the account.

use std::sync::OnceLock;
use std::time::Duration;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use wikismith_markup::lines::one_line;
use wikismith_remote::{Address, Answer, Cause, Credential, Limits, Method, NoAnswer, StatusCode};
use wikismith_wiki::{Error, ErrorKind, Result, limits};

use crate::config::Config;
use crate::model::SaveBody;
use crate::names::segment;
use crate::refusal::refusal;

/// JSON may spend six bytes on one of a page's.
const MOST_ANSWER_BYTES: u64 = 7 * limits::PAGE_BYTES;
const CHECK_URL: &str =
    "Set XWIKI_URL to the address of XWiki's REST API, such as https://HOST/xwiki/rest.";

#[derive(Clone, Copy)]
pub(crate) enum Body<'a> {
    None,
    /// There is none, and the answer is a file of any type.
    NoneForBytes,
    Page(&'a SaveBody<'a>),
    Bytes(&'a [u8]),
}

pub(crate) struct Request<'a> {
    pub method: Method,
    /// Below the wiki's own resource.
    pub path: &'a str,
    pub query: &'a [(&'a str, &'a str)],
    pub body: Body<'a>,
    /// Completes "Cannot …", as in "read Main.WebHome".
    pub action: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Login {
    Untried,
    Accepted,
    Refused,
}

pub(crate) struct Connection {
    http: wikismith_remote::Connection,
    credential: Credential,
    user: String,
    wiki: String,
    timeout: Duration,
    /// The way from the address to the REST API's root.
    rest_path: OnceLock<&'static str>,
    login: Mutex<Login>,
}

impl Connection {
    pub fn new(config: &Config) -> Result<Self> {
        let address = Address::parse(&config.url)
            .map_err(|fault| Error::invalid(format!("XWIKI_URL {fault}"), CHECK_URL))?;
        let rest_path = match address.path() {
            path if path.ends_with("/rest") => OnceLock::from(""),
            path if path.ends_with("/xwiki") => OnceLock::from("/rest"),
            _ => OnceLock::new(),
        };
        let Config { user, password, wiki, timeout, ca_file, .. } = config.clone();
        let limits = Limits { timeout, answer_bytes: MOST_ANSWER_BYTES };
        Ok(Self {
            http: wikismith_remote::Connection::new(address, limits, ca_file),
            credential: Credential::Basic { user: user.clone(), password },
            user,
            wiki,
            timeout,
            rest_path,
            login: Mutex::new(Login::Untried),
        })
    }

    /// Sends the request once. The answer is a success, a 404 or a 409, and any other is an error.
    /// That error says whether a write may have been saved all the same.
    pub fn send(&self, request: &Request<'_>) -> Result<Answer> {
        let answer = self.send_logged_in(request)?;
        let status = answer.status;
        let has_no_body =
            matches!(status, StatusCode::NOT_FOUND | StatusCode::CONFLICT | StatusCode::NO_CONTENT);
        // Only XWiki itself names the user, so a login page cannot pass for the file.
        let is_file = matches!(request.body, Body::NoneForBytes) && answer.has_header("xwiki-user");
        if has_no_body || (status.is_success() && (answer.is_json() || is_file)) {
            return Ok(answer);
        }
        let is_unknown = status.is_success() || answer.leaves_outcome_unknown();
        Err(request.failure(self.refusal(request.action, status), is_unknown))
    }

    pub fn refusal(&self, action: &str, status: StatusCode) -> Error {
        refusal(self.http.address(), action, status)
    }

    /// Needs no login.
    pub fn server_version(&self) -> Result<String> {
        let root = self.get_root(self.rest_path()?)?;
        Ok(one_line(root.header("xwiki-version").unwrap_or("of unknown version"), 60))
    }

    fn get_root(&self, path: &str) -> Result<Answer> {
        let answer = self.http.request(Method::GET, &format!("{path}/")).accept_json().send();
        answer.map_err(|failure| self.no_answer("reach XWiki", &failure))
    }

    fn send_logged_in(&self, request: &Request<'_>) -> Result<Answer> {
        let rest_path = self.rest_path()?;
        let path = format!("{rest_path}/wikis/{}{}", segment(&self.wiki), request.path);
        let mut http = self.http.request(request.method.clone(), &path).query(request.query);
        http = http.credential(Some(&self.credential));
        http = match request.body {
            Body::None => http.accept_json(),
            Body::NoneForBytes => http,
            Body::Page(page) => http.accept_json().json(page),
            Body::Bytes(bytes) => http.accept_json().bytes(bytes),
        };

        // Three failed logins lock the account, so requests go one at a time until one succeeds.
        let login = self.login.try_lock_for(self.timeout);
        let login = login.ok_or_else(|| self.timed_out(request.action))?;
        if *login == Login::Refused {
            return Err(self.login_refused());
        }
        let first_login = (*login == Login::Untried).then_some(login);
        let answer = http.send().map_err(|failure| {
            request
                .failure(self.no_answer(request.action, &failure), failure.leaves_outcome_unknown())
        })?;

        let Some(shown) = login_shown_by(&answer) else {
            // A wrong address must not pass for a wiki without pages.
            let may_be_wrong = first_login.is_some() && answer.status == StatusCode::NOT_FOUND;
            let is_wrong = may_be_wrong && !self.is_rest_root(rest_path)?;
            return if is_wrong { Err(self.no_api()) } else { Ok(answer) };
        };
        let mut login = first_login.unwrap_or_else(|| self.login.lock());
        if *login != Login::Refused {
            *login = shown;
        }
        let was_saved = answer.status.is_success() && request.method != Method::GET;
        match shown {
            Login::Refused if was_saved => Err(self.login_refused().after_writing()),
            Login::Refused => Err(self.login_refused()),
            _ => Ok(answer),
        }
    }

    /// The REST API is below `/xwiki` on a stock install, and not so on the Docker image.
    fn rest_path(&self) -> Result<&'static str> {
        if let Some(path) = self.rest_path.get() {
            return Ok(path);
        }
        for path in ["/xwiki/rest", "/rest"] {
            if self.is_rest_root(path)? {
                return Ok(self.rest_path.get_or_init(|| path));
            }
        }
        Err(self.no_api())
    }

    /// The root answers anyone, so the password goes to no other application on the host.
    fn is_rest_root(&self, path: &str) -> Result<bool> {
        let answer = self.get_root(path)?;
        match answer.status {
            StatusCode::OK => Ok(answer.is_json()),
            StatusCode::UNAUTHORIZED => Ok(answer.has_header("xwiki-version")),
            status if status.is_server_error() => Err(self.refusal("reach XWiki", status)),
            _ => Ok(false),
        }
    }

    fn login_refused(&self) -> Error {
        let message =
            format!("XWiki did not accept the login of {}, and served a guest", self.user);
        let hint = "Correct XWIKI_MCP_SERVICE_USER and XWIKI_MCP_SERVICE_PASSWORD, then restart \
                    Wikismith. It does not try again, since three failed logins lock the account.";
        Error::new(ErrorKind::Unauthorized, message, hint)
    }

    fn no_api(&self) -> Error {
        let message = format!("No XWiki REST API answers at {}", self.http.address());
        Error::new(ErrorKind::Unavailable, message, CHECK_URL)
    }

    fn timed_out(&self, action: &str) -> Error {
        let (address, timeout) = (self.http.address(), self.timeout);
        let message = format!("Cannot {action}: {address} did not answer within {timeout:?}");
        Error::new(ErrorKind::Unavailable, message, "Check that XWiki is running, then retry.")
    }

    fn no_answer(&self, action: &str, failure: &NoAnswer) -> Error {
        if failure.cause == Cause::Timeout {
            return self.timed_out(action);
        }
        let message = format!("Cannot {action} at {}: {failure}", self.http.address());
        failure.to_error(message, "Check XWIKI_URL and that XWiki is running.")
    }
}

impl Request<'_> {
    fn failure(&self, error: Error, is_outcome_unknown: bool) -> Error {
        if is_outcome_unknown && self.method != Method::GET {
            error.perhaps_written()
        } else {
            error
        }
    }
}

/// XWiki serves a wrong password as a guest, and only a header tells. `None` if the answer does
/// not show whom XWiki took us for, as when it comes from a proxy.
fn login_shown_by(answer: &Answer) -> Option<Login> {
    if answer.has_header("xwiki-user") {
        return Some(Login::Accepted);
    }
    let is_from_xwiki = match answer.status {
        StatusCode::UNAUTHORIZED => true,
        StatusCode::NOT_FOUND => answer.has_header("xwiki-version"),
        status => status.is_success() && answer.is_json(),
    };
    is_from_xwiki.then_some(Login::Refused)
}

pub(crate) fn parse<T: DeserializeOwned>(answer: &Answer, action: &str) -> Result<T> {
    serde_json::from_slice(&answer.body).map_err(|cause| {
        let status = answer.status;
        let message = format!("Cannot {action}: XWiki's answer ({status}) has a fault: {cause}");
        Error::new(ErrorKind::Unavailable, message, CHECK_URL)
    })
}
