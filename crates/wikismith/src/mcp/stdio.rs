//! MCP over standard input and output.

use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use tokio::runtime::{Builder, Runtime};
use tokio::sync::oneshot;
use wikismith_wiki::{Error, ErrorKind, Result};

use super::lines::Lines;
use super::server::Server;
use super::session_thread::SessionThread;
use super::signal::stop_signal;

/// How long a client has, after a signal, to read the answers of the calls that were under way.
const LAST_ANSWERS: Duration = Duration::from_secs(2);

fn failed(cause: impl Display) -> Error {
    let hint = "Start `wikismith serve` from an MCP client, which speaks to it on standard input.";
    Error::new(ErrorKind::Unavailable, format!("The MCP connection failed: {cause}"), hint)
}

/// Serves until the input ends or the process is asked to stop. The session has a thread of its
/// own, so that a signal is heard even while it waits for the client to read.
pub fn serve(server: Server) -> Result<()> {
    // Its thread starts while the others do.
    let (lines, input) = Lines::connect();
    let (app, all_calls) = (Arc::clone(&server.app), server.client.cancel.clone());
    let (report, mut outcome) = oneshot::channel();
    let session = async {
        let runtime = Builder::new_current_thread().enable_time().build().map_err(failed)?;
        std::thread::spawn(move || run_session(runtime, server, lines, report));
        (&mut outcome).await.map_err(failed)?
    };
    let runtime = Builder::new_current_thread().enable_all().build().map_err(failed)?;
    let served = runtime.block_on(async {
        tokio::select! {
            biased;
            stopped = stop_signal() => stopped.err().map(|cause| Err(failed(cause))),
            served = session => Some(served),
        }
    });
    served.unwrap_or_else(|| {
        // A write that has begun its commit is finished, and its client has to hear of that.
        all_calls.cancel();
        input.end();
        app.close();
        if runtime.block_on(async { tokio::time::timeout(LAST_ANSWERS, outcome).await }).is_err() {
            tracing::debug!("the client has not read its last answers");
        }
        Ok(())
    })
}

fn run_session(
    runtime: Runtime,
    server: Server,
    lines: Lines,
    report: oneshot::Sender<Result<()>>,
) {
    let (thread, calls) = SessionThread::new();
    let server = Server { session_thread: Some(thread), ..server };
    calls.serve(&runtime, async move {
        let served = match server.serve(lines).await {
            Ok(running) => running.waiting().await.map(drop).map_err(failed),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(failed(cause)),
        };
        if report.send(served).is_err() {
            tracing::debug!("the process is ending already");
        }
    });
    // Calls on other threads are not waited for here, since they may wait for a server.
    runtime.shutdown_background();
}
