//! MCP over streamable HTTP. It keeps no session, so any replica can take any request.

mod gate;

use std::net::{IpAddr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::Duration;

use axum::routing::{any, get};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use gate::Gate;
use serde_json::json;
use tokio::net::TcpListener;
use wikismith_service::settings::variable;
use wikismith_wiki::{Error, ErrorKind, Result};

use super::server::Server;
use super::signal::stop_signal;

/// How long a stop waits for answers to reach their clients. Writes are finished in any case.
const GRACE: Duration = Duration::from_secs(60);
const QUIET: Duration = Duration::from_secs(3);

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
}

/// Serves until the process is asked to stop, then finishes the calls under way.
pub fn serve(server: &Server, flags: &Flags) -> Result<()> {
    let host = variable("MCP_BIND_HOST").unwrap_or_else(|| "127.0.0.1".to_owned());
    let port = variable("MCP_BIND_PORT").map_or(Ok(8765), |port| port.parse::<u16>());
    let port = port.map_err(|cause| {
        Error::invalid(
            format!("MCP_BIND_PORT is not a port: {cause}"),
            "Set it to a number such as 8765.",
        )
    })?;
    // The address that was asked for is one of the server's names, unless it stands for all.
    let is_every_address =
        host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_unspecified());
    let names = flags.allowed_host.iter().chain((!is_every_address).then_some(&host));
    let gate = Arc::new(Gate::new(server, names, flags.rate_limit)?);
    let routes = Router::new()
        .route("/mcp", any(gate::handle))
        .route("/mcp/", any(gate::handle))
        .route("/health", get(async || Json(json!({"status": "ok"}))))
        .with_state(gate);

    let failed = |cause: std::io::Error| {
        let hint = "Choose a free port with MCP_BIND_PORT, and an address of this machine with MCP_BIND_HOST.";
        Error::new(
            ErrorKind::Unavailable,
            format!("Cannot serve on {host}, port {port}: {cause}"),
            hint,
        )
    };
    let runtime = tokio::runtime::Runtime::new().map_err(failed)?;
    let served = runtime.block_on(async {
        let listener = TcpListener::bind((host.trim_matches(['[', ']']), port)).await?;
        let address = listener.local_addr()?;
        let listener = listener.tap_io(|stream| {
            if let Err(cause) = stream.set_nodelay(true) {
                tracing::debug!("cannot set TCP_NODELAY: {cause}");
            }
        });
        let (stop, stopping) = tokio::sync::oneshot::channel::<()>();
        let serving = axum::serve(listener, routes).with_graceful_shutdown(async {
            stopping.await.ok();
        });
        let serving = tokio::spawn(serving.into_future());
        // Polled first, the handlers are in place before anyone learns that we are up.
        tokio::join!(biased; stop_signal(), async { announce(address) }).0?;
        drop(stop);
        tokio::select! {
            ended = serving => return ended?,
            () = grace() => {}
            again = stop_signal() => again?,
        }
        tracing::warn!("closing the connections that are still open");
        Ok(())
    });
    served.map_err(failed)
}

/// Says why the process lingers, unless it is about to end anyway.
async fn grace() {
    tokio::time::sleep(QUIET).await;
    eprintln!("Waiting for open connections. Another signal closes them; writes still finish.");
    tokio::time::sleep(GRACE - QUIET).await;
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
