//! What `--http-addr` serves.

use std::io::{Read, Write};
use std::net::TcpStream;

use crate::cluster::Cluster;

#[tokio::test]
async fn metrics_have_the_names_that_dashboards_ask_for() {
    let Some(mut cluster) = Cluster::new("metrics").await else {
        return;
    };
    cluster.start_operator(&["--http-addr", "127.0.0.1:0"]);
    cluster.schedules("db").await;
    let log = cluster.log(0);
    let mut stream =
        TcpStream::connect(log.split_once("addr=").unwrap().1.lines().next().unwrap()).unwrap();
    stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n").unwrap();
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();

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
