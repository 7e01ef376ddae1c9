//! What comes back from a request: an answer, or the reason why there is none.

use std::error::Error;

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use rustls::CertificateError;
use wikismith_wiki::ErrorKind;

pub const CERTIFICATE_HINT: &str = "Pass the server's certificate, or that of its authority, with \
    --ca-file. It must be in date, and have the server's name as a subjectAltName.";

/// A whole answer, of any status.
#[derive(Debug)]
pub struct Answer {
    pub status: StatusCode,
    pub body: Vec<u8>,
    pub(crate) headers: HeaderMap,
}

impl Answer {
    /// `None` also for a value that is not plain ASCII.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn has_header(&self, name: &str) -> bool {
        self.headers.contains_key(name)
    }

    pub fn is_json(&self) -> bool {
        self.header("content-type").is_some_and(|media| media.starts_with("application/json"))
    }

    /// Whether a write that got this answer may have been made, although it is no success. A
    /// server can fail after it has saved, and a gateway can give up while the server goes on.
    pub fn leaves_outcome_unknown(&self) -> bool {
        self.status.is_server_error()
    }
}

/// A request that got no whole answer. It displays as the innermost error, such as "Connection
/// refused", since the outer ones only repeat the URL.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{detail}")]
pub struct NoAnswer {
    pub cause: Cause,
    detail: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// The request could not be prepared, as on a system that has no certificates.
    Setup,
    /// The server showed a certificate that we do not accept.
    Certificate,
    /// No connection came about.
    Unreachable,
    /// The server had the request, and was silent for too long.
    Timeout,
    /// The connection broke before the answer was whole.
    Cut,
    /// The answer is over the size that the connection allows.
    TooLarge,
}

impl NoAnswer {
    pub(crate) fn new(cause: Cause, error: &(dyn Error + 'static)) -> Self {
        let innermost = std::iter::successors(Some(error), |&error| inner(error)).last();
        let innermost = innermost.unwrap_or(error);
        let Some(rustls::Error::InvalidCertificate(fault)) = innermost.downcast_ref() else {
            return Self { cause, detail: innermost.to_string() };
        };
        let detail = match fault {
            CertificateError::UnknownIssuer | CertificateError::BadSignature => {
                "no authority that we trust has signed it".to_owned()
            }
            CertificateError::Other(other) => format!("it may be self-signed ({other})"),
            fault => fault.to_string(),
        };
        let detail = format!("its certificate is not accepted: {detail}");
        Self { cause: Cause::Certificate, detail }
    }

    pub(crate) fn too_large(limit: u64) -> Self {
        Self { cause: Cause::TooLarge, detail: format!("the answer has over {} MiB", limit >> 20) }
    }

    pub(crate) fn out_of_time() -> Self {
        Self { cause: Cause::Timeout, detail: "every attempt failed, and time ran out".to_owned() }
    }

    /// The error to show, given a wiki's own words for a server that does not answer.
    pub fn to_error(&self, message: String, hint: &str) -> wikismith_wiki::Error {
        let (kind, hint) = match self.cause {
            Cause::Setup => {
                (ErrorKind::Unavailable, "Install the system's CA certificates, or pass --ca-file.")
            }
            Cause::Certificate => (ErrorKind::Unavailable, CERTIFICATE_HINT),
            Cause::TooLarge => (ErrorKind::TooLarge, "Split the text over several pages."),
            Cause::Unreachable | Cause::Timeout | Cause::Cut => (ErrorKind::Unavailable, hint),
        };
        wikismith_wiki::Error::new(kind, message, hint)
    }

    /// Whether a write that ended like this may have been made all the same.
    pub fn leaves_outcome_unknown(&self) -> bool {
        matches!(self.cause, Cause::Timeout | Cause::Cut | Cause::TooLarge)
    }
}

/// An I/O error's `source` skips the error that it wraps, which is the one that says why.
fn inner<'a>(error: &'a (dyn Error + 'static)) -> Option<&'a (dyn Error + 'static)> {
    match error.downcast_ref::<std::io::Error>().and_then(std::io::Error::get_ref) {
        Some(wrapped) => Some(wrapped),
        None => error.source(),
    }
}
