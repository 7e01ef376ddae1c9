//! What each status that is no success means when XWiki, or a proxy before it, sends it.

use wikismith_remote::{Address, Answer, StatusCode};
use wikismith_wiki::{Error, ErrorKind};

/// A reply's body is never quoted: a proxy's error page may echo the request's headers.
pub(crate) fn refusal(address: &Address, action: &str, status: StatusCode) -> Error {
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
        429 => (RateLimited, "the server asks for fewer requests", "Wait a minute, then retry."),
        500..=599 => (Unavailable, "the server failed", "See XWiki's log, or retry later."),
        400 => (
            ErrorKind::InvalidArgument,
            "the server did not accept the request",
            "Tomcat refuses page names with `/` or `\\` by default: rename such a page in XWiki.",
        ),
        _ => (Unavailable, "the server has no such service", "Check XWIKI_URL and XWIKI_WIKI."),
    };
    Error::new(kind, format!("Cannot {action} at {address}: {cause} ({status})"), hint)
}

/// From 14.10 on, XWiki checks the size and the type of each upload.
pub(crate) fn refusal_of_file(address: &Address, action: &str, status: StatusCode) -> Error {
    let (kind, cause, hint) = match status {
        StatusCode::PAYLOAD_TOO_LARGE => (
            ErrorKind::TooLarge,
            "the file is over the size that XWiki, or a proxy before it, allows",
            "Attach a smaller file, or ask an administrator to raise the upload limit.",
        ),
        StatusCode::UNSUPPORTED_MEDIA_TYPE => (
            ErrorKind::InvalidArgument,
            "XWiki does not allow files of this type",
            "Attach it in another format, or ask an administrator to allow the type.",
        ),
        _ => return refusal(address, action, status),
    };
    Error::new(kind, format!("Cannot {action} at {address}: {cause} ({status})"), hint)
}

/// The web interface answers a missing right with its login page, or with a page that says so.
pub(crate) fn refusal_on_web(address: &Address, action: &str, answer: &Answer) -> Error {
    let (status, location) = (answer.status, answer.header("location").unwrap_or_default());
    let (kind, cause, hint) = match status.as_u16() {
        _ if location.contains("xpage=resubmit") => (
            ErrorKind::Unavailable,
            "XWiki did not accept the form's token",
            "Retry. This needs XWiki 14.10.8, 15.2 or later.",
        ),
        200..=399 | 401 | 403 => (
            ErrorKind::Forbidden,
            "XWiki's web interface did not carry it out for the service account",
            "Check that the account may edit and delete there, and that any proxy lets Basic \
             logins through to /bin.",
        ),
        _ => return refusal(address, action, status),
    };
    Error::new(kind, format!("Cannot {action} at {address}: {cause} ({status})"), hint)
}
