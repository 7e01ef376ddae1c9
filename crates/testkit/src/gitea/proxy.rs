//! A proxy before the real server, for the faults that a real server will not show on demand.

use std::sync::Arc;

use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use reqwest::blocking::Client;
use tokio::runtime::Runtime;

use super::instance::Gitea;
use crate::http::http_client;

/// What becomes of one request.
pub enum Fault {
    None,
    /// Answers with this status and body. The server never sees the request.
    Answer(u16, String),
    /// Answers 307 with this `Location`.
    Redirect(String),
    /// The server carries the request out, and then the connection is cut.
    LoseAnswer,
    /// Replaces the first text by the second in the server's answer.
    Replace(&'static str, &'static str),
}

pub struct Proxy {
    pub url: String,
    _runtime: Runtime,
}

impl Proxy {
    /// `rule` is given each request's method and its path with the query. It may block.
    pub fn start(
        gitea: &'static Gitea,
        rule: impl Fn(&str, &str) -> Fault + Send + Sync + 'static,
    ) -> Self {
        Self::before(gitea.url(), rule)
    }

    /// A proxy in front of any server.
    pub fn before(
        server: &'static str,
        rule: impl Fn(&str, &str) -> Fault + Send + Sync + 'static,
    ) -> Self {
        let shared = Arc::new((rule, http_client()));
        let handler = move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| async move {
            let work = move || {
                let (rule, http) = &*shared;
                let fault = rule(method.as_str(), &uri.to_string());
                relay(fault, http, method, &format!("{server}{uri}"), headers, body)
            };
            let answer = tokio::task::spawn_blocking(work).await.expect("the rule does not panic");
            // Unwinding ends the connection's task, and with it the connection.
            answer.unwrap_or_else(|| std::panic::resume_unwind(Box::new("cut")))
        };
        let app = axum::Router::new().fallback(handler).layer(DefaultBodyLimit::disable());
        let (url, runtime) = crate::http::serve_on_loopback(app);
        Self { url, _runtime: runtime }
    }
}

fn relay(
    fault: Fault,
    http: &Client,
    method: Method,
    url: &str,
    mut headers: HeaderMap,
    body: Bytes,
) -> Option<Response> {
    match fault {
        Fault::Answer(status, body) => {
            return Some((StatusCode::from_u16(status).expect("a status"), body).into_response());
        }
        Fault::Redirect(to) => {
            return Some(axum::response::Redirect::temporary(&to).into_response());
        }
        _ => {}
    }
    drop_framing(&mut headers);
    let answer = http.request(method, url).headers(headers).body(body).send();
    let answer = answer.expect("Gitea answers");
    let (status, mut headers) = (answer.status(), answer.headers().clone());
    drop_framing(&mut headers);
    let body = answer.bytes().expect("Gitea's answer is whole");
    let body = match fault {
        Fault::LoseAnswer => return None,
        Fault::Replace(old, new) => String::from_utf8_lossy(&body).replace(old, new).into(),
        _ => body,
    };
    Some((status, headers, body).into_response())
}

fn drop_framing(headers: &mut HeaderMap) {
    for name in [header::CONTENT_LENGTH, header::TRANSFER_ENCODING, header::ACCEPT_ENCODING] {
        headers.remove(name);
    }
}
