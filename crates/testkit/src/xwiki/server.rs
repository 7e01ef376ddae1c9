//! The stand-in's server, which serves each request or lets a trap have it.

use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri};
use axum::response::{Html, IntoResponse, Redirect, Response};
use tokio::runtime::Runtime;

use super::request::Request;
use super::rest;
use super::trap::{Call, Trap};
use super::wiki::{PASSWORD, USER, Wiki};

struct SetTrap {
    call: Call,
    is_due: fn(&Wiki) -> bool,
    trap: Trap,
}

#[derive(Default)]
struct Shared {
    context: &'static str,
    wiki: Mutex<Wiki>,
    traps: Mutex<Vec<SetTrap>>,
    requests: Mutex<Vec<String>>,
}

pub struct XWiki {
    host: String,
    shared: Arc<Shared>,
    _runtime: Runtime,
}

fn lock<T>(value: &Mutex<T>) -> MutexGuard<'_, T> {
    value.lock().expect("the stand-in has not panicked")
}

impl XWiki {
    /// A stock install, below `/xwiki`.
    pub fn start() -> Self {
        Self::start_at("/xwiki")
    }

    pub fn start_at(context: &'static str) -> Self {
        let shared = Arc::new(Shared { context, ..Shared::default() });
        let app = axum::Router::new().fallback(handle).layer(DefaultBodyLimit::disable());
        let (host, runtime) = crate::http::serve_on_loopback(app.with_state(shared.clone()));
        Self { host, shared, _runtime: runtime }
    }

    /// Such as `http://127.0.0.1:41234`.
    pub fn host(&self) -> &str {
        &self.host
    }

    pub fn url(&self) -> String {
        format!("{}{}/rest", self.host, self.shared.context)
    }

    pub fn env(&self) -> Vec<(&'static str, String)> {
        vec![
            ("XWIKI_URL", self.url()),
            ("XWIKI_MCP_SERVICE_USER", USER.to_owned()),
            ("XWIKI_MCP_SERVICE_PASSWORD", PASSWORD.to_owned()),
        ]
    }

    /// The wiki's data, for a test to set up and to check. Requests wait while it is held.
    pub fn wiki(&self) -> MutexGuard<'_, Wiki> {
        lock(&self.shared.wiki)
    }

    /// Sets a trap for the next such request that has none yet.
    pub fn trap(&self, call: Call, trap: Trap) {
        self.trap_when(call, |_| true, trap);
    }

    /// Like [`XWiki::trap`], but lets such requests pass until the wiki is in a certain state.
    pub fn trap_when(&self, call: Call, is_due: fn(&Wiki) -> bool, trap: Trap) {
        lock(&self.shared.traps).push(SetTrap { call, is_due, trap });
    }

    /// The requests so far that start with `prefix`, each as its method, path and query.
    pub fn requests(&self, prefix: &str) -> Vec<String> {
        let requests = lock(&self.shared.requests);
        requests.iter().filter(|request| request.starts_with(prefix)).cloned().collect()
    }
}

/// A test whose fault never came about has shown nothing.
impl Drop for XWiki {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            let unsprung: Vec<Call> = lock(&self.shared.traps).iter().map(|set| set.call).collect();
            assert_eq!(unsprung, [], "no request came to these traps");
        }
    }
}

async fn handle(
    State(shared): State<Arc<Shared>>,
    method: Method,
    uri: Uri,
    headers: HeaderMap,
    body: Bytes,
) -> Response {
    lock(&shared.requests).push(format!("{method} {uri}"));
    let trap = {
        let call = Call::of(&method, &uri, &body);
        let (wiki, mut traps) = (lock(&shared.wiki), lock(&shared.traps));
        let next = traps.iter().position(|set| set.call == call && (set.is_due)(&wiki));
        next.map(|next| traps.remove(next).trap)
    };
    let latency = lock(&shared.wiki).latency;
    if latency > Duration::ZERO {
        tokio::time::sleep(latency).await;
    }
    let request = Request { method: method.as_str(), uri: &uri, headers: &headers, body: &body };
    let serve = |wiki: &mut Wiki| rest::serve(wiki, shared.context, &request);
    match trap {
        None => serve(&mut lock(&shared.wiki)),
        Some(Trap::Before(change)) => {
            let mut wiki = lock(&shared.wiki);
            change(&mut wiki);
            serve(&mut wiki)
        }
        Some(Trap::After(change)) => {
            let mut wiki = lock(&shared.wiki);
            let response = serve(&mut wiki);
            change(&mut wiki);
            response
        }
        Some(Trap::Page(status)) => {
            let page = Html(format!("<html><body>{headers:?} {PASSWORD}</body></html>"));
            (StatusCode::from_u16(status).expect("a status"), page).into_response()
        }
        Some(Trap::Answer(status, headers, body)) => {
            let response = Response::builder().status(status);
            let response =
                headers.iter().fold(response, |all, (name, value)| all.header(name, value));
            response.body(body.into()).expect("a valid answer")
        }
        Some(Trap::LoginRedirect) => {
            Redirect::to("/xwiki/bin/login/XWiki/XWikiLogin").into_response()
        }
        Some(Trap::Hang) => std::future::pending().await,
        Some(Trap::LoseAnswer) => {
            drop(serve(&mut lock(&shared.wiki)));
            std::future::pending().await
        }
    }
}
