//! The handler in a user's own router, over plain HTTP.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};

use axum::Router;
use crdsmith::controller::prometheus_client::encoding::text::encode;
use crdsmith::controller::prometheus_client::registry::Registry;
use crdsmith_tests::eventually;
use serde_json::{Value, json};

use crate::support::{gate, question};

async fn serve() -> SocketAddr {
    let app = Router::new()
        .route("/hooks/convert", crdsmith::webhook::handler())
        .with_state("the user's own state");
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let addr = listener.local_addr().unwrap();
    tokio::spawn(async { axum::serve(listener, app).await });
    addr
}

/// The status code and the body.
async fn send(addr: SocketAddr, method: &str, header: &str, body: &str) -> (u16, String) {
    let head = format!(
        "{method} /hooks/convert?timeout=30s HTTP/1.1\r\nHost: a\r\nConnection: close\r\n{header}"
    );
    let request = format!("{head}\r\n\r\n{body}");
    let exchange = move || {
        let mut stream = TcpStream::connect(addr).unwrap();
        let mut reply = String::new();
        // The server may refuse, and hang up, before it has read all.
        let _ = stream.write_all(request.as_bytes());
        let _ = stream.read_to_string(&mut reply);
        (
            reply[9..12].parse().unwrap(),
            reply.split_once("\r\n\r\n").unwrap().1.to_owned(),
        )
    };
    tokio::task::spawn_blocking(exchange).await.unwrap()
}

async fn post(addr: SocketAddr, body: &str) -> (u16, String) {
    send(
        addr,
        "POST",
        &format!("Content-Length: {}", body.len()),
        body,
    )
    .await
}

#[tokio::test]
async fn it_converts_each_object_in_order() {
    let large = "b".repeat(1 << 20);
    let objects = [
        gate("v1alpha1", json!({ "host": "a" })),
        gate("v1beta1", json!({ "fqdn": large })),
        gate("v1", json!({})),
    ];
    let mut review = question(&objects.each_ref(), "convert.example.com/v1");
    review["apiVersion"] = "apiextensions.k8s.io/v1beta1".into();
    let (code, body) = post(serve().await, &review.to_string()).await;
    let converted = [
        json!({ "hostName": "a", "retries": 3 }),
        json!({ "hostName": large }),
        json!({}),
    ]
    .map(|spec| gate("v1", spec));
    let response =
        json!({ "uid": "42", "result": { "status": "Success" }, "convertedObjects": converted });
    let expected = json!({ "apiVersion": "apiextensions.k8s.io/v1beta1", "kind": "ConversionReview", "response": response });
    assert!(
        (code, serde_json::from_str::<Value>(&body).unwrap()) == (200, expected),
        "{code} {body:.600}"
    );
}

#[tokio::test]
async fn bad_requests_are_refused() {
    let addr = serve().await;
    let review = |object: &Value| question(&[object], "convert.example.com/v1").to_string();
    let deep = review(&json!("X")).replace(
        "\"X\"",
        &format!("{}{}", "[".repeat(50_000), "]".repeat(50_000)),
    );
    for body in [
        "",
        "{}",
        "[1]",
        r#"{"apiVersion":"a","request":null}"#,
        &deep,
    ] {
        let (code, text) = post(addr, body).await;
        assert!(
            code == 400 && text.starts_with("not a ConversionReview"),
            "{code} {text}"
        );
    }
    let mut bad_metadata = gate("v1alpha1", json!({ "legacy": "l" }));
    bad_metadata["metadata"] = 7.into();
    for object in [
        json!(null),
        json!([]),
        json!({ "kind": "Other", "apiVersion": "a/v1" }),
        bad_metadata,
    ] {
        let (code, text) = post(addr, &review(&object)).await;
        assert!(
            code == 200 && text.contains(r#""status":"Failure","message":"can't convert "#),
            "{code} {text}"
        );
    }
    assert_eq!(send(addr, "GET", "Content-Length: 0", "").await.0, 405);
    assert_eq!(
        send(addr, "POST", "Content-Length: 33554433", "").await.0,
        413
    );
    let chunks = format!("100000\r\n{}\r\n", " ".repeat(1 << 20)).repeat(32) + "1\r\n \r\n";
    assert_eq!(
        send(addr, "POST", "Transfer-Encoding: chunked", &chunks)
            .await
            .0,
        413
    );
}

fn metric(name: &str) -> u64 {
    let mut registry = Registry::default();
    crdsmith::webhook::register_metrics(&mut registry);
    let mut text = String::new();
    encode(&mut text, &registry).unwrap();
    let line = text.lines().find(|line| line.starts_with(name)).unwrap();
    line.rsplit(' ').next().unwrap().parse().unwrap()
}

#[tokio::test]
async fn annotations_near_their_limit_and_past_it_are_counted() {
    let addr = serve().await;
    let keep = async |kibibytes: usize| {
        let selector = json!({ "matchLabels": { "a": "x".repeat(kibibytes << 10) } });
        let object = gate("v1", json!({ "hostName": "a", "selector": selector }));
        post(
            addr,
            &question(&[&object], "convert.example.com/v1beta1").to_string(),
        )
        .await
        .1
    };
    let crowded = "crdsmith_conversion_crowded_objects_total";
    assert!(keep(100).await.contains("Success") && metric(crowded) == 0);
    assert!(keep(200).await.contains("Success") && metric(crowded) == 1);

    let failures = metric("crdsmith_conversion_failures_total");
    assert!(keep(300).await.contains("past their limit"));
    assert!(metric("crdsmith_conversion_failures_total") > failures);
}

#[tokio::test]
async fn a_third_large_review_waits_its_turn_and_a_small_one_does_not() {
    let addr = serve().await;
    // Each is told to go on once it has its turn.
    let begin_large = || {
        let mut stream = TcpStream::connect(addr).unwrap();
        let head = "POST /hooks/convert HTTP/1.1\r\nHost: a\r\nContent-Length: 1000000\r\nExpect: 100-continue";
        write!(stream, "{head}\r\n\r\n").unwrap();
        stream.set_nonblocking(true).unwrap();
        stream
    };
    let has_turn = |stream: &TcpStream| stream.peek(&mut [0]).is_ok();
    let holders = [begin_large(), begin_large()];
    eventually("both have a turn", async || holders.iter().all(has_turn)).await;

    let third = begin_large();
    let small = question(&[], "convert.example.com/v1").to_string();
    assert_eq!(post(addr, &small).await.0, 200);
    assert!(!has_turn(&third));
    drop(holders);
    eventually("the third has its turn", async || has_turn(&third)).await;
}
