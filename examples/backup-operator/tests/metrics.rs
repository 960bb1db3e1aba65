//! What `--http-addr` serves, and what the log says.

use crdsmith_envtest::eventually;
use serde_json::{Value, json};

use crate::cluster::Cluster;

#[tokio::test]
async fn metrics_have_the_names_that_dashboards_ask_for() {
    let Some(mut cluster) = Cluster::new("metrics").await else {
        return;
    };
    cluster.start_operator(&["--http-addr", "127.0.0.1:0"]);
    cluster.schedules("db").await;
    let text = cluster.metrics();

    let value = |start: &str| -> f64 {
        let line = text
            .lines()
            .find(|line| line.starts_with(start))
            .unwrap_or_else(|| panic!("no {start} in {text}"));
        line.rsplit(' ').next().unwrap().parse().unwrap()
    };
    assert_eq!(
        value(r#"controller_runtime_max_concurrent_reconciles{controller="yedek"}"#),
        4.0
    );
    assert!(value(r#"rest_client_requests_total{code="201",host="127.0.0.1:"#) >= 1.0);
    if cfg!(target_os = "linux") {
        assert!(
            value("process_cpu_seconds_total") >= 0.0
                && value("process_resident_memory_bytes") > 1e6
        );
    }
}

#[tokio::test]
async fn the_log_is_json_on_request_and_names_each_pass() {
    let Some(mut cluster) = Cluster::new("logged").await else {
        return;
    };
    cluster.start_operator(&["--log-encoding=json", "--watch-namespace=logged"]);
    cluster.schedules("db").await;
    eventually("the pass ends", async || {
        cluster.log(0).contains("reconciled")
    })
    .await;
    cluster.signal(0, "TERM").await;

    let log = cluster.log(0);
    let lines: Vec<Value> = log
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let pass = lines
        .iter()
        .find(|line| line["message"] == "reconciled")
        .unwrap();
    let span =
        json!({ "name": "reconcile", "controller": "yedek", "kind": "Yedek", "key": "logged/db" });
    assert_eq!(pass["span"], span);
}
