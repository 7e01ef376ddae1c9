//! Taking connections, and dropping those that are slow or idle.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::server::graceful::{GracefulShutdown, Watcher};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, oneshot};
use tokio_io_timeout::TimeoutWriter;
use tokio_rustls::TlsAcceptor;

pub const USUAL_PATIENCE: Duration = Duration::from_secs(30);
/// Half of the files that a process may usually have open. Further connections wait.
const MOST_CONNECTIONS: usize = 512;
/// For the head of a request, which may hold a large access token.
const HEAD_BYTES: usize = 64 << 10;

#[derive(Clone)]
pub struct Terms {
    pub tls: Option<TlsAcceptor>,
    /// How long a client may take for a handshake, for the next request's head, or to read on.
    pub patience: Duration,
}

/// Serves until `stop` ends, and then waits for the requests under way.
pub async fn serve(
    mut listener: TcpListener,
    routes: Router,
    terms: Terms,
    mut stop: oneshot::Receiver<()>,
) {
    let (places, open) = (Arc::new(Semaphore::new(MOST_CONNECTIONS)), GracefulShutdown::new());
    loop {
        let next = async {
            (Arc::clone(&places).acquire_owned().await, Listener::accept(&mut listener).await)
        };
        let (place, (stream, _)) = tokio::select! {
            next = next => next,
            _ = &mut stop => break,
        };
        let connection = connect(stream, routes.clone(), terms.clone(), open.watcher());
        tokio::spawn(async move {
            if let Err(cause) = connection.await {
                tracing::debug!("a connection has failed: {cause}");
            }
            drop(place);
        });
    }
    drop(listener);
    open.shutdown().await;
}

async fn connect(
    stream: TcpStream,
    routes: Router,
    terms: Terms,
    watcher: Watcher,
) -> std::io::Result<()> {
    stream.set_nodelay(true)?;
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(terms.patience));
    let stream = Box::pin(stream);
    match &terms.tls {
        Some(tls) => {
            let stream = tokio::time::timeout(terms.patience, tls.accept(stream)).await??;
            answer(stream, routes, &terms, watcher).await
        }
        None => answer(stream, routes, &terms, watcher).await,
    }
}

async fn answer(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    routes: Router,
    terms: &Terms,
    watcher: Watcher,
) -> std::io::Result<()> {
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(terms.patience).max_buf_size(HEAD_BYTES);
    let connection = http.serve_connection(TokioIo::new(stream), TowerToHyperService::new(routes));
    watcher.watch(connection).await.map_err(std::io::Error::other)
}
