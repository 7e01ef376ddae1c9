//! Listening for HTTP, which the MCP server and the review page share.

mod connections;
pub mod hosts;
pub mod tls;

use std::net::SocketAddr;
use std::time::Duration;

use axum::Router;
use tokio::net::TcpListener;
use wikismith_wiki::{Error, ErrorKind, Result};

pub use self::connections::{Terms, USUAL_PATIENCE};
use crate::mcp::signal::stop_signal;

/// How long a stop waits for answers to reach their clients. Writes are finished in any case.
const GRACE: Duration = Duration::from_secs(60);
const QUIET: Duration = Duration::from_secs(3);

/// Serves until the process is asked to stop, then finishes the calls under way. `hint` says how to
/// choose another address.
pub fn listen(
    (host, port): (&str, u16),
    routes: Router,
    terms: Terms,
    hint: &str,
    announce: impl FnOnce(SocketAddr),
) -> Result<()> {
    let failed = |cause: std::io::Error| {
        let message = format!("Cannot serve on {host}, port {port}: {cause}");
        Error::new(ErrorKind::Unavailable, message, hint)
    };
    let runtime = tokio::runtime::Runtime::new().map_err(failed)?;
    let served = runtime.block_on(async {
        let listener = TcpListener::bind((host.trim_matches(['[', ']']), port)).await?;
        let address = listener.local_addr()?;
        let (stop, stopping) = tokio::sync::oneshot::channel();
        let serving = tokio::spawn(connections::serve(listener, routes, terms, stopping));
        // Polled first, the handlers are in place before anyone learns that we are up.
        tokio::join!(biased; stop_signal(), async { announce(address) }).0?;
        drop(stop);
        tokio::select! {
            ended = serving => return Ok(ended?),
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
