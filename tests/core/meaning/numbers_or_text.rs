//! In an untagged enum of an integer and strings, what is asked of one type leaves the other alone.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crdsmith::custom_resource;
use crdsmith_tests::control_plane;
use k8s_openapi::ByteString;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde_json::json;

use super::trial::{Trial, cases};

#[custom_resource]
#[serde(untagged)]
enum Either<I, S> {
    Integer(I),
    Text(S),
}

#[custom_resource]
#[serde(untagged)]
enum Peer {
    Index(i32),
    Old(Ipv4Addr),
    New(Ipv6Addr),
}

#[custom_resource(not = {"pattern": "^kube-"})]
struct Unreserved(String);

#[custom_resource(one_of = [{"pattern": "^a"}, {"pattern": "z$"}])]
struct OneEnd(String);

#[custom_resource(any_of = [{"maximum": 0}, {"minimum": 1024}])]
struct Unprivileged(i32);

#[custom_resource(not = {"minimum": 10, "maximum": 20})]
struct Outside(i32);

#[custom_resource(format = "host", allow(unknown_format))]
struct Host(String);

#[custom_resource]
#[serde(untagged)]
enum Place {
    Port(i32),
    Name(#[cr(format = "host", allow(unknown_format))] String),
}

cases! {
    Mixed;
    six: struct Six { v: Either<i32, Ipv6Addr> }
    address: struct Address { v: Either<i32, IpAddr> }
    peer: struct Peers { v: Peer }
    host: struct Hosted { #[cr(default = 3)] v: Either<i32, Host> }
    place: struct Placed { v: Place }
    bytes: struct Bytes { v: Either<i32, ByteString> }
    time: struct Moment { v: Either<i64, Time> }
    not_text: struct NotText { v: Either<i32, Unreserved> }
    one_text: struct OneText { v: Either<i32, OneEnd> }
    any_integer: struct AnyInteger { v: Either<Unprivileged, String> }
    not_integer: struct NotInteger { v: Either<Outside, String> }
}

#[tokio::test]
async fn each_type_is_held_to_its_own_variant() {
    let Some(plane) = control_plane() else { return };
    let mut trial = Trial::<Mixed>::new(plane).await;
    for (case, kept, refused) in [
        ("six", json!([3, "::1"]), json!(["z", "10.0.0.1"])),
        ("address", json!([3, "::1", "10.0.0.1"]), json!(["z"])),
        ("peer", json!([3, "::1", "10.0.0.1"]), json!(["z", ""])),
        ("host", json!([3, "any"]), json!([true])),
        ("place", json!([3, "any"]), json!([true])),
        ("bytes", json!([3, "YQ=="]), json!(["*"])),
        ("time", json!([3, "2024-01-01T00:00:00Z"]), json!(["noon"])),
        ("not_text", json!([3, "shop"]), json!(["kube-system"])),
        ("one_text", json!([3, "ab", "yz"]), json!(["az", "m"])),
        ("any_integer", json!([0, 1024, "http"]), json!([80])),
        ("not_integer", json!([9, 21, "any"]), json!([10, 20])),
    ] {
        let [kept, refused] = [kept, refused].map(|values| {
            let values = values.as_array().unwrap().iter();
            values.map(|value| json!({"v": value})).collect()
        });
        trial.admits(case, kept, refused).await;
    }
    trial.assert_no_fault();
}
