//! One request to `api.php`, and waiting for a wiki that asks for that.

use std::time::Duration;

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use wikismith_markup::lines::one_line;
use wikismith_remote::{
    Address, Answer, Cause, Cookies, Credential, Limits, Method, StatusCode, USER_AGENT, Upload,
};
use wikismith_wiki::{Attempt, Deadline, Error, ErrorKind, Pause, Result, limits};

use crate::config::{Config, Login};
use crate::refusal::{ApiResult, Failure, Refusal};

const LIMITS: Limits =
    Limits { timeout: Duration::from_secs(30), answer_bytes: 7 * limits::PAGE_BYTES };
const API: &str = "/api.php";
const FORMAT: [(&str, &str); 3] = [("format", "json"), ("formatversion", "2"), ("uselang", "en")];
/// Longer parameters go in a body, since encoding can triple them and servers limit a URL to 8 KB.
const MOST_BYTES_IN_URL: usize = 1_500;
const READ_ATTEMPTS: usize = 3;
const PAUSE: Pause =
    Pause::Doubling { first: Duration::from_millis(200), longest: Duration::from_secs(5) };
const CHECK_URL: &str = "Set the wiki's URL to that of its api.php, which its page Special:Version \
    shows, and check that it is running.";

pub(crate) type Parameters<'a> = [(&'a str, &'a str)];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effect {
    Read,
    /// It holds a password, so it must be neither in a URL nor sent twice.
    Login,
    Write,
}

#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub effect: Effect,
    pub parameters: &'a Parameters<'a>,
    pub upload: Option<Upload<'a>>,
    /// Completes "Cannot …", as in "read Main Page".
    pub action: &'a str,
    pub deadline: &'a Deadline,
}

pub(crate) struct Transport {
    pub http: wikismith_remote::Connection,
    token: Option<Credential>,
    user_agent: String,
}

impl Transport {
    pub fn new(config: &Config) -> Result<Self> {
        let address = Address::parse(&config.url)
            .map_err(|fault| Error::invalid(format!("MediaWiki's URL {fault}"), CHECK_URL))?;
        let token = match &config.login {
            Some(Login::Token(token)) => Some(Credential::Bearer(token.clone())),
            _ => None,
        };
        let user_agent = user_agent(config, &address)?;
        let http =
            wikismith_remote::Connection::new(address.without(API), LIMITS, config.ca_file.clone());
        Ok(Self { http, token, user_agent })
    }

    /// A write is sent again only where the wiki has said that it did not carry it out.
    pub fn send<T: DeserializeOwned>(
        &self,
        request: &Request<'_>,
        cookies: &Cookies,
    ) -> ApiResult<T> {
        let (mut attempts, mut asked_to_wait) = (0, false);
        let answer = request.deadline.retry(PAUSE, || {
            attempts += 1;
            let may_repeat = request.effect == Effect::Read && attempts < READ_ATTEMPTS;
            let outcome = self.prepare(request, cookies).send();
            asked_to_wait = outcome.as_ref().is_ok_and(asks_to_wait);
            match outcome {
                Ok(answer) if asked_to_wait => {
                    Ok(retry_after(&answer).map_or(Attempt::Again, Attempt::AgainAfter))
                }
                Ok(answer) if may_repeat && answer.status.is_server_error() => Ok(Attempt::Again),
                Ok(answer) => Ok(Attempt::Done(answer)),
                Err(failure) if may_repeat && failure.cause == Cause::Cut => Ok(Attempt::Again),
                Err(failure) => {
                    let (action, address) = (request.action, self.http.address());
                    let message = format!("Cannot {action} at {address}: {failure}");
                    let error = failure.to_error(message, CHECK_URL);
                    Err(request.failed(error, failure.leaves_outcome_unknown()))
                }
            }
        })?;
        let Some(answer) = answer else {
            let kind = if asked_to_wait { ErrorKind::RateLimited } else { ErrorKind::Unavailable };
            let message = format!("Cannot {}: the wiki is too busy", request.action);
            return Err(Error::new(kind, message, "Nothing was written. Retry in a minute.").into());
        };
        cookies.keep(self.http.address(), &answer);
        self.parse(request, &answer)
    }

    /// A file may lie on another server, which is then told nothing of our login.
    pub fn download(&self, url: &str, cookies: &Cookies) -> Result<Vec<u8>> {
        let failed = |cause: &dyn std::fmt::Display| {
            let message = format!("Cannot fetch {}: {cause}", one_line(url, 300));
            Error::new(ErrorKind::Unavailable, message, "Open the file in the wiki itself.")
        };
        let own = self.http.address();
        let (server, path) = own.follow(url).map_err(|fault| failed(&fault))?;
        let is_own = own.follow("/").is_ok_and(|(own, _)| own == server);
        let limits = Limits { answer_bytes: limits::FILE_BYTES + 1, ..LIMITS };
        let http = wikismith_remote::Connection::new(server, limits, self.http.ca_file().cloned());
        let mut request = http.request(Method::GET, &path).header("user-agent", &self.user_agent);
        if is_own {
            request = request.credential(self.token.as_ref()).cookies(own, cookies);
        }
        let answer = request.send().map_err(|failure| failed(&failure))?;
        if answer.status == StatusCode::OK { Ok(answer.body) } else { Err(failed(&answer.status)) }
    }

