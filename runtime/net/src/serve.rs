//! Answers HTTP requests, within limits that `axum::serve` lacks.

use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::task::JoinSet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

/// How many connections are served at once. More wait to be accepted.
pub const MAX_CONNECTIONS: usize = 512;
/// How long a new connection has to send its first headers.
const FIRST_HEADERS: Duration = Duration::from_secs(10);
/// The same for later ones, the idle time before them included. Go's clients give up an idle
/// connection after 90 seconds, and if we closed it first we could cross a `POST`.
const LATER_HEADERS: Duration = Duration::from_secs(100);
/// The same for a first request, once the server is stopping.
const LAST_HEADERS: Duration = Duration::from_secs(1);
/// A connection's buffer, and so the most that a request's headers may take.
const BUFFER_BYTES: usize = 64 << 10;

/// Serves `app` until `stop`, and then until the requests in flight are answered. Dropping the
/// future closes every connection.
pub async fn serve(mut listener: impl Listener, app: Router, stop: CancellationToken) {
    let mut connections = JoinSet::new();
    loop {
        tokio::select! {
            (stream, _) = listener.accept(), if connections.len() < MAX_CONNECTIONS => {
                connections.spawn(answer(stream, app.clone(), stop.clone()));
            }
            Some(_) = connections.join_next() => {}
            () = stop.cancelled() => break,
        }
    }
    drop(listener);
    while connections.join_next().await.is_some() {}
}

async fn answer(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    app: Router,
    stop: CancellationToken,
) {
    let asked = CancellationToken::new();
    let app = TowerToHyperService::new(app);
    let service = service_fn(|request| {
        asked.cancel();
        app.call(request)
    });
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(LATER_HEADERS)
        .max_buf_size(BUFFER_BYTES)
        .serve_connection(TokioIo::new(stream), service)
        .with_upgrades();
    let mut connection = pin!(connection);
    // A client that breaks its connection is nothing to report.
    tokio::select! {
        _ = &mut connection => {}
        Err(_) = timeout(FIRST_HEADERS, asked.cancelled()) => {}
        () = stopped(&stop, &asked) => {
            connection.as_mut().graceful_shutdown();
            let _ = connection.await;
        }
    }
}

/// A connection that was just accepted has a request on its way, which closing it would fail.
async fn stopped(stop: &CancellationToken, asked: &CancellationToken) {
    stop.cancelled().await;
    let _ = timeout(LAST_HEADERS, asked.cancelled()).await;
}
