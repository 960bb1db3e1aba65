//! The manager's routes, and the names and labels of its metrics.

use crate::support::http;

/// `{}` stands for a controller's name.
const SERIES: &[&str] = &[
    r#"controller_runtime_reconcile_total{controller="{}",result="success"}"#,
    r#"controller_runtime_reconcile_total{controller="{}",result="requeue_after"}"#,
    r#"controller_runtime_reconcile_total{controller="{}",result="error"}"#,
    r#"controller_runtime_reconcile_total{controller="{}",result="requeue"}"#,
    r#"controller_runtime_reconcile_errors_total{controller="{}"}"#,
    r#"controller_runtime_terminal_reconcile_errors_total{controller="{}"}"#,
    r#"controller_runtime_reconcile_panics_total{controller="{}"}"#,
    r#"controller_runtime_reconcile_timeouts_total{controller="{}"}"#,
    r#"controller_runtime_reconcile_time_seconds_count{controller="{}"}"#,
    r#"controller_runtime_max_concurrent_reconciles{controller="{}"}"#,
    r#"controller_runtime_active_workers{controller="{}"}"#,
    r#"workqueue_depth{controller="{}",name="{}"}"#,
    r#"workqueue_adds_total{controller="{}",name="{}"}"#,
    r#"workqueue_retries_total{controller="{}",name="{}"}"#,
    r#"workqueue_queue_duration_seconds_count{controller="{}",name="{}"}"#,
    r#"workqueue_work_duration_seconds_count{controller="{}",name="{}"}"#,
    r#"workqueue_unfinished_work_seconds{controller="{}",name="{}"}"#,
    r#"workqueue_longest_running_processor_seconds{controller="{}",name="{}"}"#,
    r#"leader_election_master_status{name=""#,
    r#"rest_client_requests_total{code="200",host=""#,
    #[cfg(target_os = "linux")]
    "process_cpu_seconds_total ",
    #[cfg(target_os = "linux")]
    "process_resident_memory_bytes ",
];

/// Asserts what an operator that is ready and leads serves on this port.
pub fn assert_served(port: u16, controllers: &[&str]) {
    assert_eq!(http(port, "GET", "/healthz", "").unwrap(), "ok");
    assert_eq!(http(port, "GET", "/readyz", "").unwrap(), "ok");
    let metrics = http(port, "GET", "/metrics", "").unwrap();
    for controller in controllers {
        for series in SERIES {
            let start = series.replace("{}", controller);
            assert!(
                metrics.lines().any(|line| line.starts_with(&start)),
                "no {start} in\n{metrics}"
            );
        }
    }
}
