//! The schema admits a value only if Rust decodes it whole.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};
use std::num::NonZeroI32;
use std::str::FromStr;
use std::time::Duration;

use crdsmith::custom_resource;
use crdsmith_schema::shape::HasShape;
use crdsmith_schema::{build, value};
use crdsmith_tests::control_plane;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::json;

use super::trial::{Trial, cases};

#[custom_resource(rule(expr = "self.port != 80 && self.cert != self.key"))]
struct Tls {
    cert: String,
    key: String,
    #[cr(default = 443)]
    port: i32,
}

#[custom_resource(exactly_one_of(user, token))]
struct Login {
    user: Option<String>,
    token: Option<String>,
}

#[custom_resource(min_properties = 1, max_properties = 1)]
struct Counted {
    a: Option<i32>,
    b: Option<i32>,
}

#[custom_resource]
#[serde(tag = "type", content = "value")]
enum Auth {
    Token(Option<String>),
    Name(String),
}

#[custom_resource(default = 3)]
struct Tries(i32);

#[custom_resource]
enum Retry {
    Times(Tries),
    Until(String),
}

#[custom_resource]
#[serde(tag = "type")]
enum Probe {
    Http {
        #[cr(default = 80)]
        port: i32,
        #[cr(default = [1.0])]
        weights: Vec<f64>,
    },
    Exec,
}

#[custom_resource(map_type = "atomic")]
#[derive(Eq, PartialOrd, Ord)]
struct Peer {
    host: String,
}

#[custom_resource(root, group = "meaning.example.com", version = "v1")]
struct Inner {
    metadata: ObjectMeta,
    spec: Peer,
}

const LIMIT: f32 = 0.7;

