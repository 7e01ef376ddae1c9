//! What a request must pass before it reaches a tool: its names, its token and its rate.

use std::sync::Arc;
use std::time::Duration;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, RETRY_AFTER, USER_AGENT};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use governor::RateLimiter;
use governor::clock::{Clock, DefaultClock};
use governor::state::keyed::HashMapStateStore;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize;
use wikismith_auth::oauth::{Refusal, Verifier};
use wikismith_auth::{Identity, Keyring, Role};
use wikismith_wiki::ErrorKind;

use super::challenge::{Challenges, failure};
use crate::http::hosts::Hosts;
use crate::mcp::server::Server;

/// Twice the largest text argument, which leaves room for JSON's escapes.
const BODY_BYTES: usize = 2 * wikismith_wiki::limits::TEXT_BYTES;
const RETRY_SECONDS: u64 = 10;

pub struct Gate {
    pub server: Server,
    pub hosts: Hosts,
    pub keyring: Arc<Keyring>,
    pub verifier: Option<Arc<Verifier>>,
    /// Requests that wait for the issuer do so here, and not each on a thread.
    pub fetch_turn: Arc<tokio::sync::Mutex<()>>,
    pub challenges: Challenges,
    pub limiter: Option<RateLimiter<String, HashMapStateStore<String>, DefaultClock>>,
    /// How long a body may take to arrive.
    pub patience: Duration,
}

/// Who has sent a request.
struct Admitted {
    identity: Arc<Identity>,
    /// Whether they could come back with a wider OAuth scope.
    is_oauth: bool,
}

/// The response that ends a request before any tool runs.
type Stop = Box<Response>;

pub async fn handle(State(gate): State<Arc<Gate>>, request: Request) -> Response {
    gate.pass(request).await.unwrap_or_else(|stop| *stop)
}

impl Gate {
    async fn pass(&self, request: Request) -> Result<Response, Stop> {
        let (head, body) = request.into_parts();
        if !self.hosts.accept(&head.headers) {
            let hint = "Start the server with --allowed-host NAME for each name that clients use.";
            let body =
                failure(ErrorKind::Forbidden, "The Host or Origin is not this server's", hint);
            return Err((StatusCode::FORBIDDEN, body).into_response().into());
        }
        let Admitted { identity, is_oauth } = self.admit(&head.headers).await?;
        self.check_rate(&identity)?;
        let body = match tokio::time::timeout(self.patience, to_bytes(body, BODY_BYTES)).await {
            Ok(Ok(body)) => body,
            Ok(Err(_)) => {
                let body = failure(
                    ErrorKind::TooLarge,
                    "The request is over 4 MiB, or was cut off",
                    "Send less at once.",
                );
                return Err((StatusCode::PAYLOAD_TOO_LARGE, body).into_response().into());
            }
            Err(_) => return Err(StatusCode::REQUEST_TIMEOUT.into_response().into()),
        };

        let could_write =
            is_oauth && identity.role == Role::Read && !self.server.client.access.read_only;
        let server = self.server.for_caller(identity, program_in(&head.headers));
        if could_write
            && let Some(ToolCall { name, arguments }) = tool_call_in(&body)
            && server.refuses_write(&name, arguments.unwrap_or_default()).await
        {
            return Err(self.challenges.insufficient_scope("This token may only read").into());
        }
        // The gate checks the names itself, so that a foreign page cannot even try a token.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(BODY_BYTES);
        let service = StreamableHttpService::new(
            move || Ok(server.clone()),
            Arc::<NeverSessionManager>::default(),
            config,
        );
        Ok(service.handle(Request::from_parts(head, Body::from(body))).await.map(Body::new))
    }

