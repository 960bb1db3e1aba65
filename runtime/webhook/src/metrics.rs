//! The webhook's metrics, under controller-runtime's names where it has any.
//!
//! They belong to the process, since [`handler`](crate::handler) has no state to keep them in.

use std::sync::LazyLock;
use std::time::Instant;

use axum::http::StatusCode;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::Registry;

/// Prometheus' usual ones, in seconds.
const BUCKETS: [f64; 11] = [
    0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0,
];

pub(crate) static METRICS: LazyLock<Metrics> = LazyLock::new(|| Metrics {
    requests: Family::default(),
    latency: Histogram::new(BUCKETS),
    in_flight: Gauge::default(),
    failures: Counter::default(),
    crowded: Counter::default(),
});

pub(crate) struct Metrics {
    requests: Family<[(&'static str, u16); 1], Counter>,
    latency: Histogram,
    in_flight: Gauge,
    pub failures: Counter,
    pub crowded: Counter,
}

/// Adds the webhook's metrics to `registry`. A `Manager` does that by itself.
///
/// ```
/// use prometheus_client::encoding::text::encode;
/// use prometheus_client::registry::Registry;
///
/// let mut registry = Registry::default();
/// crdsmith::webhook::register_metrics(&mut registry);
///
/// let mut text = String::new();
/// encode(&mut text, &registry)?;
/// assert!(text.contains("crdsmith_conversion_failures_total 0"));
/// # Ok::<(), std::fmt::Error>(())
/// ```
pub fn register_metrics(registry: &mut Registry) {
    registry.register(
        "crdsmith_conversion_failures",
        "Reviews in which an object could not be converted",
        METRICS.failures.clone(),
    );
    registry.register(
        "crdsmith_conversion_crowded_objects",
        "Conversions that left an object's annotations over three quarters full",
        METRICS.crowded.clone(),
    );
    let of_route = registry.sub_registry_with_label(("webhook".into(), "/convert".into()));
    of_route.register(
        "controller_runtime_webhook_requests",
        "Requests, by HTTP status",
        METRICS.requests.clone(),
    );
    of_route.register(
        "controller_runtime_webhook_latency_seconds",
        "Time to answer a request",
        METRICS.latency.clone(),
    );
    of_route.register(
        "controller_runtime_webhook_requests_in_flight",
        "Requests that are being answered",
        METRICS.in_flight.clone(),
    );
}

/// A request, which counts as in flight until this is dropped.
pub(crate) struct InFlight(Instant);

impl InFlight {
    pub fn begin() -> Self {
        METRICS.in_flight.inc();
        Self(Instant::now())
    }

    pub fn end(self, status: StatusCode) {
        METRICS.latency.observe(self.0.elapsed().as_secs_f64());
        let labels = [("code", status.as_u16())];
        METRICS.requests.get_or_create(&labels).inc();
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        METRICS.in_flight.dec();
    }
}
