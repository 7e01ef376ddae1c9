//! Trading a token for a cookie, from a link or from the form that asks for one. The server keeps
//! no session, so the cookie is good at every replica.

use std::sync::Arc;

use askama::Template;
use axum::extract::{Query, Request, State};
use axum::http::{HeaderMap, HeaderValue, Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use axum_extra::extract::Form;
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use serde::Deserialize;
use wikismith_auth::{Pass, Role};
use wikismith_wiki::{Error, digest};

use crate::auth::Auth;
use crate::frame;
use crate::url::{FIRST_VIEW, PATH, Url};

const TOKEN: &str = "token";

/// The tokens cannot be read. Only the log is told why, since the visitor is nobody yet.
pub struct Unavailable(Error);

impl From<Error> for Unavailable {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

impl IntoResponse for Unavailable {
    fn into_response(self) -> Response {
        tracing::error!("{}", self.0);
        let message = "Nobody can be signed in just now";
        frame::refusal(StatusCode::SERVICE_UNAVAILABLE, message, "The server's log says why.")
    }
}

type Answer = Result<Response, Unavailable>;

#[derive(Deserialize)]
pub struct Credentials {
    #[serde(default)]
    token: String,
    /// The view to go on to, with its query.
    #[serde(default)]
    next: String,
}

/// Lets only a reviewer through, whose [`Client`](wikismith_tools::Client) it adds to the request.
pub async fn require(
    State(auth): State<Arc<Auth>>,
    jar: CookieJar,
    mut request: Request,
    next: Next,
) -> Answer {
    let wanted = || match *request.method() {
        Method::POST => Url::of(FIRST_VIEW),
        _ => next_view(request.uri().path_and_query().map_or("", |address| address.as_str())),
    };
    let in_link = Query::<Credentials>::try_from_uri(request.uri()).ok();
    // A link with a wrong token must not pass for a sign-in where someone else is signed in.
    if let Some(link) =
        in_link.filter(|link| !link.token.is_empty() && request.method() != Method::POST)
    {
        return trade(&auth, request.headers(), &link.token, &wanted());
    }
    let pass =
        jar.get(&cookie_name(request.headers())).map(|cookie| Pass::from_cookie(cookie.value()));
    match pass.as_ref().map(|pass| auth.reviewer(pass)).transpose()?.flatten() {
        Some(reviewer) => {
            request.extensions_mut().insert(auth.client(&reviewer));
            Ok(next.run(request).await)
        }
        None if pass.is_some() || auth.keyring.has(|holder| holder.role == Role::Review)? => {
            ask_for_token(&wanted(), pass.is_some())
        }
        None => {
            let hint =
                "Give someone a token for it, with `wikismith token add NAME --role review`.";
            Ok(frame::refusal(StatusCode::NOT_FOUND, "This server has no review page", hint))
        }
    }
}

pub async fn sign_in(
    State(auth): State<Arc<Auth>>,
    headers: HeaderMap,
    Form(form): Form<Credentials>,
) -> Answer {
    trade(&auth, &headers, &form.token, &next_view(&form.next))
}

pub async fn sign_out(
    State(auth): State<Arc<Auth>>,
    headers: HeaderMap,
    jar: CookieJar,
) -> impl IntoResponse {
    (jar.remove(cookie(&auth, &headers, "")), Redirect::to(&format!("{PATH}/{FIRST_VIEW}")))
}

fn trade(auth: &Auth, headers: &HeaderMap, token: &str, next: &Url) -> Answer {
    // In an address, a `+` that nobody has escaped reads as a space.
    for pass in [token.trim(), &token.replace(' ', "+")].map(Pass::of) {
        if auth.reviewer(&pass)?.is_some() {
            let jar = CookieJar::new().add(cookie(auth, headers, pass.as_cookie()));
            return Ok((jar, Redirect::to(&format!("{PATH}/{next}"))).into_response());
        }
    }
    ask_for_token(next, true)
}

/// Cookies are shared among the ports of a host, so each server's has a name of its own.
fn cookie_name(headers: &HeaderMap) -> String {
    let host = headers.get(header::HOST).map_or(&[][..], HeaderValue::as_bytes);
    format!("wikismith-{}", &digest(host)[..8])
}

fn cookie(auth: &Auth, headers: &HeaderMap, value: &str) -> Cookie<'static> {
    let is_proxied = headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
    Cookie::build((cookie_name(headers), value.to_owned()))
        .path(PATH)
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(is_proxied || (auth.is_https)(headers))
        .build()
}

/// The view that `address` names, without any token. It never leads out of the review page.
fn next_view(address: &str) -> Url {
    let address = address.strip_prefix(PATH).unwrap_or(address).trim_start_matches('/');
    let (view, query) = address.split_once('?').unwrap_or((address, ""));
    if !view.bytes().all(|letter| letter.is_ascii_lowercase()) {
        return Url::of(FIRST_VIEW);
    }
    let pairs = form_urlencoded::parse(query.as_bytes()).filter(|(name, _)| name != TOKEN);
    pairs.fold(Url::of(if view.is_empty() { FIRST_VIEW } else { view }), |url, (name, value)| {
        url.with(&name, value)
    })
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct SignIn<'a> {
    next: &'a Url,
    is_refused: bool,
}

fn ask_for_token(next: &Url, is_refused: bool) -> Answer {
    Ok(frame::bare(
        StatusCode::UNAUTHORIZED,
        "Sign in",
        &frame::html(&SignIn { next, is_refused })?,
    ))
}
