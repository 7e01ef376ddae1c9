//! What a request must pass before it reaches a view, and what every answer says to the browser.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::any;
use wikismith_auth::{Identity, Keyring, Pass, Role};
use wikismith_tools::{App, Client};
use wikismith_wiki::Result;

use crate::request::{Arguments, Visit};
use crate::sign_in::{self, Cookie, SIGN_IN, SIGN_OUT, TOKEN};
use crate::url::PATH;
use crate::{frame, routes};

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

type RequestCheck = Box<dyn Fn(&HeaderMap) -> bool + Send + Sync>;

pub struct Auth {
    pub app: Arc<App>,
    /// It is asked at each request, so a token that is revoked ends its visit at once.
    pub keyring: Arc<Keyring>,
    pub sees_commits: bool,
    /// Whether the browser has sent a request by TLS.
    pub is_https: RequestCheck,
    /// How long a form may take to arrive.
    pub patience: Duration,
    pub is_addressed_to_us: RequestCheck,
}

impl Auth {
    pub fn routes(self) -> Router {
        let paths = [PATH.to_owned(), format!("{PATH}/"), format!("{PATH}/{{view}}")];
        paths
            .iter()
            .fold(Router::new(), |routes, path| routes.route(path, any(handle)))
            .with_state(Arc::new(self))
    }

    /// The first of these that is a reviewer's, with its holder.
    fn reviewer(
        &self,
        passes: impl IntoIterator<Item = Pass>,
    ) -> Result<Option<(Pass, Arc<Identity>)>> {
        for pass in passes {
            if let Some(holder) =
                self.keyring.holder_of_pass(&pass)?.filter(|one| one.role == Role::Review)
            {
                return Ok(Some((pass, holder)));
            }
        }
        Ok(None)
    }

    async fn answer(self: Arc<Self>, request: Request) -> Result<Response> {
        let (head, body) = request.into_parts();
        let view = head.uri.path().strip_prefix(PATH).unwrap_or_default().trim_start_matches('/');
        let view = if view.is_empty() { routes::FIRST } else { view }.to_owned();
        let mut arguments = Arguments::parse(head.uri.query().unwrap_or_default().as_bytes());
        let is_post = head.method == Method::POST;
        if !(self.is_addressed_to_us)(&head.headers) {
            let hint = "Start the server with --allowed-host NAME for each name that people use.";
            return Ok(frame::refusal(
                StatusCode::FORBIDDEN,
                "The Host or Origin is not this server's",
                hint,
            ));
        } else if let Some(asset) = routes::asset(&view) {
            return Ok(asset);
        } else if is_post && !is_from_our_page(&head.headers) {
            let hint = "Use the buttons of the review page itself.";
            return Ok(frame::refusal(
                StatusCode::FORBIDDEN,
                "This form was sent from another site",
                hint,
            ));
        } else if is_post {
            match tokio::time::timeout(self.patience, to_bytes(body, FORM_BYTES)).await {
                Ok(Ok(form)) => arguments.extend(Arguments::parse(&form)),
                Ok(Err(_)) => return Ok(StatusCode::PAYLOAD_TOO_LARGE.into_response()),
                Err(_) => return Ok(StatusCode::REQUEST_TIMEOUT.into_response()),
            }
        }

        let cookie = Cookie::of(&head.headers, (self.is_https)(&head.headers));
        let next = sign_in::next_view(&view, &arguments, is_post);
        let token = arguments.get(TOKEN).filter(|_| !is_post || view == SIGN_IN);
        // In an address, a `+` that nobody has escaped reads as a space.
        let spellings =
            token.into_iter().flat_map(|token| [token.trim().to_owned(), token.replace(' ', "+")]);
        if let Some((pass, _)) = self.reviewer(spellings.map(|token| Pass::of(&token)))? {
            return Ok((cookie.set(&pass), Redirect::to(&format!("{PATH}/{next}"))).into_response());
        } else if is_post && view == SIGN_OUT {
            return Ok((cookie.clear(), Redirect::to(&format!("{PATH}/{next}"))).into_response());
        }
        // A link with a wrong token must not pass for a sign-in where someone else is signed in.
        let signed_in = if token.is_none() { self.reviewer(cookie.passes())? } else { None };
        let Some((_, identity)) = signed_in else {
            let has_tried = token.is_some() || cookie.passes().next().is_some();
            if has_tried || self.keyring.has(|holder| holder.role == Role::Review)? {
                return sign_in::form(&next, has_tried);
            }
            let hint =
                "Give someone a token for it, with `wikismith token add NAME --role review`.";
            return Ok(frame::refusal(
                StatusCode::NOT_FOUND,
                "This server has no review page",
                hint,
            ));
        };
        if view == SIGN_IN || head.uri.path() != format!("{PATH}/{view}") {
            return Ok(Redirect::to(&format!("{PATH}/{next}")).into_response());
        }

        let client = Client {
            sees_commits: self.sees_commits,
            ..self.app.remote_client(&identity, "review")
        };
        let run =
            move || routes::answer(&Visit::new(&self.app, &client, arguments), &view, is_post);
        Ok(tokio::task::spawn_blocking(run).await.unwrap_or_else(|_| {
            frame::refusal(
                StatusCode::INTERNAL_SERVER_ERROR,
                "This view failed unexpectedly",
                "This is a fault in Wikismith; please report it.",
            )
        }))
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
    let mut response = auth.answer(request).await.unwrap_or_else(|error| {
        tracing::error!("{error}");
        frame::refusal(
            StatusCode::SERVICE_UNAVAILABLE,
            "Nobody can be signed in just now",
            "The server's log says why.",
        )
    });
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