    async fn admit(&self, headers: &HeaderMap) -> Result<Admitted, Stop> {
        let refuse = |reason| Box::new(self.challenges.unauthorized(reason));
        let token = bearer_token(headers).ok_or_else(|| refuse(None))?;
        let known = self.keyring.holder_of_token(token).map_err(|error| {
            tracing::error!("{error}");
            unavailable("The server cannot read its tokens")
        })?;
        let verifier = match (known, &self.verifier) {
            (Some(holder), _) if holder.role == Role::Review => {
                return Err(refuse(Some("A review token opens only the review page")));
            }
            (Some(identity), _) => return Ok(Admitted { identity, is_oauth: false }),
            (None, None) => return Err(refuse(Some("The token is wrong, revoked or expired"))),
            (None, Some(verifier)) => verifier,
        };
        let mut outcome = verifier.verify(token);
        if let Err(refusal) = outcome
            && refusal.may_need_new_keys()
        {
            outcome = self
                .verify_with_new_keys(verifier, token)
                .await
                .unwrap_or(Err(Refusal::NotChecked));
        }
        outcome.map(|identity| Admitted { identity, is_oauth: true }).map_err(|refusal| {
            match refusal {
                Refusal::Invalid(reason) => refuse(Some(reason)),
                Refusal::WrongSignature => refuse(Some("The token's signature is wrong")),
                Refusal::UnknownKey => refuse(Some("No key of the issuer has signed the token")),
                Refusal::NoScope => {
                    self.challenges.insufficient_scope("The token has no scope for wikis").into()
                }
                Refusal::NotChecked => unavailable(
                    "The token cannot be checked, since its issuer cannot be asked just now",
                ),
            }
        })
    }

    /// `None` if others keep it waiting for too long.
    async fn verify_with_new_keys(
        &self,
        verifier: &Arc<Verifier>,
        token: &str,
    ) -> Option<Result<Arc<Identity>, Refusal>> {
        let turn = Arc::clone(&self.fetch_turn).lock_owned();
        let turn = tokio::time::timeout(Duration::from_secs(RETRY_SECONDS), turn).await.ok()?;
        let (verifier, token) = (Arc::clone(verifier), token.to_owned());
        // The thread keeps the turn, since it goes on if the client hangs up.
        let verify = move || {
            let _turn = turn;
            verifier.verify_with_new_keys(&token)
        };
        tokio::task::spawn_blocking(verify).await.ok()
    }

    fn check_rate(&self, identity: &Identity) -> Result<(), Stop> {
        let Some(limiter) = &self.limiter else { return Ok(()) };
        limiter.check_key(&identity.rate_key()).map_err(|refusal| {
            let seconds = refusal.wait_time_from(limiter.clock().now()).as_secs() + 1;
            let hint = format!("Wait {seconds} s, then retry.");
            let body = failure(ErrorKind::RateLimited, "You have made too many requests", &hint);
            (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, seconds)], body).into_response().into()
        })
    }
}

/// A 401 would make the client throw away a token that may be good.
fn unavailable(message: &str) -> Stop {
    let body = failure(
        ErrorKind::Unavailable,
        message,
        "Keep the token, and retry later. The server's log says more.",
    );
    (StatusCode::SERVICE_UNAVAILABLE, [(RETRY_AFTER, RETRY_SECONDS)], body).into_response().into()
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) =
        str::from_utf8(headers.get(AUTHORIZATION)?.as_bytes()).ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("Bearer").then(|| token.trim())
}

/// Before MCP 2026-07-28, a request without a session names its client only so.
fn program_in(headers: &HeaderMap) -> Option<&str> {
    headers.get(USER_AGENT)?.to_str().ok()?.split(['/', ' ']).next().filter(|name| !name.is_empty())
}

#[derive(Deserialize)]
struct ToolCall {
    name: String,
    arguments: Option<rmcp::model::JsonObject>,
}

fn tool_call_in(body: &[u8]) -> Option<ToolCall> {
    #[derive(Deserialize)]
    struct Message {
        method: String,
        params: ToolCall,
    }
    let Message { method, params } = serde_json::from_slice(body).ok()?;
    (method == "tools/call").then_some(params)
}
