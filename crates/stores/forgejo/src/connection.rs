//! Requests to the server, and what its refusals mean.

use std::sync::OnceLock;
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use serde::de::DeserializeOwned;
use wikismith_markup::lines::one_line;
use wikismith_remote::{Address, Answer, CaFile, Credential, Limits, Method, NoAnswer, StatusCode};
use wikismith_wiki::{Detail, Error, ErrorKind, Result, digest};

use crate::model::{ErrorBody, PageBody, ServerVersion};

pub(crate) const TOKEN_VARIABLE: &str = "FORGEJO_ACCESS_TOKEN";
const API: &str = "/api/v1";
/// A page comes in base64, with the sidebar and the footer beside it.
const LIMITS: Limits = Limits { timeout: Duration::from_secs(20), answer_bytes: 64 << 20 };
const QUOTE_CHARS: usize = 300;

pub(crate) struct Connection {
    http: wikismith_remote::Connection,
    token: Option<Token>,
    is_forgejo: OnceLock<bool>,
}

struct Token {
    secret: SecretString,
    for_api: Credential,
    /// On git's routes, only a Basic login makes the token's scopes count.
    for_git: Credential,
}

impl Token {
    fn new(text: &str) -> Result<Self> {
        if !text.bytes().all(|byte| byte.is_ascii_graphic()) {
            let message = format!("{TOKEN_VARIABLE} has a space or a character that no token has");
            return Err(Error::invalid(message, "Copy the token again."));
        }
        Ok(Self {
            secret: text.into(),
            for_api: Credential::Bearer(text.into()),
            for_git: Credential::Basic { user: "x".to_owned(), password: text.into() },
        })
    }
}

impl Connection {
    pub fn new(url: &str, token: Option<SecretString>, ca_file: Option<CaFile>) -> Result<Self> {
        let address = Address::parse(url).map_err(|fault| {
            let hint = "Set it to the server's address alone, such as https://codeberg.org. The \
                        token goes in FORGEJO_ACCESS_TOKEN.";
            Error::invalid(format!("FORGEJO_URL {fault}"), hint)
        })?;
        let token = token.as_ref().map(|token| token.expose_secret().trim());
        let token = token.filter(|token| !token.is_empty()).map(Token::new).transpose()?;
        Ok(Self {
            http: wikismith_remote::Connection::new(address.without(API), LIMITS, ca_file),
            token,
            is_forgejo: OnceLock::new(),
        })
    }

    pub fn address(&self) -> &Address {
        self.http.address()
    }

    pub fn ca_file(&self) -> Option<&CaFile> {
        self.http.ca_file()
    }

    /// The server's version. A bad token fails this too.
    pub fn version(&self) -> Result<String> {
        let answer: ServerVersion = self.parse(&self.get("/version")?)?;
        Ok(one_line(answer.version.as_deref().unwrap_or("unknown"), 60))
    }

    /// Forgejo's version also names the Gitea that it is compatible with. It is asked once.
    pub fn is_forgejo(&self) -> Result<bool> {
        if let Some(known) = self.is_forgejo.get() {
            return Ok(*known);
        }
        let is_forgejo = self.version()?.contains("+gitea-");
        Ok(*self.is_forgejo.get_or_init(|| is_forgejo))
    }

    pub fn has_token(&self) -> bool {
        self.token.is_some()
    }

    pub fn git_credential(&self) -> Option<&Credential> {
        self.token.as_ref().map(|token| &token.for_git)
    }

    fn api_credential(&self) -> Option<&Credential> {
        self.token.as_ref().map(|token| &token.for_api)
    }

    /// Differs for each server, credential and `subject`, and gives none of them away.
    pub fn fingerprint(&self, subject: &str) -> String {
        let token = self.token.as_ref().map_or("", |token| token.secret.expose_secret());
        digest(format!("{}\n{subject}\n{token}", self.address()))
    }

