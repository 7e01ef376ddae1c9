//! What a request must pass before it reaches a tool: its names, its token and its rate.

use std::num::NonZeroU32;
use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, RETRY_AFTER, WWW_AUTHENTICATE};
use axum::http::{HeaderMap, StatusCode};
use axum::response::{IntoResponse, Response};
use governor::clock::Clock;
use governor::{DefaultDirectRateLimiter, Quota, RateLimiter};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use wikismith_reply::Budget;
use wikismith_settings::variable;
use wikismith_wiki::{Error, ErrorKind, Result};

use crate::http::hosts::Hosts;
use crate::mcp::server::Server;

/// Twice the largest text argument, which leaves room for JSON's escapes.
const BODY_BYTES: usize = 2 * wikismith_wiki::limits::TEXT_BYTES;
const SHORT_TOKEN: usize = 16;
const MAKE_A_TOKEN: &str = "Make a token with `openssl rand -hex 32`.";

pub struct Gate {
    hosts: Hosts,
    keys: Vec<Token>,
}

/// A token, and what it opens.
struct Token {
    /// Digests are all of one length, so comparing them does not even tell the token's.
    digest: [u8; 32],
    limiter: Option<DefaultDirectRateLimiter>,
    service: StreamableHttpService<Server, NeverSessionManager>,
}

impl Token {
    fn from_environment(
        name: &str,
        read_only: bool,
        server: &Server,
        rate: Option<NonZeroU32>,
    ) -> Option<Self> {
        let token = variable(name)?;
        if token.len() < SHORT_TOKEN {
            tracing::warn!("{name} is short enough to guess. {MAKE_A_TOKEN}");
        }
        let mut server = server.clone();
        server.client.who = format!("http:{name}");
        server.client.access.read_only |= read_only;
        server.client.is_confined = true;
        // The gate checks the names itself, so that a foreign page cannot even try a token.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_legacy_session_mode(false)
            .with_json_response(true)
            .with_max_request_body_bytes(BODY_BYTES);
        Some(Self {
            digest: Sha256::digest(token).into(),
            limiter: rate.map(|rate| RateLimiter::direct(Quota::per_minute(rate))),
            service: StreamableHttpService::new(move || Ok(server.clone()), Arc::default(), config),
        })
    }
}

impl Gate {
    pub fn new(server: &Server, hosts: Hosts, rate: Option<NonZeroU32>) -> Result<Self> {
        let tokens = [("MCP_BEARER_TOKEN", false), ("MCP_READ_TOKEN", true)].into_iter();
        let keys: Vec<Token> = tokens
            .filter_map(|(name, read_only)| Token::from_environment(name, read_only, server, rate))
            .collect();
        match &keys[..] {
            [] => {
                let message =
                    "serve --http needs MCP_BEARER_TOKEN, or MCP_READ_TOKEN for reading only";
                return Err(Error::invalid(message, MAKE_A_TOKEN));
            }
            [full, read] if full.digest == read.digest => {
                let message = "MCP_READ_TOKEN equals MCP_BEARER_TOKEN, so it could write";
                return Err(Error::invalid(message, MAKE_A_TOKEN));
            }
            _ => {}
        }
        Ok(Self { hosts, keys })
    }

    fn key(&self, headers: &HeaderMap) -> Option<&Token> {
        let (scheme, token) =
            headers.get(AUTHORIZATION)?.as_bytes().split_at_checked("Bearer ".len())?;
        let digest = Sha256::digest(token.trim_ascii());
        let key = self.keys.iter().find(|key| key.digest.ct_eq(&digest[..]).into());
        key.filter(|_| scheme.eq_ignore_ascii_case(b"Bearer "))
    }
}

pub async fn handle(State(gate): State<Arc<Gate>>, request: Request) -> Response {
    let body = |kind, message: &str, hint: &str| {
        Json(wikismith_reply::failure(&Error::new(kind, message, hint), Budget::UNBOUNDED))
    };
    if !gate.hosts.accept(request.headers()) {
        let hint = "Start the server with --allowed-host NAME for each name that clients use.";
        let body = body(ErrorKind::Forbidden, "The Host or Origin is not this server's", hint);
        return (StatusCode::FORBIDDEN, body).into_response();
    }
    let Some(key) = gate.key(request.headers()) else {
        let hint = "Send the header `Authorization: Bearer TOKEN`.";
        let body = body(ErrorKind::Unauthorized, "The token is missing or wrong", hint);
        return (StatusCode::UNAUTHORIZED, [(WWW_AUTHENTICATE, "Bearer")], body).into_response();
    };
    if let Some(limiter) = &key.limiter
        && let Err(refusal) = limiter.check()
    {
        let seconds = refusal.wait_time_from(limiter.clock().now()).as_secs() + 1;
        let hint = format!("Wait {seconds} s, then retry.");
        let body = body(ErrorKind::RateLimited, "This token has made too many requests", &hint);
        return (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, seconds)], body).into_response();
    }
    key.service.handle(request).await.map(Body::new)
}
