//! What MediaWiki's error codes mean for a caller.

use serde::Deserialize;
use wikismith_markup::lines::one_line;
use wikismith_wiki::{Error, ErrorKind};

const QUOTE_CHARS: usize = 800;

/// A result whose failure can still be told by MediaWiki's error code.
pub(crate) type ApiResult<T> = std::result::Result<T, Failure>;

/// Why a request gave no result.
pub(crate) enum Failure {
    Refused(Refusal),
    Other(Error),
}

/// An error of the API.
#[derive(Deserialize)]
pub(crate) struct Refusal {
    pub code: String,
    #[serde(default)]
    info: String,
    #[serde(skip)]
    action: String,
    #[serde(skip)]
    is_of_write: bool,
}

impl Refusal {
    /// Adds the request that was refused. `action` completes "Cannot …".
    pub fn of(self, action: &str, is_of_write: bool) -> Self {
        Self { action: action.to_owned(), is_of_write, ..self }
    }
}

impl Failure {
    pub fn has_code(&self, codes: &[&str]) -> bool {
        matches!(self, Self::Refused(refusal) if codes.contains(&refusal.code.as_str()))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Other(error)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let Refusal { code, info, action, is_of_write } = match failure {
            Failure::Refused(refusal) => refusal,
            Failure::Other(error) => return error,
        };
        let (kind, hint) = meaning(&code);
        let said = one_line(&format!("{code}: {info}"), QUOTE_CHARS);
        let error = Error::new(kind, format!("Cannot {action}. MediaWiki says {said}"), hint);
        // The wiki may have failed after its database took the change.
        let is_unknown = is_of_write && code.starts_with("internal_api_error");
        if is_unknown { error.perhaps_written() } else { error }
    }
}

fn meaning(code: &str) -> (ErrorKind, &'static str) {
    use ErrorKind::*;
    match code {
        "assertuserfailed" | "readapidenied" | "badtoken" | "mustbeloggedin" => (
            Unauthorized,
            "Set MEDIAWIKI_USER and MEDIAWIKI_PASSWORD to a login from Special:BotPasswords. \
             MEDIAWIKI_TOKEN works only where the wiki has the OAuth extension.",
        ),
        _ if code.starts_with("mwoauth-") => (Unauthorized, "Renew the OAuth token."),
        "permissiondenied" | "cantcreate" | "cantmove" | "noedit" | "writeapidenied" => (
            Forbidden,
            "The account lacks this right, or its bot password lacks the grant: check \
             Special:BotPasswords.",
        ),
        _ if code.contains("protected") => {
            (Forbidden, "The page is protected. Ask one of the wiki's administrators.")
        }
        "blocked" | "autoblocked" => (Forbidden, "Ask an administrator to lift the block."),
        "abusefilter-warning" => (
            Forbidden,
            "Nothing was saved. The same call may pass when it is made again, so show this \
             warning to the user first.",
        ),
        _ if code.starts_with("abusefilter") || code.contains("blacklist") => {
            (Forbidden, "One of the wiki's filters refuses this. Change it, or ask the user.")
        }
        "ratelimited" => (RateLimited, "Nothing was written. Wait a minute, then retry."),
        "readonly" => (Locked, "The wiki is read-only for now. Retry later."),
        "contenttoobig" | "file-too-large" => (TooLarge, "Split it into several smaller ones."),
        "articleexists" | "redirectexists" => (AlreadyExists, "Choose another title."),
        "missingtitle" | "nosuchrevid" => (NotFound, "Search the wiki for the page."),
        "uploaddisabled" => (Unsupported, "Ask the wiki's operator to turn uploads on."),
        "filetype-banned" | "filetype-missing" | "verification-error" | "empty-file" => {
            (InvalidArgument, "Use a kind of file that the wiki's page Special:Upload allows.")
        }
        _ if code.starts_with("internal_api_error") => {
            (Unavailable, "Retry in a moment, or ask the wiki's operator.")
        }
        _ => (InvalidArgument, "Correct the call by what MediaWiki says, then retry."),
    }
}
