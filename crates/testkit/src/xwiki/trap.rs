//! Faults for the stand-in to show, and the requests that they wait for.

use axum::http::{Method, Uri};

use super::wiki::Wiki;

/// What a request is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Call {
    /// The root of the REST API.
    Root,
    Page,
    History,
    Revision,
    /// A list or a search.
    Query,
    /// A save with a change of its own.
    Edit,
    /// A save whose comment calls it a repair.
    Repair,
    Delete,
    /// A form of the web interface.
    Form,
}

impl Call {
    pub(super) fn of(method: &Method, uri: &Uri, body: &[u8]) -> Self {
        let segments: Vec<&str> = uri.path().split('/').collect();
        match (method.as_str(), &segments[..]) {
            ("PUT", _) if String::from_utf8_lossy(body).contains(" repairs ") => Self::Repair,
            ("PUT", _) => Self::Edit,
            ("DELETE", _) => Self::Delete,
            ("POST", _) => Self::Form,
            (_, [.., "rest", ""]) => Self::Root,
            (_, [.., "pages", _, "history"]) => Self::History,
            (_, [.., "pages", _, "history", _]) => Self::Revision,
            (_, [.., "pages", _]) => Self::Page,
            _ => Self::Query,
        }
    }
}

/// What becomes of one request.
pub enum Trap {
    /// Changes the wiki just before the request is served.
    Before(Box<dyn FnOnce(&mut Wiki) + Send>),
    /// Changes the wiki after the request is served, before its answer is sent.
    After(Box<dyn FnOnce(&mut Wiki) + Send>),
    /// Answers with this status and a web page that echoes the request's headers.
    Page(u16),
    /// Answers with this status, these headers and this body.
    Answer(u16, Vec<(String, String)>, String),
    LoginRedirect,
    /// Neither serves the request nor answers.
    Hang,
    /// Serves the request, and never answers.
    LoseAnswer,
}

impl Trap {
    pub fn before(change: impl FnOnce(&mut Wiki) + Send + 'static) -> Self {
        Self::Before(Box::new(change))
    }

    pub fn after(change: impl FnOnce(&mut Wiki) + Send + 'static) -> Self {
        Self::After(Box::new(change))
    }
}