    /// `path` is below the API's root.
    pub fn get(&self, path: &str) -> Result<Answer> {
        let answer = self.http.read(&format!("{API}{path}"), self.api_credential());
        answer.map_err(|failure| self.no_answer(&failure))
    }

    /// `path` is below the server's address.
    pub fn get_for_git(&self, path: &str) -> Result<Answer> {
        self.http.read(path, self.git_credential()).map_err(|failure| self.no_answer(&failure))
    }

    /// Sends a write to the API, once.
    pub fn write(&self, method: Method, path: &str, body: Option<&PageBody<'_>>) -> Result<Answer> {
        match self.send_write(method, path, body)? {
            answer if answer.leaves_outcome_unknown() => {
                Err(self.refusal(&answer).perhaps_written())
            }
            answer => Ok(answer),
        }
    }

    /// The same, for a caller that judges a server's error by itself.
    pub fn send_write(
        &self,
        method: Method,
        path: &str,
        body: Option<&PageBody<'_>>,
    ) -> Result<Answer> {
        let mut request = self.http.request(method, &format!("{API}{path}"));
        if let Some(body) = body {
            request = request.json(body);
        }
        match request.credential(self.api_credential()).send() {
            Err(failure) if failure.leaves_outcome_unknown() => {
                Err(self.no_answer(&failure).perhaps_written())
            }
            outcome => outcome.map_err(|failure| self.no_answer(&failure)),
        }
    }

    pub fn parse<T: DeserializeOwned>(&self, answer: &Answer) -> Result<T> {
        if !answer.status.is_success() {
            return Err(self.refusal(answer));
        }
        serde_json::from_slice(&answer.body)
            .map_err(|cause| self.unexpected_answer(&cause.to_string()))
    }

    pub fn unexpected_answer(&self, problem: &str) -> Error {
        let (server, problem) = (self.address(), self.quote(problem));
        let message = format!("{server} did not answer as Forgejo and Gitea do: {problem}");
        let hint = "Check that FORGEJO_URL names the server itself, with no login page before it.";
        Error::new(ErrorKind::Unavailable, message, hint)
    }

    /// The error for an answer that is no success.
    pub fn refusal(&self, answer: &Answer) -> Error {
        let said = match serde_json::from_slice::<ErrorBody>(&answer.body) {
            Ok(body) => body.message,
            Err(_) => String::from_utf8_lossy(&answer.body).into_owned(),
        };
        let said = match answer.header("location") {
            Some(location) => format!("it redirects to {location}"),
            None if said.trim_start().starts_with('<') => String::new(),
            None => said,
        };
        let mut error = self.status_error(answer.status, &said);
        let wait = answer.header("retry-after").and_then(|seconds| seconds.parse().ok());
        error.details.extend(wait.map(Detail::RetryAfterSeconds));
        error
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
        Error::new(kind, format!("{} answered {status}{colon}{said}", self.address()), hint)
    }

    fn no_answer(&self, failure: &NoAnswer) -> Error {
        let (server, cause) = (self.address(), self.quote(&failure.to_string()));
        let hint = "Check FORGEJO_URL and that the server is up, then retry.";
        failure.to_error(format!("No answer from {server}: {cause}"), hint)
    }

    /// What the server said, on one line and without the token, for use in an error.
    fn quote(&self, text: &str) -> String {
        let redacted = self.git_credential().map(|credential| credential.redact(text));
        one_line(redacted.as_deref().unwrap_or(text), QUOTE_CHARS)
    }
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
            assert_eq!(
                Connection::new(url, None, None).unwrap().address().as_str(),
                "https://example.com/git"
            );
        }
    }

    #[test]
    fn an_address_with_a_secret_is_refused_and_not_repeated() {
        for url in
            ["https://me:hunter2@example.com", "https://example.com?token=hunter2", "hunter2"]
        {
            let error = Connection::new(url, None, None).err().unwrap();
            assert!(!error.message.contains("hunter2"), "{error}");
        }
    }
}
