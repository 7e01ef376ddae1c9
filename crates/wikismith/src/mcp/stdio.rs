//! MCP over standard input and output.

use std::fmt::Display;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::oneshot;
use wikismith_wiki::{Error, ErrorKind, Result};

use super::lines::Lines;
use super::server::Server;
use super::session_thread::SessionThread;
use super::signal::stop_signal;

fn failed(cause: impl Display) -> Error {
    let hint = "Start `wikismith serve` from an MCP client, which speaks to it on standard input.";
    Error::new(ErrorKind::Unavailable, format!("The MCP connection failed: {cause}"), hint)
}

/// Serves until the input ends or the process is asked to stop. The session has a thread of its
/// own, so that a signal is heard even while it waits for the client to read.
pub fn serve(server: Server) -> Result<()> {
    // Its thread starts while the others do.
    let lines = Lines::connect();
    let runtime = Builder::new_current_thread().enable_io().build().map_err(failed)?;
    let session = async {
        let (report, outcome) = oneshot::channel();
        let runtime = Builder::new_current_thread().enable_time().build().map_err(failed)?;
        std::thread::spawn(move || run_session(runtime, server, lines, report));
        outcome.await.map_err(failed)?
    };
    runtime.block_on(async {
        tokio::select! {
            biased;
            stopped = stop_signal() => stopped.map_err(failed),
            served = session => served,
        }
    })
}

/// Ends early once nobody waits for its `report`. The protocol library then cancels all calls.
fn run_session(
    runtime: Runtime,
    server: Server,
    lines: Lines,
    mut report: oneshot::Sender<Result<()>>,
) {
    let (thread, calls) = SessionThread::new();
    let session = async {
        match (Server { session_thread: Some(thread), ..server }).serve(lines).await {
            Ok(running) => running.waiting().await.map(drop).map_err(failed),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(failed(cause)),
        }
    };
    calls.serve(&runtime, async move {
        let served = tokio::select! {
            served = session => served,
            () = report.closed() => Ok(()),
        };
        if report.send(served).is_err() {
            tracing::debug!("the session was stopped by a signal");
        }
    });
    // Calls on other threads are not waited for here, since they may wait for a server.
    runtime.shutdown_background();
}
