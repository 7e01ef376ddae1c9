//! MCP over streamable HTTP. It keeps no session, so any replica can take any request.

mod gate;

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::Arc;

use axum::routing::{any, get};
use axum::{Json, Router};
use gate::Gate;
use serde_json::json;
use wikismith_review::Auth;
use wikismith_settings::variable;
use wikismith_wiki::{Error, Result};

use super::server::Server;
use crate::http::hosts::Hosts;
use crate::http::listen;

#[derive(Debug, clap::Args)]
#[group(id = "http_flags")]
pub struct Flags {
    /// Serve at http://MCP_BIND_HOST:MCP_BIND_PORT/mcp, to holders of MCP_BEARER_TOKEN or MCP_READ_TOKEN
    #[arg(long, env = "WIKISMITH_HTTP", value_parser = clap::builder::FalseyValueParser::new())]
    pub http: bool,

    /// With --http, also accept this name as Host and Origin (repeatable)
    #[arg(long, env = "WIKISMITH_ALLOWED_HOST", value_delimiter = ',', value_name = "NAME")]
    allowed_host: Vec<String>,

    /// With --http, the most requests a minute for each token [default: no limit]
    #[arg(long, env = "WIKISMITH_RATE_LIMIT", value_name = "N")]
    rate_limit: Option<NonZeroU32>,

    /// With --http, let callers read the git commits of a folder wiki's pages
    #[arg(long, env = "WIKISMITH_GIT_HISTORY", value_parser = clap::builder::FalseyValueParser::new())]
    git_history: bool,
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
    let names = flags.allowed_host.iter().chain((!is_every_address).then_some(&host));
    let hosts = Hosts::new(names)?;
    // Commits may hold what was taken out of a page on purpose.
    let mut server = server.clone();
    server.client.sees_commits = flags.git_history;
    let gate = Arc::new(Gate::new(&server, hosts.clone(), flags.rate_limit)?);
    let routes = Router::new()
        .route("/mcp", any(gate::handle))
        .route("/mcp/", any(gate::handle))
        .route("/health", get(async || Json(json!({"status": "ok"}))))
        .with_state(gate)
        .merge(review_page(&server, hosts)?);

    let hint =
        "Choose a free port with MCP_BIND_PORT, and an address of this machine with MCP_BIND_HOST.";
    listen((&host, port), routes, hint, announce)
}

/// The review page, if it has a token. That is for people, so no agent's may be the same.
fn review_page(server: &Server, hosts: Hosts) -> Result<Router> {
    let Some(token) = variable("MCP_REVIEW_TOKEN") else { return Ok(Router::new()) };
    if let Some(name) = ["MCP_BEARER_TOKEN", "MCP_READ_TOKEN"]
        .into_iter()
        .find(|name| variable(name).as_ref() == Some(&token))
    {
        let message =
            format!("MCP_REVIEW_TOKEN equals {name}, so an agent could approve its own proposals");
        return Err(Error::invalid(message, "Make another with `openssl rand -hex 32`."));
    }
    Ok(Auth::new(
        Arc::clone(&server.app),
        &token,
        server.client.sees_commits,
        Box::new(move |headers| hosts.accept(headers)),
    )
    .routes())
}

fn announce(address: SocketAddr) {
    if !address.ip().is_loopback() {
        tracing::warn!(
            "{} is not a loopback address, and this server has no TLS: tokens and pages travel in \
             the clear. Keep it on a private network, behind a proxy that adds TLS.",
            address.ip()
        );
    }
    eprintln!("Listening on http://{address}/mcp");
}
