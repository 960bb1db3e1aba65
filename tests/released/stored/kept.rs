//! Kept annotations in format 1. Each case has an `original`, and what the release converted that to, as `stored`.

use axum::Router;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::net::TcpListener;

use super::gate::{v1, v1alpha1};
use crate::support::{FIXTURES, http};

#[derive(Deserialize)]
struct Case {
    name: String,
    original: Value,
    stored: Value,
}

fn cases() -> Vec<Case> {
    let text = std::fs::read_to_string(format!("{FIXTURES}/kept.json")).unwrap();
    serde_json::from_str(&text).unwrap()
}

async fn serve() -> u16 {
    let app = Router::new().route("/convert", crdsmith::webhook::handler());
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(async { axum::serve(listener, app).await });
    port
}

/// Converts `object` to the version of `like`.
fn convert(port: u16, object: &Value, like: &Value) -> Value {
    let review = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "ConversionReview",
        "request": {"uid": "1", "desiredAPIVersion": like["apiVersion"], "objects": [object]},
    });
    let answer = http(port, "POST", "/convert", &review.to_string()).unwrap();
    let mut answer: Value = serde_json::from_str(&answer).unwrap();
    assert_eq!(
        answer["response"]["result"]["status"], "Success",
        "{answer}"
    );
    answer["response"]["convertedObjects"][0].take()
}

#[tokio::test(flavor = "multi_thread")]
async fn stored_objects_convert_back_whole() {
    let port = serve().await;
    for case in cases() {
        assert_eq!(
            convert(port, &case.stored, &case.original),
            case.original,
            "{}",
            case.name
        );
    }
}

/// `managedFields` name the annotations, and a released replica reads them during an upgrade.
#[tokio::test(flavor = "multi_thread")]
async fn the_same_annotations_are_written() {
    let port = serve().await;
    for case in cases() {
        assert_eq!(
            convert(port, &case.original, &case.stored),
            case.stored,
            "{}",
            case.name
        );
    }
}

#[test]
fn try_from_reads_them_too() {
    let mut cases = cases();
    cases.retain(|case| case.stored["apiVersion"] == "released.example.com/v1alpha1");
    cases.retain(|case| case.original["apiVersion"] == "released.example.com/v1");
    assert!(!cases.is_empty());
    for case in cases {
        let stored: v1alpha1::Gate = serde_json::from_value(case.stored).unwrap();
        let original: v1::Gate = serde_json::from_value(case.original).unwrap();
        assert_eq!(
            v1::Gate::try_from(stored).unwrap(),
            original,
            "{}",
            case.name
        );
    }
}