cases! {
    Admitted;
    tls: struct OfTls { #[serde(flatten)] tls: Option<Tls>, url: Option<String> }
    login: struct OfLogin { #[serde(flatten)] login: Option<Login>, url: Option<String> }
    counted: struct OfCounted { #[serde(flatten)] counted: Counted, n: Option<i32> }
    choice: #[cr(exactly_one_of(all, names))] struct Choice {
        #[cr(optional)] all: bool,
        #[cr(optional)] names: Vec<String>,
    }
    some: #[cr(min_properties = 1)] struct AtLeastOne { #[cr(optional)] on: bool, n: Option<i32> }
    auth: struct OfAuth { #[serde(flatten)] auth: Auth }
    retry: struct OfRetry { #[serde(flatten)] retry: Retry }
    probe: struct OfProbe { #[serde(flatten)] probe: Probe }
    peers: struct OfPeers { v: BTreeSet<Peer> }
    embedded: struct OfInner { v: Inner }
    ratio: struct OfRatio { #[cr(maximum = LIMIT, default = LIMIT)] v: f32 }
    address: struct OfAddress { v: IpAddr }
    socket: struct OfSocket { v: Option<SocketAddr> }
    step: struct OfStep { v: NonZeroI32 }
    wait: struct OfWait { v: Duration }
}

#[tokio::test]
async fn what_is_stored_decodes_whole() {
    let Some(plane) = control_plane() else { return };
    let mut trial = Trial::<Admitted>::new(plane).await;
    let cases = json!({
        "tls": [
            [{"url": "u"}, {"cert": "c", "key": "k"}],
            [{"cert": "c"}, {"port": 1}, {"cert": "c", "key": "c"}],
        ],
        "login": [[{}, {"user": "u"}], [{"user": "u", "token": "t"}]],
        "counted": [[{"a": 1}, {"b": 1, "n": 1}], [{"n": 1}, {"a": 1, "b": 1}]],
        "choice": [
            [{"all": true, "names": []}, {"all": false, "names": ["a"]}],
            [{"all": false}, {"names": []}, {"all": true, "names": ["a"]}],
        ],
        "some": [[{"on": true}, {"n": 0}], [{}, {"on": false}]],
        "auth": [
            [{"type": "Token", "value": null}, {"type": "Name", "value": "a"}],
            [{"type": "Name", "value": null}, {"type": "Name"}],
        ],
        "retry": [[{"times": 1}, {"until": "noon"}], [{}]],
        "probe": [
            [{"type": "Exec"}, {"type": "Http", "port": 1}],
            [{"type": "Exec", "port": 1}, {"type": "Exec", "weights": []}],
        ],
        "peers": [[{"v": [{"host": "a"}, {"host": "b"}]}], []],
        "embedded": [[], [{"v": {"kind": "Other", "spec": {"host": "a"}}}]],
        "ratio": [[{}, {"v": 0.7}], [{"v": 0.71}]],
        "address": [[{"v": "10.0.0.1"}, {"v": "::1"}], [{"v": "banana"}, {"v": "010.0.0.1"}]],
        "socket": [[{"v": "10.0.0.1:80"}, {"v": "[::1]:65535"}], [{"v": "10.0.0.1:65536"}]],
        "step": [[{"v": -1}], [{"v": 0}]],
        "wait": [[{"v": {"secs": 1, "nanos": 5}}], [{"v": {"secs": 1, "nanos": 1_000_000_000}}]],
    });
    for (case, values) in cases.as_object().unwrap() {
        trial
            .admits(case, values[0].clone(), values[1].clone())
            .await;
    }

    let metadata = json!({"generateName": "x-", "labels": {"a": "b"}, "finalizers": ["a/b"]});
    let inner = json!({"v": {"metadata": metadata, "spec": {"host": "a"}}});
    let stored = trial.keeps("embedded", inner.clone()).await;
    trial.assert_no_fault();
    assert_eq!(stored.unwrap().data["spec"]["embedded"], inner);
}

/// Something like an address, which is one about half of the time.
fn address_like(rng: &mut fastrand::Rng) -> String {
    let pick = |rng: &mut fastrand::Rng, from: &[&'static str]| from[rng.usize(..from.len())];
    let octets = [
        "0", "9", "10", "99", "100", "199", "249", "255", "255", "256", "01",
    ];
    let v4 = Vec::from_iter((0..4).map(|_| pick(rng, &octets))).join(".");
    let hex = [
        "0", "1", "aB", "0000", "ffff", "ffff", "ffff", "ffff", "12345",
    ];
    let mut groups = Vec::from_iter((0..rng.usize(..10)).map(|_| pick(rng, &hex)));
    if rng.u8(..4) == 0 {
        groups.push(&v4);
    }
    let (head, tail) = groups.split_at(rng.usize(..=groups.len()));
    let v6 = [head.join(":"), tail.join(":")].join(pick(rng, &["::", "::", ":"]));
    let port = pick(
        rng,
        &["0", "80", "9999", "59999", "65499", "65535", "65536", ""],
    );
    match rng.u8(..4) {
        0 => v4,
        1 => v6,
        2 => format!("{v4}:{port}"),
        _ => format!("[{v6}{}]:{port}", pick(rng, &["", "", "%1", "%"])),
    }
}

fn admits_just_what_parses<T: HasShape + FromStr>() {
    let schema = build::of(T::SHAPE);
    let mut rng = fastrand::Rng::with_seed(1);
    let mut parsed = 0;
    for _ in 0..600 {
        let text = address_like(&mut rng);
        let is_admitted = value::check(&schema, &json!(text)).findings.is_empty();
        assert_eq!(is_admitted, text.parse::<T>().is_ok(), "{text}");
        parsed += usize::from(is_admitted);
    }
    assert!(parsed >= 10, "only {parsed} were addresses");
}

#[test]
fn an_address_is_admitted_just_when_it_parses() {
    admits_just_what_parses::<IpAddr>();
    admits_just_what_parses::<Ipv4Addr>();
    admits_just_what_parses::<Ipv6Addr>();
    admits_just_what_parses::<SocketAddr>();
    admits_just_what_parses::<SocketAddrV4>();
    admits_just_what_parses::<SocketAddrV6>();
}
