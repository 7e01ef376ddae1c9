//! What a request must pass before it reaches a view, and what every answer says to the browser.

use std::sync::Arc;

use axum::Router;
use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::any;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use wikismith_tools::{App, Client};
use wikismith_wiki::{Error, ErrorKind, Result};

use crate::request::{Arguments, Visit};
use crate::url::PATH;
use crate::{frame, routes};

const SECRET: &str = "token";
const FORM_BYTES: usize = 64 << 10;
const HEADERS: [(HeaderName, &str); 5] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    // With no-referrer, a browser would leave the origin out of our own forms too.
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
    (HeaderName::from_static("cross-origin-resource-policy"), "same-origin"),
];

type HostCheck = Box<dyn Fn(&HeaderMap) -> bool + Send + Sync>;

pub struct Auth {
    app: Arc<App>,
    client: Client,
    /// What the cookie holds. It is made from the secret, which therefore is stored nowhere.
    pass: String,
    is_addressed_to_us: HostCheck,
}

pub fn new_secret() -> Result<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).map_err(|cause| {
        Error::new(ErrorKind::Unavailable, format!("Cannot make a secret: {cause}"), "Retry.")
    })?;
    Ok(hex(&bytes))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn pass_for(secret: &str) -> String {
    hex(&Sha256::digest(format!("wikismith review {secret}")))
}

impl Auth {
    pub fn new(
        app: Arc<App>,
        secret: &str,
        sees_commits: bool,
        is_addressed_to_us: HostCheck,
    ) -> Self {
        // The person in charge needs nobody's approval.
        let client = Client {
            needs_approval: false,
            is_confined: true,
            sees_commits,
            ..app.local_client("review")
        };
        Self { app, client, pass: pass_for(secret), is_addressed_to_us }
    }

    pub fn routes(self) -> Router {
        let paths = [PATH.to_owned(), format!("{PATH}/"), format!("{PATH}/{{view}}")];
        paths
            .iter()
            .fold(Router::new(), |routes, path| routes.route(path, any(handle)))
            .with_state(Arc::new(self))
    }

    fn accepts(&self, pass: &str) -> bool {
        pass.as_bytes().ct_eq(self.pass.as_bytes()).into()
    }

    /// Cookies are shared among the ports of a host, so each server's has a name of its own.
    fn cookie_name(headers: &HeaderMap) -> String {
        let host = headers.get(header::HOST).map_or(&[][..], HeaderValue::as_bytes);
        format!("wikismith-{}", hex(&Sha256::digest(host)[..4]))
    }

    fn has_cookie(&self, headers: &HeaderMap) -> bool {
        let name = Self::cookie_name(headers);
        let lines = headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
        let mut cookies = lines
            .flat_map(|line| line.split(';'))
            .filter_map(|cookie| cookie.trim().split_once('='));
        cookies.any(|(own, value)| own == name && self.accepts(value))
    }

    /// Trades the secret in the address for a cookie.
    fn admit(&self, headers: &HeaderMap, view: &str, arguments: &Arguments) -> Response {
        let is_secure = headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
        let cookie = format!(
            "{}={}; Path={PATH}; HttpOnly; SameSite=Lax{}",
            Self::cookie_name(headers),
            self.pass,
            if is_secure { "; Secure" } else { "" }
        );
        let address = format!("{PATH}/{view}{}", arguments.query_without(SECRET));
        ([(header::SET_COOKIE, cookie)], Redirect::to(&address)).into_response()
    }

    async fn answer(self: Arc<Self>, request: Request) -> Response {
        let (head, body) = request.into_parts();
        let view = head
            .uri
            .path()
            .strip_prefix(PATH)
            .unwrap_or_default()
            .trim_start_matches('/')
            .to_owned();
        let mut arguments = Arguments::parse(head.uri.query().unwrap_or_default().as_bytes());
        let is_post = head.method == Method::POST;
        if !(self.is_addressed_to_us)(&head.headers) {
            let hint = "Start the server with --allowed-host NAME for each name that people use.";
            return frame::refusal(
                StatusCode::FORBIDDEN,
                "The Host or Origin is not this server's",
                hint,
            );
        } else if let Some(asset) = routes::asset(&view) {
            return asset;
        } else if arguments
            .get(SECRET)
            .is_some_and(|secret| !is_post && self.accepts(&pass_for(secret)))
        {
            return self.admit(
                &head.headers,
                if view.is_empty() { routes::FIRST } else { &view },
                &arguments,
            );
        } else if !self.has_cookie(&head.headers) {
            let hint = "Open the whole address that `wikismith review` printed. On a shared server, add ?token= and its MCP_REVIEW_TOKEN.";
            return frame::refusal(StatusCode::UNAUTHORIZED, "This page needs its secret", hint);
        } else if is_post && !is_from_our_page(&head.headers) {
            return frame::refusal(
                StatusCode::FORBIDDEN,
                "This form was sent from another site",
                "Use the buttons of the review page itself.",
            );
        } else if view.is_empty() {
            return Redirect::to(&format!("{PATH}/{}", routes::FIRST)).into_response();
        }
        if is_post {
            let Ok(form) = to_bytes(body, FORM_BYTES).await else {
                return StatusCode::PAYLOAD_TOO_LARGE.into_response();
            };
            arguments.extend(Arguments::parse(&form));
        }
        let run =
            move || routes::answer(&Visit::new(&self.app, &self.client, arguments), &view, is_post);
        tokio::task::spawn_blocking(run).await.unwrap_or_else(|_| {
            frame::refusal(
                StatusCode::INTERNAL_SERVER_ERROR,
                "This view failed unexpectedly",
                "This is a fault in Wikismith; please report it.",
            )
        })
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

async fn handle(State(auth): State<Arc<Auth>>, request: Request) -> Response {
    let mut response = auth.answer(request).await;
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
