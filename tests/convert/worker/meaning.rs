//! One worker in each version, written out in full.

use crdsmith::testing::check_round_trips;
use crdsmith_rules::markers::Key;
use crdsmith_schema::shape::{Field, HasShape, Shape, find};
use serde_json::{Value, json};

use super::{v1, v1alpha1, v1beta1};
use crate::kinds::printed;
use crate::support::convert;

pub const VERSIONS: [&str; 3] = ["v1", "v1beta1", "v1alpha1"];

/// The same spec and status in each of `VERSIONS`. Each shows all that it can.
pub fn contents(version: &str) -> (Value, Value) {
    let up = json!([{ "type": "Up", "status": true }]);
    let legacy = json!([{ "type": "Old", "status": false }]);
    match version {
        "v1" => (
            json!({
                "clusterName": "c", "provider": "cloud", "address": "a.example:443", "hosts": ["h2", "h1"],
                "images": ["i1", "i2"], "args": [{ "name": "v", "value": "2" }, { "name": "a", "value": "" }],
                "zones": [{ "name": "west", "weight": 3 }, { "name": "east", "controlPlane": true }],
                "emailAddresses": ["e"], "uris": ["u"], "renewBeforeSeconds": 90,
                "subject": { "organizations": ["o"], "countries": ["NZ"] },
                "privateKey": { "rotation": "Always", "algorithm": "RSA", "encoding": "PKCS8", "size": 5_000_000_000_u64 },
                "scaling": { "replicas": 3, "surge": 300 }, "minReadySeconds": 70_000,
                "deletion": { "drainSeconds": 1, "detachSeconds": 2, "nodeSeconds": 3 },
                "bootstrap": { "configName": "b", "secretName": "s" },
            }),
            json!({
                "conditions": up, "initialization": { "secretCreated": true, "provisioned": true }, "nodeName": "n",
                "observedGeneration": 4, "deprecated": { "v1beta1": { "conditions": legacy, "failureReason": "r" } },
            }),
        ),
        "v1beta1" => (
            json!({
                "clusterName": "c", "provider": "cloud", "address": "a.example:443", "hosts": ["h2", "h1"],
                "image": "i1", "extraArgs": { "a": "", "v": "2" },
                "failureDomains": { "east": { "controlPlane": true }, "west": {} },
                "emailAddresses": ["e"], "uris": ["u"], "renewBeforeSeconds": 90,
                "subject": { "organizations": ["o"], "countries": ["NZ"] },
                "privateKey": { "rotation": "Always", "algorithm": "RSA", "encoding": "PKCS8", "size": 5_000_000_000_u64 },
                "replicas": 3, "maxSurge": 255, "nodeDrainSeconds": 1, "volumeDetachSeconds": 2,
                "bootstrap": { "configName": "b", "dataSecretName": "s", "minReadySeconds": 70_000, "nodeDeletionSeconds": 3 },
            }),
            json!({
                "conditions": legacy, "failureReason": "r", "bootstrapReady": true, "infrastructureReady": true,
                "nodeRef": { "name": "n" }, "observedGeneration": 4, "v1": { "conditions": up },
            }),
        ),
        _ => (
            json!({
                "cluster": "c", "provider": "cloud", "server": "a.example", "port": 443, "host": "h2", "image": "i1",
                "emailSANs": ["e"], "uriSANs": ["u"], "renewBefore": "90s",
                "organization": ["o"], "subject": { "countries": ["NZ"] },
                "keyAlgorithm": "rsa", "keyEncoding": "pkcs8", "keySize": i32::MAX, "privateKey": { "rotationPolicy": "Always" },
                "replicas": 3, "config": "b", "secretName": "s", "minReadySeconds": 65_535,
            }),
            json!({ "ready": true, "node": "n", "observedGeneration": 4, "failure": { "reason": "r" }, "history": legacy }),
        ),
    }
}

pub fn contents_of(mut worker: Value) -> (Value, Value) {
    (worker["spec"].take(), worker["status"].take())
}

fn worker(version: &str) -> Value {
    let (spec, status) = contents(version);
    let api_version = format!("convert.example.com/{version}");
    json!({ "apiVersion": api_version, "kind": "Worker", "metadata": { "name": "a" }, "spec": spec, "status": status })
}

#[test]
fn each_version_shows_what_was_meant_and_gives_all_of_it_back() {
    for version in VERSIONS {
        let shown = convert(&worker("v1"), version);
        assert_eq!(contents_of(shown.clone()), contents(version));
        for other in VERSIONS {
            assert_eq!(convert(&convert(&shown, other), "v1"), worker("v1"));
            let back = convert(&convert(&worker(version), other), version);
            assert_eq!(contents_of(back), contents(version), "{other}");
        }
    }
}

#[test]
fn nothing_is_lost_and_gen_crds_has_no_complaint() {
    check_round_trips::<v1::Worker>(1, 300).unwrap();
    assert_eq!(printed("Worker"), "");
}

/// Every field in the shape, however deep.
fn fields_in(shape: &'static Shape) -> Vec<&'static Field> {
    let own = shape.item().map_or(&[][..], |item| item.fields(0));
    own.iter()
        .flat_map(|field| [vec![field], fields_in(field.content())].concat())
        .collect()
}

#[test]
fn at_most_a_tenth_of_the_changed_fields_need_a_module() {
    use Key::{FirstOf, KeyedBy, Or, Rename, SpokeFields, Widen, With, Within};
    let spokes = [v1alpha1::Worker::SHAPE, v1beta1::Worker::SHAPE];
    let fields = spokes.map(|root| fields_in(root.get())).concat();
    let count = |keys: &[Key]| {
        let has_one = |field: &&&Field| keys.iter().any(|key| find(field.markers, *key).is_some());
        fields.iter().filter(has_one).count()
    };
    let changed = count(&[
        Rename,
        Within,
        Widen,
        FirstOf,
        KeyedBy,
        Or,
        With,
        SpokeFields,
    ]);
    assert_eq!((count(&[With, SpokeFields]), changed), (3, 40));
}
