//! `immutable` refuses every change that Rust would see, and nothing else.

use std::collections::{BTreeMap, BTreeSet};
use std::net::IpAddr;

use crdsmith::custom_resource;
use crdsmith_tests::control_plane;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{MicroTime, ObjectMeta, Time};
use kube::api::{Patch, PatchParams};
use serde_json::{Value, json};

use super::trial::{Trial, cases};
use crate::server::install;
use crate::support::{decode, schema_of};

#[custom_resource]
#[derive(Default)]
enum Policy {
    Retain,
    #[default]
    Delete,
}

#[custom_resource]
#[derive(Default)]
enum Color {
    Red,
    #[default]
    #[serde(other)]
    Other,
}

#[custom_resource]
#[derive(Default, Eq, PartialOrd, Ord)]
struct Disk {
    #[cr(optional)]
    name: String,
    #[cr(nullable)]
    size: Option<i32>,
}

#[custom_resource]
struct Reference {
    name: String,
    namespace: String,
}

#[custom_resource(immutable)]
struct Identity {
    id: String,
    zone: Option<String>,
}

#[custom_resource]
#[derive(Default)]
struct Storage {
    #[cr(optional, immutable)]
    encrypted: bool,
    #[cr(immutable)]
    class: Option<String>,
    size: Option<i32>,
}

#[custom_resource]
struct Named {
    #[cr(immutable)]
    id: String,
}

#[custom_resource(immutable)]
struct Region {
    region: String,
}

#[custom_resource]
struct Listener {
    host: String,
    #[cr(immutable, default = 443)]
    port: i32,
}

#[custom_resource]
struct Outer {
    #[cr(default = {})]
    disk: Disk,
}

#[custom_resource]
enum Source {
    Empty {},
    Git { url: String },
}

#[custom_resource]
#[serde(tag = "type")]
enum Tagged {
    Fixed(Identity),
    Free { n: i32 },
}

#[custom_resource]
#[serde(tag = "type")]
enum Retries {
    Some {
        #[cr(immutable, default = 3)]
        tries: i32,
    },
    /// Its own marker and its field's come to one expression.
    Frozen(FrozenDelay),
    Never,
}

#[custom_resource(immutable)]
struct FrozenDelay {
    #[cr(immutable, default = 1)]
    delay: i32,
}

#[custom_resource]
struct Wrapped {
    json: Value,
}

#[custom_resource]
struct Generic<T> {
    #[cr(optional, immutable)]
    v: T,
}

