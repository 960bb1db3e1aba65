//! `/healthz`, `/readyz`, `/metrics`, and the user's own routes.
//!
//! A probe runs all of its checks on each request, and names every one that fails.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use prometheus_client::encoding::prometheus_text;
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

use crate::error::{Error, Result};
use crate::support::contain;

const PROMETHEUS_TEXT: &str = "text/plain; version=0.0.4; charset=utf-8";

/// One thing that a probe asks.
pub(super) struct Check {
    name: String,
    test: Box<dyn Fn() -> Result<()> + Send + Sync>,
}

impl Check {
    pub fn new(name: &str, test: impl Fn() -> Result<()> + Send + Sync + 'static) -> Self {
        Self {
            name: name.into(),
            test: Box::new(test),
        }
    }

    fn run(&self) -> Result<()> {
        contain("a check", &self.test).unwrap_or_else(|| Err(Error::new("panicked")))
    }
}

/// What stands behind the paths.
#[derive(Default)]
pub(super) struct Endpoints {
    pub health: Vec<Check>,
    pub readiness: Vec<Check>,
    pub registry: Registry,
    pub routes: Option<Router>,
}

/// Takes the port, which needs no runtime yet.
pub(super) fn bind(addr: SocketAddr) -> Result<std::net::TcpListener> {
    std::net::TcpListener::bind(addr)
        .map_err(|error| Error::from(error).context(format!("--http-addr {addr}")))
}

pub(super) async fn serve(listener: std::net::TcpListener, mut endpoints: Endpoints) -> Result<()> {
    listener.set_nonblocking(true)?;
    let listener = TcpListener::from_std(listener)?;
    let routes = Router::new()
        .route("/healthz", get(healthz))
        .route("/readyz", get(readyz))
        .route("/metrics", get(metrics))
        .fallback_service(endpoints.routes.take().unwrap_or_default())
        .with_state(Arc::new(endpoints));
    // It ends by being dropped.
    crdsmith_net::serve(listener, routes, CancellationToken::new()).await;
    Ok(())
}

async fn healthz(State(endpoints): State<Arc<Endpoints>>) -> (StatusCode, String) {
    probe(&endpoints.health)
}

async fn readyz(State(endpoints): State<Arc<Endpoints>>) -> (StatusCode, String) {
    probe(&endpoints.readiness)
}

async fn metrics(State(endpoints): State<Arc<Endpoints>>) -> Response {
    let mut text = String::new();
    if prometheus_text::encode(&mut text, &endpoints.registry).is_err() {
        return StatusCode::INTERNAL_SERVER_ERROR.into_response();
    }
    ([(header::CONTENT_TYPE, PROMETHEUS_TEXT)], text).into_response()
}

fn probe(checks: &[Check]) -> (StatusCode, String) {
    let mut failures = String::new();
    for check in checks {
        if let Err(error) = check.run() {
            failures += &format!("[-]{} failed: {error}\n", check.name);
        }
    }
    if failures.is_empty() {
        (StatusCode::OK, "ok".into())
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, failures)
    }
}
