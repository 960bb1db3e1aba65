//! The metrics of controllers and their queues.
//!
//! The families are registered once for a manager. Each controller then takes its own members, so
//! they show as zero before its first pass, and no pass has to look one up.

use std::sync::atomic::AtomicU64;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;

use super::families::{Labels, register, register_with};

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

/// One controller's metrics.
pub(crate) struct Metrics {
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

/// The families that a manager's controllers share.
pub(crate) struct ControllerFamilies {
    results: Family<Labels, Counter>,
    errors: Family<Labels, Counter>,
    terminal_errors: Family<Labels, Counter>,
    panics: Family<Labels, Counter>,
    timeouts: Family<Labels, Counter>,
    reconcile_time: Family<Labels, Histogram>,
    workers: Family<Labels, Gauge>,
    active_workers: Family<Labels, Gauge>,
    depth: Family<Labels, Gauge>,
    adds: Family<Labels, Counter>,
    retries: Family<Labels, Counter>,
    queue_time: Family<Labels, Histogram>,
    work_time: Family<Labels, Histogram>,
    unfinished_work: Family<Labels, Seconds>,
    longest_running: Family<Labels, Seconds>,
}

impl ControllerFamilies {
    /// Registers them, in the order in which `/metrics` shows them.
    pub fn register(registry: &mut Registry) -> Self {
        Self {
            results: register(
                registry,
                "controller_runtime_reconcile",
                "Passes, by result",
            ),
            errors: register(
                registry,
                "controller_runtime_reconcile_errors",
                "Passes that failed",
            ),
            terminal_errors: register(
                registry,
                "controller_runtime_terminal_reconcile_errors",
                "Terminal errors",
            ),
            panics: register(
                registry,
                "controller_runtime_reconcile_panics",
                "Passes that panicked",
            ),
            timeouts: register(
                registry,
                "controller_runtime_reconcile_timeouts",
                "Passes that timed out",
            ),
            reconcile_time: register_with(
                registry,
                "controller_runtime_reconcile_time_seconds",
                "Length of a pass",
                reconcile_histogram,
            ),
            workers: register(
                registry,
                "controller_runtime_max_concurrent_reconciles",
                "Workers",
            ),
            active_workers: register(
                registry,
                "controller_runtime_active_workers",
                "Workers in a pass",
            ),
            depth: register(
                registry,
                "workqueue_depth",
                "Keys that are due and wait for a worker",
            ),
            adds: register(registry, "workqueue_adds", "Keys added to the queue"),
            retries: register(registry, "workqueue_retries", "Keys added after a delay"),
            queue_time: register_with(
                registry,
                "workqueue_queue_duration_seconds",
                "Wait of a key that is due",
                queue_histogram,
            ),
            work_time: register_with(
                registry,
                "workqueue_work_duration_seconds",
                "Time that a key holds a worker",
                queue_histogram,
            ),
            unfinished_work: register(
                registry,
                "workqueue_unfinished_work_seconds",
                "Total age of running passes",
            ),
            longest_running: register(
                registry,
                "workqueue_longest_running_processor_seconds",
                "Oldest pass's age",
            ),
        }
    }

    /// Makes the members for the controller with this name.
    pub fn metrics_of(&self, name: &str) -> Metrics {
        let controller = vec![("controller", name.to_owned())];
        let queue = vec![("controller", name.to_owned()), ("name", name.to_owned())];
        let passes_with = |result: &str| {
            let labels = vec![("controller", name.into()), ("result", result.into())];
            self.results.get_or_create_owned(&labels)
        };
        // It never counts here, but dashboards ask for it.
        passes_with("requeue");
        Metrics {
            succeeded: passes_with("success"),
            requeued: passes_with("requeue_after"),
            failed: passes_with("error"),
            errors: self.errors.get_or_create_owned(&controller),
            terminal_errors: self.terminal_errors.get_or_create_owned(&controller),
            panics: self.panics.get_or_create_owned(&controller),
            timeouts: self.timeouts.get_or_create_owned(&controller),
            reconcile_time: self.reconcile_time.get_or_create_owned(&controller),
            workers: self.workers.get_or_create_owned(&controller),
            active_workers: self.active_workers.get_or_create_owned(&controller),
            depth: self.depth.get_or_create_owned(&queue),
            adds: self.adds.get_or_create_owned(&queue),
            retries: self.retries.get_or_create_owned(&queue),
            queue_time: self.queue_time.get_or_create_owned(&queue),
            work_time: self.work_time.get_or_create_owned(&queue),
            unfinished_work: self.unfinished_work.get_or_create_owned(&queue),
            longest_running: self.longest_running.get_or_create_owned(&queue),
        }
    }
}

#[cfg(test)]
mod tests {
    use prometheus_client::encoding::prometheus_text;

    use super::*;

    #[test]
    fn each_controller_counts_under_its_own_labels() {
        let mut registry = Registry::default();
        let families = ControllerFamilies::register(&mut registry);
        families.metrics_of("a").requeued.inc();
        families.metrics_of("b").depth.set(7);

        let mut text = String::new();
        prometheus_text::encode(&mut text, &registry).unwrap();
        for line in [
            r#"controller_runtime_reconcile_total{controller="a",result="requeue_after"} 1"#,
            r#"controller_runtime_reconcile_total{controller="a",result="requeue"} 0"#,
            r#"controller_runtime_reconcile_total{controller="b",result="requeue_after"} 0"#,
            r#"controller_runtime_active_workers{controller="a"} 0"#,
            r#"workqueue_depth{controller="b",name="b"} 7"#,
        ] {
            assert!(text.lines().any(|shown| shown == line), "{line}\n{text}");
        }
    }
}
