//! What each status that is no success means when XWiki, or a proxy before it, sends it.

use wikismith_remote::{Address, StatusCode};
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
