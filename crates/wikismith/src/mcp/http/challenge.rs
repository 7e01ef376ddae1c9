//! Telling a client that is refused how to get in.

use std::sync::Arc;

use axum::http::StatusCode;
use axum::http::header::WWW_AUTHENTICATE;
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use axum::{Json, Router};
use serde_json::Value;
use wikismith_auth::Role;
use wikismith_auth::oauth::{METADATA_PATH, Metadata, Verifier, scope_of};
use wikismith_reply::Budget;
use wikismith_settings::Settings;
use wikismith_wiki::{Error, ErrorKind};

#[derive(Clone)]
pub struct Challenges {
    verifier: Option<Arc<Verifier>>,
    /// The scopes that are of use on this server, the narrowest first.
    scopes: Vec<&'static str>,
}

/// A refusal's body has the keys of a tool's failure.
pub fn failure(kind: ErrorKind, message: &str, hint: &str) -> Json<Value> {
    Json(wikismith_reply::failure(&Error::new(kind, message, hint), Budget::UNBOUNDED))
}

impl Challenges {
    pub fn new(verifier: Option<Arc<Verifier>>, settings: &Settings) -> Self {
        let roles: &[Role] = match (settings.access.read_only, settings.require_approval) {
            (true, _) => &[Role::Read],
            (false, true) => &[Role::Read, Role::Propose],
            (false, false) => &[Role::Read, Role::Propose, Role::Write],
        };
        Self { verifier, scopes: roles.iter().copied().filter_map(scope_of).collect() }
    }

    /// `reason` says what is wrong with the token, if there was one.
    pub fn unauthorized(&self, reason: Option<&'static str>) -> Response {
        let error =
            reason.map(|reason| format!("error=\"invalid_token\", error_description=\"{reason}\""));
        let hint = match reason {
            Some(_) => {
                "Sign in again, or show this to whoever runs the server and ask for a new token."
            }
            None => "Send the header `Authorization: Bearer TOKEN`.",
        };
        let body = failure(ErrorKind::Unauthorized, reason.unwrap_or("The token is missing"), hint);
        (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, self.challenge(error))], body)
            .into_response()
    }

    /// It asks for all scopes, since the issuer knows which of them the person may have.
    pub fn insufficient_scope(&self, message: &str) -> Response {
        let challenge = self.challenge(Some("error=\"insufficient_scope\"".to_owned()));
        let hint = format!("Sign in again, and ask for the scopes {}.", self.scopes.join(" "));
        let body = failure(ErrorKind::Forbidden, message, &hint);
        (StatusCode::FORBIDDEN, [(WWW_AUTHENTICATE, challenge)], body).into_response()
    }

    /// Without an issuer there is nothing to point to.
    fn challenge(&self, error: Option<String>) -> String {
        let Some(verifier) = &self.verifier else { return "Bearer".to_owned() };
        let (error, url) = (
            error.map(|error| error + ", ").unwrap_or_default(),
            verifier.public_url.metadata_url(),
        );
        format!("Bearer {error}resource_metadata=\"{url}\", scope=\"{}\"", self.scopes.join(" "))
    }

    /// Clients look with the resource's path after the usual one, and then without.
    pub fn metadata_routes(&self) -> Router {
        let Some(verifier) = self.verifier.clone() else { return Router::new() };
        let scopes: Vec<String> = self.scopes.iter().map(ToString::to_string).collect();
        let metadata = get(async move || {
            Json(Metadata {
                resource: verifier.public_url.resource(),
                authorization_servers: vec![verifier.issuer_name()],
                scopes_supported: scopes,
                bearer_methods_supported: vec!["header".to_owned()],
                resource_name: "Wikismith".to_owned(),
            })
        });
        Router::new()
            .route(METADATA_PATH, metadata.clone())
            .route(&format!("{METADATA_PATH}/{{*path}}"), metadata)
    }
}
