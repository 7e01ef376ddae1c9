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
use crate::refusal::{refusal, refusal_of_file, refusal_on_web};

/// JSON may spend six bytes on one of a page's.
const MOST_ANSWER_BYTES: u64 = 7 * limits::PAGE_BYTES;
const REST: &str = "/rest";
const MAIN_WIKI: &str = "xwiki";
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

/// A request to XWiki's web interface, for what its REST API cannot do.
pub(crate) struct WebRequest<'a> {
    /// It starts with the web action, as in `/view/Main/WebHome`.
    pub path: &'a str,
    pub query: &'a [(&'a str, &'a str)],
    /// With fields, the request is a POST.
    pub form: &'a [(&'a str, &'a str)],
    pub action: &'a str,
}

/// What XWiki's answers say of the account.
#[derive(Clone, Default)]
struct Account {
    /// Such as `xwiki:XWiki.Service`.
    reference: String,
    /// Every form must carry this.
    form_token: String,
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
    /// The way from the address to the web application, below which the REST API lies.
    context_path: OnceLock<&'static str>,
    login: Mutex<Login>,
    account: Mutex<Account>,
}

impl Connection {
    pub fn new(config: &Config) -> Result<Self> {
        let address = Address::parse(&config.url)
            .map_err(|fault| Error::invalid(format!("XWIKI_URL {fault}"), CHECK_URL))?;
        let is_context = [REST, "/xwiki"].iter().any(|end| address.path().ends_with(end));
        let context_path = if is_context { OnceLock::from("") } else { OnceLock::new() };
        let Config { user, password, wiki, timeout, ca_file, .. } = config.clone();
        let limits = Limits { timeout, answer_bytes: MOST_ANSWER_BYTES };
        Ok(Self {
            http: wikismith_remote::Connection::new(address.without(REST), limits, ca_file),
            credential: Credential::Basic { user: user.clone(), password },
            user,
            wiki,
            timeout,
            context_path,
            login: Mutex::new(Login::Untried),
            account: Mutex::default(),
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
        let refusal = match request.body {
            Body::Bytes(_) => refusal_of_file(self.http.address(), request.action, status),
            _ => self.refusal(request.action, status),
        };
        Err(request.failure(refusal, is_unknown))
    }

    /// Sends the request once, and returns any answer. No redirect is followed.
    pub fn send_to_web(&self, request: &WebRequest<'_>) -> Result<Answer> {
        let (token, WebRequest { path, query, form, action }) =
            (self.account(request.action)?.form_token, request);
        let wiki = match self.wiki.as_str() {
            MAIN_WIKI => "/bin".to_owned(),
            other => format!("/wiki/{}", segment(other)),
        };
        let method = if form.is_empty() { Method::GET } else { Method::POST };
        let path = format!("{}{wiki}{path}", self.context_path()?);
        let mut http =
            self.http.request(method, &path).query(query).credential(Some(&self.credential));
        if !form.is_empty() {
            http = http.form(&[form, &[("form_token", &*token)][..]].concat());
        }
        http.send().map_err(|failure| match self.no_answer(action, &failure) {
            error if !form.is_empty() && failure.leaves_outcome_unknown() => {
                error.perhaps_written()
            }
            error => error,
        })
    }

    /// Whether a history names our own account so.
    pub fn is_own_account(&self, reference: &str) -> bool {
        let own = &self.account.lock().reference;
        own == reference || own.split_once(':').is_some_and(|(_, local)| local == reference)
    }

    /// Only the REST API shows whether a login has worked, so that is asked first.
    fn account(&self, action: &str) -> Result<Account> {
        if *self.login.lock() != Login::Accepted {
            let body = Body::None;
            self.send_logged_in(&Request {
                method: Method::GET,
                path: "",
                query: &[],
                body,
                action,
            })?;
        }
        Ok(self.account.lock().clone())
    }

    pub fn web_refusal(&self, action: &str, answer: &Answer) -> Error {
        refusal_on_web(self.http.address(), action, answer)
    }

    pub fn refusal(&self, action: &str, status: StatusCode) -> Error {
        refusal(self.http.address(), action, status)
    }

    /// Needs no login.
    pub fn server_version(&self) -> Result<String> {
        let root = self.get_root(self.context_path()?)?;
        Ok(one_line(root.header("xwiki-version").unwrap_or("of unknown version"), 60))
    }

    fn get_root(&self, path: &str) -> Result<Answer> {
        let answer = self.http.request(Method::GET, &format!("{path}{REST}/")).accept_json().send();
        answer.map_err(|failure| self.no_answer("reach XWiki", &failure))
    }

    fn send_logged_in(&self, request: &Request<'_>) -> Result<Answer> {
        let context_path = self.context_path()?;
        let path = format!("{context_path}{REST}/wikis/{}{}", segment(&self.wiki), request.path);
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
            let is_wrong = may_be_wrong && !self.has_rest_root(context_path)?;
            return if is_wrong { Err(self.no_api()) } else { Ok(answer) };
        };
        if let Some(reference) = answer.header("xwiki-user").map(str::to_owned) {
            let form_token = answer.header("xwiki-form-token").unwrap_or_default().to_owned();
            *self.account.lock() = Account { reference, form_token };
        }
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

    /// It is `/xwiki` on a stock install, and empty on the Docker image.
    fn context_path(&self) -> Result<&'static str> {
        if let Some(path) = self.context_path.get() {
            return Ok(path);
        }
        for path in ["/xwiki", ""] {
            if self.has_rest_root(path)? {
                return Ok(self.context_path.get_or_init(|| path));
            }
        }
        Err(self.no_api())
    }

    /// The root answers anyone, so the password goes to no other application on the host.
    fn has_rest_root(&self, path: &str) -> Result<bool> {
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
