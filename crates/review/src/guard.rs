//! What every request must pass, signed in or not, and what every answer says to the browser.

use std::sync::Arc;

use axum::RequestExt;
use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use crate::auth::Auth;
use crate::frame;

const HEADERS: [(HeaderName, &str); 5] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
         connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // With no-referrer, a browser would leave the origin out of our own forms too.
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

pub async fn check_origin(State(auth): State<Arc<Auth>>, request: Request, next: Next) -> Response {
    let mut response = if !(auth.is_addressed_to_us)(request.headers()) {
        let hint = "Start the server with --allowed-host NAME for each name that people use.";
        frame::refusal(StatusCode::FORBIDDEN, "The Host or Origin is not this server's", hint)
    } else if request.method() == Method::POST && !is_from_our_page(request.headers()) {
        let hint = "Use the buttons of the review page itself.";
        frame::refusal(StatusCode::FORBIDDEN, "This form was sent from another site", hint)
    } else {
        next.run(request).await
    };
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Waits for all of a form, so that a client which stalls cannot hold its connection.
pub async fn await_form(State(auth): State<Arc<Auth>>, request: Request, next: Next) -> Response {
    let (head, body) = request.with_limited_body().into_parts();
    match tokio::time::timeout(auth.patience, to_bytes(body, usize::MAX)).await {
        Ok(Ok(form)) => next.run(Request::from_parts(head, Body::from(form))).await,
        Ok(Err(_)) => StatusCode::PAYLOAD_TOO_LARGE.into_response(),
        Err(_) => StatusCode::REQUEST_TIMEOUT.into_response(),
    }
}

/// Another port of this machine is another origin too, though it gets the same cookies.
fn is_from_our_page(headers: &HeaderMap) -> bool {
    let text = |name| headers.get(name)?.to_str().ok();
    let origin = text(header::ORIGIN).and_then(|origin| origin.split_once("://"));
    origin
        .zip(text(header::HOST))
        .is_some_and(|((_, origin), host)| origin.eq_ignore_ascii_case(host))
}
