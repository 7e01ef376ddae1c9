//! Trading a token for a cookie, from a link or from the form that asks for one.

use askama::Template;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::response::Response;
use wikismith_auth::Pass;
use wikismith_wiki::{Result, digest};

use crate::request::Arguments;
use crate::url::PATH;
use crate::{frame, routes};

pub const TOKEN: &str = "token";
pub const SIGN_IN: &str = "sign-in";
pub const SIGN_OUT: &str = "sign-out";

/// The cookie of one request. The server keeps no session, so it is good at every replica.
pub struct Cookie<'a> {
    headers: &'a HeaderMap,
    name: String,
    is_secure: bool,
}

impl<'a> Cookie<'a> {
    pub fn of(headers: &'a HeaderMap, is_https: bool) -> Self {
        // Cookies are shared among the ports of a host, so each server's has a name of its own.
        let host = headers.get(header::HOST).map_or(&[][..], HeaderValue::as_bytes);
        let is_proxied = headers.get("x-forwarded-proto").is_some_and(|scheme| scheme == "https");
        Self {
            headers,
            name: format!("wikismith-{}", &digest(host)[..8]),
            is_secure: is_https || is_proxied,
        }
    }

    pub fn passes(&self) -> impl Iterator<Item = Pass> {
        let lines =
            self.headers.get_all(header::COOKIE).iter().filter_map(|line| line.to_str().ok());
        let all =
            lines.flat_map(|line| line.split(';')).filter_map(|one| one.trim().split_once('='));
        all.filter(|(name, _)| *name == self.name).map(|(_, value)| Pass::from_cookie(value))
    }

    pub fn set(&self, pass: &Pass) -> [(HeaderName, String); 1] {
        self.header(pass.as_cookie())
    }

    pub fn clear(&self) -> [(HeaderName, String); 1] {
        self.header("; Max-Age=0")
    }

    fn header(&self, value: &str) -> [(HeaderName, String); 1] {
        let secure = if self.is_secure { "; Secure" } else { "" };
        [(
            header::SET_COOKIE,
            format!("{}={value}; Path={PATH}; HttpOnly; SameSite=Lax{secure}", self.name),
        )]
    }
}

/// The view to show once the visitor is signed in, with its query and without the token.
pub fn next_view(view: &str, arguments: &Arguments, is_post: bool) -> String {
    let (view, query) = match arguments.get("next").filter(|_| view == SIGN_IN) {
        Some(next) => {
            let (view, query) = next.split_once('?').unwrap_or((next, ""));
            (view, Arguments::parse(query.as_bytes()).query_without(TOKEN))
        }
        None if is_post => (routes::FIRST, String::new()),
        None => (view, arguments.query_without(TOKEN)),
    };
    let is_view = view.bytes().all(|letter| letter.is_ascii_lowercase());
    if is_view { format!("{view}{query}") } else { routes::FIRST.to_owned() }
}

#[derive(Template)]
#[template(path = "sign_in.html")]
struct Form<'a> {
    next: &'a str,
    is_refused: bool,
}

pub fn form(next: &str, is_refused: bool) -> Result<Response> {
    Ok(frame::bare(StatusCode::UNAUTHORIZED, "Sign in", &frame::html(&Form { next, is_refused })?))
}
