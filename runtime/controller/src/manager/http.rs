//! `/healthz`, `/readyz` and `/metrics`.

use std::fmt::Write;
use std::sync::Arc;

use axum::Router;
use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use axum::routing::get;
use prometheus_client::encoding::prometheus_text;
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;

use crate::error::{Error, Result};
use crate::support::contain;

pub(super) struct Check {
    pub name: String,
    pub test: Box<dyn Fn() -> Result<()> + Send + Sync>,
}

#[derive(Default)]
pub(super) struct Endpoints {
    pub health: Vec<Check>,
    pub readiness: Vec<Check>,
    pub registry: Registry,
}

type Shared = State<Arc<Endpoints>>;

pub(super) async fn serve(listener: std::net::TcpListener, endpoints: Endpoints) -> Result<()> {
    listener.set_nonblocking(true)?;
    let routes = Router::new()
        .route(
            "/healthz",
            get(async |State(all): Shared| probe(&all.health)),
        )
        .route(
            "/readyz",
            get(async |State(all): Shared| probe(&all.readiness)),
        )
        .route(
            "/metrics",
            get(async |State(all): Shared| metrics(&all.registry)),
        );
    Ok(axum::serve(
        TcpListener::from_std(listener)?,
        routes.with_state(Arc::new(endpoints)),
    )
    .await?)
}

fn probe(checks: &[Check]) -> (StatusCode, String) {
    let mut failures = String::new();
    for Check { name, test } in checks {
        if let Err(error) = contain("a check", test).unwrap_or_else(|| Err(Error::new("panicked")))
        {
            // Writing to a `String` can't fail.
            let _ = writeln!(failures, "[-]{name} failed: {error}");
        }
    }
    if failures.is_empty() {
        (StatusCode::OK, "ok".into())
    } else {
        (StatusCode::SERVICE_UNAVAILABLE, failures)
    }
}

fn metrics(registry: &Registry) -> Result<impl IntoResponse + use<>, StatusCode> {
    let mut text = String::new();
    prometheus_text::encode(&mut text, registry).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR)?;
    Ok((
        [(
            header::CONTENT_TYPE,
            "text/plain; version=0.0.4; charset=utf-8",
        )],
        text,
    ))
}
