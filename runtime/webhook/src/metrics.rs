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
    latency: Family::new_with_constructor(|| Histogram::new(BUCKETS)),
    in_flight: Family::default(),
    failures: Counter::default(),
    crowded: Counter::default(),
});

/// Names and values.
type Labels<const N: usize> = [(&'static str, String); N];

pub(crate) struct Metrics {
    requests: Family<Labels<2>, Counter>,
    latency: Family<Labels<1>, Histogram>,
    in_flight: Family<Labels<1>, Gauge>,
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
    registry.register(
        "controller_runtime_webhook_requests",
        "Requests, by HTTP status",
        METRICS.requests.clone(),
    );
    registry.register(
        "controller_runtime_webhook_latency_seconds",
        "Time to answer a request",
        METRICS.latency.clone(),
    );
    registry.register(
        "controller_runtime_webhook_requests_in_flight",
        "Requests that are being answered",
        METRICS.in_flight.clone(),
    );
}

/// The series of one route.
pub(crate) struct RouteMetrics {
    label: (&'static str, String),
    latency: Histogram,
    in_flight: Gauge,
}

impl RouteMetrics {
    pub fn of(path: &str) -> Self {
        let labels = [("webhook", path.to_owned())];
        let latency = METRICS.latency.get_or_create_owned(&labels);
        let in_flight = METRICS.in_flight.get_or_create_owned(&labels);
        let [label] = labels;
        Self {
            label,
            latency,
            in_flight,
        }
    }

    pub fn begin(&self) -> InFlight<'_> {
        self.in_flight.inc();
        InFlight {
            route: self,
            start: Instant::now(),
        }
    }
}

/// A request, which counts as in flight until this is dropped.
pub(crate) struct InFlight<'a> {
    route: &'a RouteMetrics,
    start: Instant,
}

impl InFlight<'_> {
    pub fn end(self, status: StatusCode) {
        let seconds = self.start.elapsed().as_secs_f64();
        self.route.latency.observe(seconds);
        let code = ("code", status.as_str().to_owned());
        let labels = [self.route.label.clone(), code];
        METRICS.requests.get_or_create(&labels).inc();
    }
}

impl Drop for InFlight<'_> {
    fn drop(&mut self) {
        self.route.in_flight.dec();
    }
}
