//! MCP over standard input and output.

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use wikismith_wiki::{Error, ErrorKind, Result};

use super::lines;
use super::server::Server;
use super::signal::stop_signal;

/// Serves until the input ends or the process is asked to stop.
pub fn serve(server: Server) -> Result<()> {
    let failed = |cause: &dyn std::fmt::Display| {
        let hint =
            "Start `wikismith serve` from an MCP client, which speaks to it on standard input.";
        Error::new(ErrorKind::Unavailable, format!("The MCP connection failed: {cause}"), hint)
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|cause| failed(&cause))?;
    let session = async {
        let (connection, pass_answers) = lines::connect();
        let passing = tokio::spawn(pass_answers);
        let served = match server.serve(connection).await {
            Ok(running) => running.waiting().await.map(drop).map_err(|cause| failed(&cause)),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(cause) => Err(failed(&cause)),
        };
        // The last answers are still on their way.
        if let Ok(Err(cause)) = passing.await {
            tracing::debug!("the client is not listening: {cause}");
        }
        served
    };
    let served = runtime.block_on(async {
        tokio::select! {
            served = session => served,
            stopped = stop_signal() => stopped.map_err(|cause| failed(&cause)),
        }
    });
    // The thread that reads standard input cannot be woken, so it is not waited for.
    runtime.shutdown_background();
    served
}
