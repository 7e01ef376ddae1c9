//! Requests to the server, and what its refusals mean.

use std::io::Read;
use std::sync::OnceLock;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use reqwest::blocking::Client;
use reqwest::header::{self, HeaderMap};
use reqwest::{Method, StatusCode};
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use wikismith_markup::lines::one_line;
use wikismith_remote::{client, parse_address, root_cause};
use wikismith_wiki::{Error, ErrorKind, Result, digest};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How long the server may be silent, to git as well.
pub const SILENCE: Duration = Duration::from_secs(20);
/// A page comes in base64, with the sidebar and the footer beside it.
const BODY_BYTES: u64 = 64 << 20;
/// The pauses before a read is sent again. A write never is.
const RETRY_PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(400)];
const QUOTE_CHARS: usize = 300;

pub struct Connection {
    /// Without a final slash.
    base: String,
    token: Option<SecretString>,
    client: OnceLock<Result<Client>>,
}

pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Connection {
    pub fn new(url: &str, token: Option<SecretString>) -> Result<Self> {
        let url = parse_address(url).map_err(|fault| {
            let hint = "Set it to the server's address alone, such as https://codeberg.org. The token goes in FORGEJO_ACCESS_TOKEN.";
            Error::invalid(format!("FORGEJO_URL {fault}"), hint)
        })?;
        let token = token
            .as_ref()
            .map(|token| token.expose_secret().trim())
            .filter(|token| !token.is_empty());
        if token.is_some_and(|token| !token.bytes().all(|byte| byte.is_ascii_graphic())) {
            let message = "FORGEJO_ACCESS_TOKEN has a space or a character that no token has";
            return Err(Error::invalid(message, "Copy the token again."));
        }
        let base = url.as_str().trim_end_matches('/').trim_end_matches("/api/v1").to_owned();
        Ok(Self { base, token: token.map(SecretString::from), client: OnceLock::new() })
    }

    pub fn base(&self) -> &str {
        &self.base
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    /// Differs for each server, credential and `subject`, and gives none of them away.
    pub fn fingerprint(&self, subject: &str) -> String {
        let token = self.token.as_ref().map_or("", ExposeSecret::expose_secret);
        digest(format!("{}\n{subject}\n{token}", self.base))
    }

    /// The `Authorization` for git's routes, where only Basic makes the token's scopes count.
    pub fn basic_auth(&self) -> Option<SecretString> {
        let pair = format!("x:{}", self.token.as_ref()?.expose_secret());
        Some(format!("Basic {}", BASE64_STANDARD.encode(pair)).into())
    }

    /// Makes what the server or git said fit for an error. Some servers repeat a bad token.
    pub fn quote(&self, text: &str) -> String {
        let basic = self.basic_auth();
        let secrets = [&basic, &self.token].into_iter().flatten();
        let text = secrets.fold(text.to_owned(), |text, secret| {
            text.replace(secret.expose_secret().trim_start_matches("Basic "), "[token]")
        });
        one_line(&text, QUOTE_CHARS)
    }

    /// `path` follows the server's address as it stands.
    pub fn get(&self, path: &str) -> Result<Answer> {
        for pause in RETRY_PAUSES {
            match self.exchange(Method::GET, path, None)? {
                Ok(answer) if !matches!(answer.status.as_u16(), 502..=504) => return Ok(answer),
                Err(cut) if !cut.is_worth_retrying => return Err(self.unreachable(&cut, false)),
                _ => std::thread::sleep(pause),
            }
        }
        self.exchange(Method::GET, path, None)?.map_err(|cut| self.unreachable(&cut, false))
    }

    pub fn write(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Answer> {
        let answer =
            self.exchange(method, path, body)?.map_err(|cut| self.unreachable(&cut, true))?;
        if answer.status.is_server_error() {
            Err(uncertain(self.refusal(&answer)))
        } else {
            Ok(answer)
        }
    }

    pub fn parse<T: DeserializeOwned>(&self, answer: &Answer) -> Result<T> {
        if !answer.status.is_success() {
            return Err(self.refusal(answer));
        }
        serde_json::from_slice(&answer.body).map_err(|cause| self.strange(&cause.to_string()))
    }

    pub fn strange(&self, problem: &str) -> Error {
        let message = format!(
            "{} did not answer as Forgejo and Gitea do: {}",
            self.base,
            self.quote(problem)
        );
        Error::new(
            ErrorKind::Unavailable,
            message,
            "Check that FORGEJO_URL names the server itself, with no login page before it.",
        )
    }

    /// The error for an answer that is no success.
    pub fn refusal(&self, answer: &Answer) -> Error {
        #[derive(Deserialize)]
        struct Complaint {
            message: String,
        }
        let said = serde_json::from_slice::<Complaint>(&answer.body).map_or_else(
            |_| String::from_utf8_lossy(&answer.body).into_owned(),
            |complaint| complaint.message,
        );
        let said = match answer.header(header::LOCATION.as_str()) {
            Some(location) => format!("it redirects to {location}"),
            None if said.trim_start().starts_with('<') => String::new(),
            None => said,
        };
        let error = self.status_error(answer.status, &said);
        match answer
            .header(header::RETRY_AFTER.as_str())
            .and_then(|seconds| seconds.parse::<u64>().ok())
        {
            Some(seconds) => error.with("retry_after_seconds", seconds),
            None => error,
        }
    }

    pub fn status_error(&self, status: StatusCode, said: &str) -> Error {
        let (kind, hint) = match status.as_u16() {
            300..400 => (
                ErrorKind::Unavailable,
                "Redirects are never followed. Set FORGEJO_URL to the server's final address.",
            ),
            400 | 422 => (ErrorKind::InvalidArgument, "Correct what the server names, then retry."),
            401 => (ErrorKind::Unauthorized, "Set FORGEJO_ACCESS_TOKEN to a valid access token."),
            403 => (
                ErrorKind::Forbidden,
                "The token needs the scope read:repository, or write:repository to write, and its account the same access.",
            ),
            404 => (ErrorKind::NotFound, "Check FORGEJO_URL, the owner and the repository."),
            413 => (
                ErrorKind::TooLarge,
                "The server or a proxy before it limits the size, or a quota is used up. Send less.",
            ),
            423 => (ErrorKind::Locked, "Ask the repository's owner to unarchive it."),
            429 => (ErrorKind::RateLimited, "Wait a little, then retry."),
            _ => {
                (ErrorKind::Unavailable, "Retry in a moment. If it goes on, see the server's log.")
            }
        };
        let said = self.quote(said);
        let colon = if said.is_empty() { "" } else { ": " };
        Error::new(kind, format!("{} answered {status}{colon}{said}", self.base), hint)
    }

    fn exchange(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
    ) -> Result<std::result::Result<Answer, Cut>> {
        let mut request = self.client()?.request(method, format!("{}{path}", self.base));
        if let Some(token) = self.token.as_ref().map(ExposeSecret::expose_secret) {
            request = if path.starts_with("/api/") {
                request.bearer_auth(token)
            } else {
                request.basic_auth("x", Some(token))
            };
        }
        if let Some(body) = body {
            request = request.json(body);
        }
        let response = match request.send() {
            Ok(response) => response,
            Err(cause) => {
                let (was_sent, is_worth_retrying) =
                    (!cause.is_connect(), !cause.is_connect() && !cause.is_timeout());
                return Ok(Err(Cut { cause: root_cause(&cause), was_sent, is_worth_retrying }));
            }
        };
        let mut answer = Answer {
            status: response.status(),
            headers: response.headers().clone(),
            body: Vec::new(),
        };
        match response.take(BODY_BYTES).read_to_end(&mut answer.body) {
            Ok(bytes) if bytes as u64 == BODY_BYTES => Err(Error::new(
                ErrorKind::TooLarge,
                "The server's answer has over 64 MiB",
                "Split the page in a git clone.",
            )),
            Ok(_) => Ok(Ok(answer)),
            Err(cause) => {
                Ok(Err(Cut { cause: root_cause(&cause), was_sent: true, is_worth_retrying: false }))
            }
        }
    }

    fn unreachable(&self, cut: &Cut, is_write: bool) -> Error {
        let message = format!("No answer from {}: {}", self.base, self.quote(&cut.cause));
        let error = Error::new(
            ErrorKind::Unavailable,
            message,
            "Check FORGEJO_URL and that the server is up, then retry.",
        );
        if is_write && cut.was_sent { uncertain(error) } else { error }
    }

    fn client(&self) -> Result<&Client> {
        let build = || client(|client| client.connect_timeout(CONNECT_TIMEOUT).timeout(SILENCE));
        self.client.get_or_init(build).as_ref().map_err(Error::clone)
    }
}

impl Answer {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

/// A request that got no whole answer.
struct Cut {
    cause: String,
    was_sent: bool,
    is_worth_retrying: bool,
}

/// Marks the failure of a write that the server may have carried out all the same.
pub fn uncertain(error: Error) -> Error {
    let hint = "The change may have been saved all the same. Read the page before you retry.";
    Error { hint: hint.to_owned(), ..error }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_address_may_end_in_a_slash_or_the_api() {
        for url in [
            "https://example.com/git",
            " https://example.com/git/ ",
            "https://example.com/git/api/v1/",
        ] {
            assert_eq!(Connection::new(url, None).unwrap().base(), "https://example.com/git");
        }
    }

    #[test]
    fn an_address_with_a_secret_is_refused_and_not_repeated() {
        for url in
            ["https://me:hunter2@example.com", "https://example.com?token=hunter2", "hunter2"]
        {
            let error = Connection::new(url, None).err().unwrap();
            assert!(!error.message.contains("hunter2"), "{error}");
        }
    }
}
