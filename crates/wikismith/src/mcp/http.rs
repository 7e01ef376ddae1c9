//! MCP over streamable HTTP. It keeps no session, so any replica can take any request.

mod challenge;
mod gate;

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use axum::routing::{any, get};
use axum::{Json, Router};
use governor::{Quota, RateLimiter};
use serde_json::json;
use wikismith_auth::oauth::{self, Verifier};
use wikismith_auth::{Keyring, Role, TokenFile};
use wikismith_review::{Audience, Auth};
use wikismith_settings::{Settings, variable};
use wikismith_wiki::{Error, Result};

use self::challenge::Challenges;
use self::gate::Gate;
use super::server::Server;
use crate::http::hosts::{Hosts, is_addressed_to};
use crate::http::{Terms, USUAL_PATIENCE, listen, tls};

#[derive(Debug, clap::Args)]
#[group(id = "http_flags")]
pub struct Flags {
    /// Serve at http://MCP_BIND_HOST:MCP_BIND_PORT/mcp, to holders of a token
    #[arg(long, env = "WIKISMITH_HTTP", value_parser = clap::builder::FalseyValueParser::new())]
    pub http: bool,

    /// With --http, also accept this name as Host and Origin (repeatable)
    #[arg(long, env = "WIKISMITH_ALLOWED_HOST", value_delimiter = ',', value_name = "NAME")]
    allowed_host: Vec<String>,

    /// With --http, the most requests a minute for each person [default: no limit]
    #[arg(long, env = "WIKISMITH_RATE_LIMIT", value_name = "N")]
    rate_limit: Option<NonZeroU32>,

    /// With --http, let callers read the git commits of a folder wiki's pages
    #[arg(long, env = "WIKISMITH_GIT_HISTORY", value_parser = clap::builder::FalseyValueParser::new())]
    git_history: bool,

    /// With --http, drop a connection that is idle, or takes this long to send a request
    #[arg(long, env = "WIKISMITH_IDLE_TIMEOUT", value_name = "SECONDS", default_value_t = USUAL_PATIENCE.as_secs(), value_parser = clap::value_parser!(u64).range(1..=3600))]
    idle_timeout: u64,

    #[command(flatten)]
    oauth: oauth::Flags,

    #[command(flatten)]
    tls: tls::Flags,
}

/// Serves until the process is asked to stop, then finishes the calls under way.
pub fn serve(server: &Server, flags: &Flags) -> Result<()> {
    let host = variable("MCP_BIND_HOST").unwrap_or_else(|| "127.0.0.1".to_owned());
    let port = variable("MCP_BIND_PORT").map_or(Ok(8765), |port| port.parse::<u16>());
    let port = port.map_err(|cause| {
        let message = format!("MCP_BIND_PORT is not a port: {cause}");
        Error::invalid(message, "Set it to a number such as 8765.")
    })?;
    // The address that was asked for is one of the server's names, unless it stands for all.
    let is_every_address =
        host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_unspecified());
    let public_url = flags.oauth.public_url()?;
    let public_host = public_url.as_ref().map(|url| url.address().host().to_owned());
    let own_names = (!is_every_address).then_some(&host).into_iter().chain(&public_host);
    let hosts = Hosts::new(flags.allowed_host.iter().chain(own_names))?;
    let terms =
        Terms { tls: flags.tls.acceptor()?, patience: Duration::from_secs(flags.idle_timeout) };

    let settings = &server.app.settings;
    let issuer = flags.oauth.issuer(|| settings.read_ca_file())?;
    let keyring = Arc::new(keyring(settings, issuer.is_some())?);
    let verifier = issuer.map(|(issuer, public_url)| Verifier::start(issuer, public_url));
    let challenges = Challenges::new(verifier.clone(), settings);
    // Commits may hold what was taken out of a page on purpose.
    let mut server = server.clone();
    server.client.sees_commits = flags.git_history;
    let review_page = Auth {
        app: Arc::clone(&server.app),
        keyring: Arc::clone(&keyring),
        audience: Audience::Shared { sees_commits: flags.git_history },
        is_https: Box::new({
            let has_tls = terms.tls.is_some();
            let secure_host =
                public_host.filter(|_| public_url.is_some_and(|url| url.address().is_https()));
            move |headers| {
                has_tls || secure_host.as_ref().is_some_and(|name| is_addressed_to(headers, name))
            }
        }),
        patience: terms.patience,
        is_addressed_to_us: Box::new({
            let hosts = hosts.clone();
            move |headers| hosts.accept(headers)
        }),
    };
    let other_routes = wikismith_review::router(review_page).merge(challenges.metadata_routes());
    let gate = Gate {
        server,
        hosts,
        keyring,
        verifier,
        fetch_turn: Arc::default(),
        challenges,
        limiter: flags.rate_limit.map(|rate| RateLimiter::hashmap(Quota::per_minute(rate))),
        patience: terms.patience,
    };
    let routes = Router::new()
        .route("/mcp", any(gate::handle))
        .route("/mcp/", any(gate::handle))
        .route("/health", get(async || Json(json!({"status": "ok"}))))
        .with_state(Arc::new(gate))
        .merge(other_routes);

    let hint =
        "Choose a free port with MCP_BIND_PORT, and an address of this machine with MCP_BIND_HOST.";
    let has_tls = terms.tls.is_some();
    listen((&host, port), routes, terms, hint, |address| announce(address, has_tls))
}

/// It fails if nobody could call the server.
fn keyring(settings: &Settings, has_issuer: bool) -> Result<Keyring> {
    // A user who has no state folder, or may not enter it, has no named tokens.
    let file = match settings.tokens {
        Some(_) => Some(TokenFile::of(settings)?),
        None => TokenFile::of(settings).ok().filter(|file| file.path().try_exists().is_ok()),
    };
    let place =
        file.as_ref().map(|file| format!(" None that is valid is in {}.", file.path().display()));
    let keyring = Keyring::shared(file)?;
    if has_issuer || keyring.has(|holder| holder.person.is_some() || holder.role != Role::Review)? {
        return Ok(keyring);
    }
    let message =
        "serve --http needs MCP_BEARER_TOKEN, MCP_READ_TOKEN, a named token or --oauth-issuer";
    Err(Error::invalid(
        message,
        format!("Make a token with `wikismith token add NAME`.{}", place.unwrap_or_default()),
    ))
}

fn announce(address: SocketAddr, has_tls: bool) {
    if !has_tls && !address.ip().is_loopback() {
        tracing::warn!(
            "{} is not a loopback address, and this server has no TLS: tokens and pages travel in \
             the clear. Pass --tls-cert and --tls-key, or put it behind a proxy that adds TLS.",
            address.ip()
        );
    }
    eprintln!("Listening on {}://{address}/mcp", if has_tls { "https" } else { "http" });
}
