//! What surrounds every view: the header, and the page that an error gets.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{Html, IntoResponse, Redirect, Response};
use wikismith_wiki::{Error, ErrorKind, Result};

use crate::url::{PATH, Url};
use crate::visit::Visit;

/// How often a view asks for news, where that costs a request to a server and where it does not.
const REMOTE_SECONDS: u32 = 20;
const LOCAL_SECONDS: u32 = 2;
/// Each with the view that starts it, and its name.
const TABS: [(Tab, &str, &str); 4] = [
    (Tab::Changes, "changes", "Changes"),
    (Tab::Proposals, "proposals", "Proposals"),
    (Tab::Pages, "pages", "Pages"),
    (Tab::Health, "health", "Health"),
];

/// The part of the page that a view belongs to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tab {
    Changes,
    Proposals,
    Pages,
    Health,
}

/// What a view answers with.
pub enum Shown {
    Page { status: StatusCode, title: String, body: String },
    GoTo(Url),
    Other(Response),
}

pub fn html(template: &impl Template) -> Result<String> {
    template.render().map_err(|cause| {
        let message = format!("Cannot show this view: {cause}");
        Error::new(ErrorKind::Internal, message, "Please report this.")
    })
}

impl Shown {
    pub fn page(title: impl ToString, template: &impl Template) -> Result<Self> {
        Ok(Self::Page { status: StatusCode::OK, title: title.to_string(), body: html(template)? })
    }

    /// The same page, as the answer to a request that has failed so.
    #[must_use]
    pub fn failing(self, kind: ErrorKind) -> Self {
        match self {
            Self::Page { title, body, .. } => Self::Page { status: status_of(kind), title, body },
            other => other,
        }
    }
}

#[derive(Template)]
#[template(path = "frame.html")]
struct Frame<'a> {
    title: &'a str,
    body: &'a str,
    header: Option<Header<'a>>,
}

struct Header<'a> {
    visit: &'a Visit,
    tab: Tab,
    wikis: Vec<String>,
    open_proposals: usize,
    seconds: u32,
}

#[derive(Template)]
#[template(path = "error.html")]
struct Failure<'a> {
    message: &'a str,
    hint: &'a str,
}

fn respond(status: StatusCode, frame: &Frame<'_>) -> Response {
    html(frame).map_or_else(
        |_| StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        |page| (status, Html(page)).into_response(),
    )
}

/// For a request that has not been let in, so it says nothing of the wikis.
pub fn bare(status: StatusCode, title: &str, body: &str) -> Response {
    respond(status, &Frame { title, body, header: None })
}

pub fn refusal(status: StatusCode, message: &str, hint: &str) -> Response {
    bare(status, message, &html(&Failure { message, hint }).unwrap_or_default())
}

/// The error as a sentence, without its full stop.
pub fn sentence(error: &Error) -> String {
    let mut letters = error.cause().trim_end_matches('.').chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn around(visit: &Visit, tab: Tab, shown: Result<Shown>) -> Response {
    let (status, title, body) = match shown {
        Ok(Shown::GoTo(url)) => return Redirect::to(&url.to_string()).into_response(),
        Ok(Shown::Other(response)) => return response,
        Ok(Shown::Page { status, title, body }) => (status, title, body),
        Err(error) => {
            let body = html(&Failure { message: &sentence(&error), hint: &error.hint.to_string() });
            (status_of(error.kind), "That did not work".to_owned(), body.unwrap_or_default())
        }
    };
    let mut wikis = visit.app.wikis.names();
    // A forge lists a pattern, which is no wiki.
    wikis.retain(|name| !name.contains('/'));
    if !wikis.contains(&visit.wiki) && visit.wiki.contains('/') {
        wikis.push(visit.wiki.clone());
    }
    // The list of proposals shows its own failure, so here that only costs the count.
    let open = visit.call(|call| call.list_proposals(false)).unwrap_or_default();
    let is_remote = |wiki: &str| visit.app.wikis.is_remote(wiki);
    let asks_server = match tab {
        Tab::Proposals => open.iter().any(|proposal| is_remote(&proposal.wiki)),
        Tab::Changes => is_remote(&visit.wiki),
        Tab::Pages | Tab::Health => false,
    };
    let seconds = if asks_server { REMOTE_SECONDS } else { LOCAL_SECONDS };
    let header = Some(Header { visit, tab, wikis, open_proposals: open.len(), seconds });
    respond(status, &Frame { title: &title, body: &body, header })
}

fn status_of(kind: ErrorKind) -> StatusCode {
    match kind {
        ErrorKind::NotFound => StatusCode::NOT_FOUND,
        ErrorKind::Forbidden => StatusCode::FORBIDDEN,
        ErrorKind::VersionConflict | ErrorKind::AlreadyExists => StatusCode::CONFLICT,
        ErrorKind::Unauthorized
        | ErrorKind::Unavailable
        | ErrorKind::Locked
        | ErrorKind::RateLimited => StatusCode::SERVICE_UNAVAILABLE,
        ErrorKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::BAD_REQUEST,
    }
}