cases! {
    Frozen;
    flag: struct Flag { #[cr(optional, immutable)] v: bool }
    policy: struct OfPolicy { #[serde(flatten)] inner: Generic<Policy> }
    quantity: struct OfQuantity { #[cr(immutable)] v: Quantity }
    time: struct OfTime { #[cr(immutable)] v: Time }
    micro: struct OfMicroTime { #[cr(immutable)] v: MicroTime }
    address: struct OfAddress { #[cr(immutable)] v: IpAddr }
    color: struct OfColor { #[cr(immutable)] v: Color }
    null: struct OfNull { #[cr(required, nullable, immutable)] v: Option<i32> }
    disk: struct OfDisk { #[cr(optional, immutable)] v: Disk }
    list: struct OfList { #[cr(immutable, max_items = 64)] v: Vec<Option<Disk>> }
    set: struct OfSet { #[cr(immutable, max_items = 16, list_type = "atomic")] v: BTreeSet<Disk> }
    floats: struct OfFloats { #[cr(immutable, max_items = 16, list_type = "set")] v: Vec<f64> }
    map: struct OfMap { #[cr(immutable, max_properties = 64)] v: BTreeMap<String, Quantity> }
    keyed: struct OfKeyed {
        #[cr(immutable, max_items = 8, list_type = "map")]
        #[cr(list_map_key = "name", list_map_key = "namespace")]
        v: Vec<Reference>,
    }
    flattened: struct OfFlattened { n: i32, #[serde(flatten)] identity: Identity }
    maybe: struct OfMaybe { n: i32, #[serde(flatten)] identity: Option<Identity> }
    inside: struct Inside { #[serde(flatten)] named: Option<Named> }
    two: struct Two { #[serde(flatten)] first: Identity, #[serde(flatten)] second: Region }
    other: struct OfOther { #[cr(optional, immutable)] v: Color }
    stray: struct OfStray { #[serde(flatten)] listener: Option<Listener> }
    nested: struct OfNested { #[cr(immutable, default = {})] v: Outer }
    parent: struct OfParent { #[cr(optional)] v: Storage }
    source: struct OfSource { #[cr(immutable)] v: Source }
    tagged: struct OfTagged { v: Tagged }
    retries: struct OfRetries { #[serde(flatten)] v: Retries }
    wrapped: struct OfWrapped { #[cr(immutable)] v: Wrapped }
    bytes: struct OfBytes { #[cr(immutable, format = "")] v: k8s_openapi::ByteString }
}

/// The same groups, with each value in the field `v`.
fn of_v(mut groups: Value) -> Value {
    for group in groups.as_array_mut().unwrap() {
        for value in group.as_array_mut().unwrap() {
            *value = json!({"v": value});
        }
    }
    groups
}

#[tokio::test]
async fn a_value_is_compared_as_rust_reads_it() {
    let Some(plane) = control_plane() else { return };
    let mut trial = Trial::<Frozen>::new(plane).await;
    let flags = json!([[{}, {"v": false}], [{"v": true}]]);
    trial.is_frozen("flag", flags).await;
    let policies = json!([[{}, {"v": "Delete"}], [{"v": "Retain"}]]);
    trial.is_frozen("policy", policies).await;
    let cases = [
        ("quantity", json!([[1024, "1024"], ["1Ki"], [1]])),
        (
            "time",
            json!([
                ["2020-01-01T00:00:00Z", "2020-01-01T01:00:00.9+01:00"],
                ["2020-01-01T00:00:01Z"],
            ]),
        ),
        (
            "micro",
            json!([
                [
                    "2020-01-01T00:00:00.000001Z",
                    "2020-01-01T00:00:00.000001500Z"
                ],
                ["2020-01-01T00:00:00.000003Z"],
            ]),
        ),
        (
            "address",
            json!([["::a", "0::A"], ["::b"], ["10.0.0.1"], ["::ffff:10.0.0.2"]]),
        ),
        ("color", json!([["Red"], ["Other", "Blue"]])),
        ("bytes", json!([["+/8="], ["+/4="]])),
    ];
    for (case, groups) in cases {
        trial.is_frozen(case, of_v(groups)).await;
    }
    trial
        .is_set_once("null", of_v(json!([[null], [1], [2]])))
        .await;

    let disks = json!([
        [{}, {"v": {}}, {"v": {"name": "", "size": null}}],
        [{"v": {"size": 0}}, {"v": {"name": "", "size": 0}}],
        [{"v": {"name": "a"}}],
    ]);
    trial.is_frozen("disk", disks).await;
    let a = json!({"name": "a", "namespace": "x"});
    let b = json!({"name": "a", "namespace": "y"});
    let cases = [
        (
            "list",
            json!([[[{}, null], [{"name": ""}, null]], [[null, {}]], [[{}, {}]], [[]]]),
        ),
        (
            "set",
            json!([[[{}, {"size": 1}], [{"size": 1}, {"name": ""}]], [[{}], [{}, {}]], [[]]]),
        ),
        ("floats", json!([[[1, 2.5], [2.5, 1]], [[1]]])),
        (
            "map",
            json!([[{"a": 1}, {"a": "1"}], [{"b": 1}], [{"a": 2}], [{}]]),
        ),
        ("keyed", json!([[[a, b], [b, a]], [[a]], [[b]]])),
        (
            "source",
            json!([[{"empty": {}}], [{"git": {"url": "a"}}], [{"git": {"url": "b"}}]]),
        ),
        (
            "wrapped",
            json!([[{"json": {"a": true}}], [{"json": {"b": true}}]]),
        ),
    ];
    for (case, groups) in cases {
        trial.is_frozen(case, of_v(groups)).await;
    }

    let identities = json!([
        [{"n": 1}, {"n": 2}],
        [{"n": 1, "id": "a"}, {"n": 2, "id": "a"}],
        [{"n": 1, "id": "b"}],
        [{"n": 1, "id": "a", "zone": "z"}],
    ]);
    let present = identities.as_array().unwrap()[1..].to_vec();
    trial.is_frozen("flattened", present.into()).await;
    trial.is_set_once("maybe", identities).await;
    let names = json!([[{}], [{"id": "a"}], [{"id": "b"}]]);
    trial.is_set_once("inside", names).await;
    let pairs = ["a1", "a2", "b1"].map(|pair| json!([{"id": pair[..1], "region": pair[1..]}]));
    trial.is_frozen("two", json!(pairs)).await;
    let colors = json!([[{}, {"v": "Blue"}, {"v": "Other"}], [{"v": "Red"}]]);
    trial.is_frozen("other", colors).await;
    let ports = json!([[{}], [{"host": "a", "port": 1}], [{"host": "a", "port": 2}]]);
    trial.is_set_once("stray", ports).await;
    let ports = json!([[{"host": "a"}, {"host": "b"}], [{"host": "a", "port": 1}]]);
    trial.is_frozen("stray", ports).await;
    let outers = json!([[{}, {"v": {"disk": {"name": ""}}}], [{"v": {"disk": {"name": "a"}}}]]);
    trial.is_frozen("nested", outers).await;
    let fixed = json!([[{"type": "Fixed", "id": "a"}], [{"type": "Fixed", "id": "b"}]]);
    trial.is_frozen("tagged", of_v(fixed)).await;

    let tries = |tries: i32| json!({"type": "Some", "tries": tries});
    let never = json!({"type": "Never"});
    trial
        .is_frozen("retries", json!([[tries(3)], [tries(4)], [tries(5)]]))
        .await;
    trial.is_frozen("retries", json!([[tries(4), never]])).await;

    let plain = json!([{}, {"v": {"size": 1}}, {"v": {"encrypted": false}}]);
    trial
        .is_frozen("parent", json!([plain, [{"v": {"encrypted": true}}]]))
        .await;
    trial
        .is_set_once("parent", json!([plain, [{"v": {"class": "a"}}]]))
        .await;
    trial.assert_no_fault();
}

#[custom_resource]
struct Ordinary {
    #[cr(immutable)]
    reference: Option<Reference>,
}

#[test]
fn an_ordinary_value_has_the_rules_of_controller_gen() {
    let schema = schema_of::<Ordinary>();
    let rule = |node: &Value| node["x-kubernetes-validations"][0]["rule"].clone();
    assert_eq!(rule(&schema["properties"]["reference"]), "self == oldSelf");
    assert_eq!(
        rule(&schema),
        "!has(oldSelf.reference) || has(self.reference)"
    );
}

#[custom_resource(root, group = "meaning.example.com", version = "v1", immutable)]
#[cr(subresource(status))]
struct Sealed {
    metadata: ObjectMeta,
    spec: Reference,
    status: Option<Disk>,
}

#[tokio::test]
async fn an_immutable_root_still_takes_labels_and_a_status() {
    let Some(plane) = control_plane() else { return };
    let (_, api) = install::<Sealed>(plane).await;
    let sealed = Sealed::new("a", decode(json!({"name": "a", "namespace": "b"})));
    api.create(&Default::default(), &decode(json!(sealed)))
        .await
        .unwrap();
    let params = PatchParams::default();
    let labels = Patch::Merge(json!({"metadata": {"labels": {"a": "b"}}}));
    api.patch("a", &params, &labels).await.unwrap();
    let status = Patch::Merge(json!({"status": {"size": 1}}));
    api.patch_status("a", &params, &status).await.unwrap();
    let spec = Patch::Merge(json!({"spec": {"name": "b"}}));
    let refusal = api.patch("a", &params, &spec).await.unwrap_err();
    assert!(refusal.to_string().contains("immutable"), "{refusal}");
}
