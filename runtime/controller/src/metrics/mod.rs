//! Metrics, under controller-runtime's names and labels.

mod process;
mod requests;

use std::sync::atomic::AtomicU64;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

pub(super) use self::requests::counted_client;

type Labels = Vec<(&'static str, String)>;
type Seconds = Gauge<f64, AtomicU64>;

/// controller-runtime's, which recording rules name.
const RECONCILE_BUCKETS: [f64; 40] = [
    0.005, 0.01, 0.025, 0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.6, 0.7, 0.8, 0.9,
    1.0, 1.25, 1.5, 1.75, 2.0, 2.5, 3.0, 3.5, 4.0, 4.5, 5.0, 6.0, 7.0, 8.0, 9.0, 10.0, 15.0, 20.0,
    25.0, 30.0, 40.0, 50.0, 60.0,
];

fn reconcile_histogram() -> Histogram {
    Histogram::new(RECONCILE_BUCKETS)
}

fn queue_histogram() -> Histogram {
    Histogram::new(exponential_buckets(1e-8, 10.0, 12))
}

/// Registers a family with one member for each set of labels, and returns the members in that order.
fn family<M>(
    registry: &mut Registry,
    name: &str,
    help: &str,
    new: fn() -> M,
    labels: &[Labels],
) -> impl FnMut() -> M + use<M>
where
    M: Clone,
    Family<Labels, M>: Metric,
{
    let family = Family::<Labels, M>::new_with_constructor(new);
    let mut members = labels
        .iter()
        .map(|labels| family.get_or_create_owned(labels))
        .collect::<Vec<_>>()
        .into_iter();
    registry.register(name, help, family);
    move || members.next().unwrap_or_else(new)
}

/// One controller's metrics.
pub(super) struct Metrics {
    pub succeeded: Counter,
    pub requeued: Counter,
    pub failed: Counter,
    pub errors: Counter,
    pub terminal_errors: Counter,
    pub panics: Counter,
    pub timeouts: Counter,
    pub reconcile_time: Histogram,
    pub workers: Gauge,
    pub active_workers: Gauge,
    pub depth: Gauge,
    pub adds: Counter,
    pub retries: Counter,
    pub queue_time: Histogram,
    pub work_time: Histogram,
    pub unfinished_work: Seconds,
    pub longest_running: Seconds,
}

/// Declares the fields of [`Metrics`] that are a family of their own, and builds one `Metrics` for each controller.
macro_rules! build {
    ($registry:ident, $names:ident, $results:ident;
     $($field:ident: $name:literal, $labels:ident, $new:expr, $help:literal;)*) => {{
        $(let mut $field = family($registry, $name, $help, $new, &$labels);)*
        $names.iter().map(|_| {
            let [succeeded, requeued, failed, _] = RESULTS.map(|_| $results());
            Metrics { succeeded, requeued, failed, $($field: $field(),)* }
        }).collect()
    }};
}

/// `requeue` never counts here, but dashboards ask for it.
const RESULTS: [&str; 4] = ["success", "requeue_after", "error", "requeue"];

/// Registers the metrics of the process, and of the controllers with these names.
pub(super) fn register(registry: &mut Registry, names: &[&str]) -> Vec<Metrics> {
    registry.register_collector(Box::new(process::Process));
    let controller = |name: &str| ("controller", name.to_owned());
    let plain: Vec<Labels> = names.iter().map(|name| vec![controller(name)]).collect();
    let queue: Vec<Labels> = names
        .iter()
        .map(|&name| vec![controller(name), ("name", name.into())])
        .collect();
    let by_result: Vec<Labels> = names
        .iter()
        .flat_map(|name| RESULTS.map(|result| vec![controller(name), ("result", result.into())]))
        .collect();
    let mut results = family(
        registry,
        "controller_runtime_reconcile",
        "Passes, by result",
        Counter::default,
        &by_result,
    );
    build! { registry, names, results;
        errors: "controller_runtime_reconcile_errors", plain, Counter::default, "Passes that failed";
        terminal_errors: "controller_runtime_terminal_reconcile_errors", plain, Counter::default, "Terminal errors";
        panics: "controller_runtime_reconcile_panics", plain, Counter::default, "Passes that panicked";
        timeouts: "controller_runtime_reconcile_timeouts", plain, Counter::default, "Passes that timed out";
        reconcile_time: "controller_runtime_reconcile_time_seconds", plain, reconcile_histogram, "Length of a pass";
        workers: "controller_runtime_max_concurrent_reconciles", plain, Gauge::default, "Workers";
        active_workers: "controller_runtime_active_workers", plain, Gauge::default, "Workers in a pass";
        depth: "workqueue_depth", queue, Gauge::default, "Keys that are due and wait for a worker";
        adds: "workqueue_adds", queue, Counter::default, "Keys added to the queue";
        retries: "workqueue_retries", queue, Counter::default, "Keys added after a delay";
        queue_time: "workqueue_queue_duration_seconds", queue, queue_histogram, "Wait of a key that is due";
        work_time: "workqueue_work_duration_seconds", queue, queue_histogram, "Time that a key holds a worker";
        unfinished_work: "workqueue_unfinished_work_seconds", queue, Seconds::default, "Total age of running passes";
        longest_running: "workqueue_longest_running_processor_seconds", queue, Seconds::default, "Oldest pass's age";
    }
}

/// Registers the gauge that is 1 while this replica holds the Lease.
pub(super) fn register_leader(registry: &mut Registry, lease: &str) -> Gauge {
    let labels = [vec![("name", lease.to_owned())]];
    family(
        registry,
        "leader_election_master_status",
        "Whether this replica leads",
        Gauge::default,
        &labels,
    )()
}