    fn prepare(&self, request: &Request<'_>, cookies: &Cookies) -> wikismith_remote::Request {
        let parameters = [&FORMAT, request.parameters].concat();
        let bytes: usize = parameters.iter().map(|(name, value)| name.len() + value.len()).sum();
        let http = if request.effect == Effect::Read && bytes <= MOST_BYTES_IN_URL {
            self.http.request(Method::GET, API).query(&parameters)
        } else {
            // The action stands in the URL too, where the server's log and its proxies can see it.
            let action = parameters.iter().filter(|(name, _)| *name == "action");
            let http = self.http.request(Method::POST, API).query(&Vec::from_iter(action.copied()));
            http.multipart(&parameters, request.upload)
        };
        let http = http.credential(self.token.as_ref()).cookies(self.http.address(), cookies);
        http.header("user-agent", &self.user_agent)
    }

    fn parse<T: DeserializeOwned>(&self, request: &Request<'_>, answer: &Answer) -> ApiResult<T> {
        #[derive(Deserialize)]
        struct Refused {
            error: Refusal,
        }
        let (action, address, status) = (request.action, self.http.address(), answer.status);
        let refusal = || {
            let Refused { error } = serde_json::from_slice(&answer.body).ok()?;
            Some(Failure::Refused(error.of(action, request.effect == Effect::Write)))
        };
        if answer.has_header("mediawiki-api-error")
            && let Some(refusal) = refusal()
        {
            return Err(refusal);
        }
        let cause = if status == StatusCode::OK {
            if let Ok(reply) = serde_json::from_slice(&answer.body) {
                return Ok(reply);
            }
            // A proxy may drop the header that marks a refusal.
            if let Some(refusal) = refusal() {
                return Err(refusal);
            }
            "answers, but not as MediaWiki's API".to_owned()
        } else if let Some(to) = answer.header("location") {
            format!("redirects to {}", one_line(to.split('?').next().unwrap_or_default(), 200))
        } else {
            format!("answers {status}")
        };
        let kind = match status {
            _ if answer.header("location").is_some() => ErrorKind::Unavailable,
            StatusCode::UNAUTHORIZED => ErrorKind::Unauthorized,
            StatusCode::FORBIDDEN => ErrorKind::Forbidden,
            StatusCode::PAYLOAD_TOO_LARGE => ErrorKind::TooLarge,
            _ => ErrorKind::Unavailable,
        };
        let hint = match kind {
            ErrorKind::Unavailable => CHECK_URL,
            ErrorKind::Forbidden if self.user_agent == USER_AGENT => {
                "Wikimedia's wikis refuse a program that names nobody to contact: set MEDIAWIKI_CONTACT \
                 to a mail address or a URL. Elsewhere, ask the wiki's operator."
            }
            _ => "A proxy or the web server refused the request. Ask the wiki's operator.",
        };
        let error = Error::new(kind, format!("Cannot {action}: {address}{API} {cause}"), hint);
        Err(request.failed(error, status.is_success() || answer.leaves_outcome_unknown()).into())
    }
}

impl Request<'_> {
    fn failed(&self, error: Error, is_outcome_unknown: bool) -> Error {
        if is_outcome_unknown && self.effect == Effect::Write {
            return error.perhaps_written();
        }
        error
    }
}

/// Wikimedia asks each program for a way to reach whoever runs it.
fn user_agent(config: &Config, address: &Address) -> Result<String> {
    let contact = config.contact.as_deref().map(str::trim).filter(|contact| !contact.is_empty());
    if contact
        .is_some_and(|contact| contact.chars().any(|c| !matches!(c, ' '..='~') || "()".contains(c)))
    {
        let message =
            "The contact for MediaWiki has a bracket or a character that no header can hold";
        return Err(Error::invalid(message, "Give a mail address or a URL, in ASCII."));
    }
    let account = match &config.login {
        Some(Login::Password { user, .. }) => user.split('@').next(),
        _ => None,
    };
    let account = account.map(|name| {
        format!("{}; User:{}", address.host(), utf8_percent_encode(name, NON_ALPHANUMERIC))
    });
    let ways: Vec<&str> = contact.into_iter().chain(account.as_deref()).collect();
    Ok(if ways.is_empty() {
        USER_AGENT.to_owned()
    } else {
        format!("{USER_AGENT} ({})", ways.join("; "))
    })
}

fn asks_to_wait(answer: &Answer) -> bool {
    answer.status == StatusCode::TOO_MANY_REQUESTS
        || answer.header("mediawiki-api-error") == Some("maxlag")
}

fn retry_after(answer: &Answer) -> Option<Duration> {
    let seconds: u64 = answer.header("retry-after")?.parse().ok()?;
    Some(Duration::from_secs(seconds.max(1)))
}
