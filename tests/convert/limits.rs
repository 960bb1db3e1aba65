//! What keeps the webhook up: limits on time and memory, and a truce between replicas.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::Arc;
use std::time::Duration;

use crdsmith::custom_resource;
use crdsmith_tests::eventually;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use serde_json::json;

use crate::certificates::{bundle, client_config};
use crate::kinds::{kind, printed};
use crate::odd::review_with;
use crate::support::{Cluster, GATES, crd, local_options};

#[tokio::test]
async fn a_client_that_never_ends_its_headers_is_dropped() {
    let Some((cluster, webhook)) = Cluster::serving(crd(GATES)).await else {
        return;
    };
    let mut roots = rustls::RootCertStore::empty();
    roots.add_parsable_certificates(
        CertificateDer::pem_slice_iter(&bundle(&cluster).await).flatten(),
    );
    #[allow(deprecated, reason = "the one provider that is built will do")]
    let config = rustls::ClientConfig::builder()
        .with_root_certificates(roots)
        .with_no_client_auth();
    let addr = webhook.addr;
    let dawdle = move || {
        let client = rustls::ClientConnection::new(Arc::new(config), addr.ip().into()).unwrap();
        let socket = TcpStream::connect(addr).unwrap();
        socket
            .set_read_timeout(Some(Duration::from_secs(60)))
            .unwrap();
        let mut stream = rustls::StreamOwned::new(client, socket);
        stream
            .write_all(b"POST /convert HTTP/1.1\r\nHost: a\r\n")
            .unwrap();
        stream.read(&mut [0]).map_err(|error| error.kind())
    };
    let ended = tokio::task::spawn_blocking(dawdle).await.unwrap();
    assert_eq!(ended, Err(std::io::ErrorKind::UnexpectedEof));
}

/// A list of about this many bytes, which takes ninety times that as a `serde_json::Value`.
fn dense(bytes: usize) -> String {
    format!("[{}0]", r#"{"":0},"#.repeat(bytes / 7))
}

#[test]
fn a_dense_value_that_the_conversion_leaves_alone_passes_through() {
    let part = dense(8 << 20);
    let answer = review_with(
        "v1alpha1",
        json!({ "host": "a", "unknown": "PART" }),
        &part,
        "v1beta1",
    );
    assert!(
        answer.contains(r#""fqdn":"a""#) && answer.contains(&part),
        "{answer:.300}"
    );
}

#[test]
fn a_dense_value_that_must_be_walked_is_refused_only_past_what_a_server_stores() {
    let spec = json!({ "hostName": "a", "routes": "PART" });
    let stored = review_with("v1", spec.clone(), &dense(1 << 20), "v1alpha1");
    assert!(stored.contains("Success"), "{stored:.300}");
    let larger = review_with("v1", spec, &dense(8 << 20), "v1alpha1");
    assert!(
        larger.contains("Failure") && larger.contains("memory"),
        "{larger:.300}"
    );
}

#[tokio::test]
async fn replicas_with_different_urls_back_off() {
    let Some((cluster, _first)) = Cluster::serving(crd(GATES)).await else {
        return;
    };
    let before = cluster.installed().await.metadata.generation.unwrap();
    let options = local_options();
    let _second = cluster.webhook(&options).await;
    // Each takes the CRD back, after a pause that doubles.
    let mut urls = Vec::new();
    eventually("the URL has changed hands twice", async || {
        urls.push(client_config(&cluster).await["url"].take());
        urls.dedup();
        urls.len() >= 3
    })
    .await;
    tokio::time::sleep(Duration::from_secs(2)).await;
    let writes = cluster.installed().await.metadata.generation.unwrap() - before;
    assert!(writes <= 6, "{writes}");
}

kind!("Roomy",
    new {
        #[custom_resource]
        pub struct Spec {
            pub hosts: Option<Vec<String>>,
            pub nested: Option<Nested>,
            #[cr(max_items = 10)]
            pub bounded: Option<Vec<i32>>,
            #[cr(allow(unbounded_kept))]
            pub allowed: Option<Vec<i32>>,
            pub shared: Option<Vec<i32>>,
        }

        #[custom_resource]
        pub struct Nested {
            pub labels: std::collections::BTreeMap<String, String>,
        }
    }
    old {
        #[custom_resource(convert(hub = new::Spec, hub_only(hosts, nested, bounded, allowed)))]
        pub struct Spec {
            pub shared: Option<Vec<i32>>,
        }
    }
);

#[test]
fn a_kept_list_or_map_with_no_bound_draws_a_warning() {
    let printed = printed("Roomy");
    assert_eq!(
        printed.matches("warning[unbounded_kept]").count(),
        2,
        "{printed}"
    );
    insta::assert_snapshot!(printed);
}
