//! The handler in a user's own router, over plain HTTP.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpStream};

use axum::Router;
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
