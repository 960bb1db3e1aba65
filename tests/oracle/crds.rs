//! Random CRDs, valid and nearly valid: we must refuse exactly those that the server refuses.

use crdsmith_gen::__private::input::child_pointer;
use fastrand::Rng;
use futures::{StreamExt, stream};
use serde_json::{Value, json};

use crate::cel::compile::random_case as random_rule;
use crate::random::{self, pick};
use crate::releases::{Server, servers};
use crate::server::{self, SCHEMA, object_of, set};

/// Keywords to put on any node of a schema.
const SCHEMA_CHANGES: &str = r##"[
    {"type": ""}, {"type": "null"}, {"type": "string"}, {"type": "array"}, {"type": "object"}, {"type": "integer"},
    {"nullable": true}, {"nullable": false}, {"description": "d"}, {"description": ""}, {"title": "t"}, {"example": 1},
    {"externalDocs": {"url": "u"}}, {"format": "int32"}, {"format": "date-time"}, {"format": "k8s-short-name"},
    {"$ref": "#/a"}, {"$ref": ""}, {"$schema": "s"}, {"id": "i"}, {"definitions": {"a": {}}}, {"definitions": {}},
    {"patternProperties": {"a": {}}}, {"dependencies": {"a": ["b"]}}, {"dependencies": {}}, {"additionalItems": false},
    {"uniqueItems": true}, {"uniqueItems": false}, {"items": [{"type": "string"}]}, {"items": []}, {"items": null},
    {"items": {"type": "string"}}, {"items": {}}, {"properties": {}}, {"properties": {"a": {"type": "string"}}},
    {"properties": {"metadata": {"type": "object"}}}, {"properties": {"kind": {"type": "integer"}}},
    {"properties": {"metadata": {"type": "object", "properties": {"name": {"type": "string", "default": "a/b"}}}}},
    {"additionalProperties": true}, {"additionalProperties": false}, {"additionalProperties": {"type": "string"}},
    {"additionalProperties": {"type": "string", "default": 1}}, {"required": []}, {"required": ["z"]}, {"enum": []},
    {"enum": [null, "a"]}, {"minLength": -1}, {"maxItems": 0}, {"minProperties": 1}, {"multipleOf": 0}, {"minimum": 9},
    {"exclusiveMinimum": true}, {"pattern": "("}, {"pattern": "a"}, {"pattern": ""},
    {"format": "k8s-short-name", "default": "A"}, {"format": "int32", "default": 5000000000},
    {"default": "a"}, {"default": 1}, {"default": {}}, {"default": []}, {"default": {"z": 1}}, {"default": [1, 1]},
    {"default": {"apiVersion": "v1", "kind": "K"}}, {"default": {"a": null}}, {"default": true},
    {"x-kubernetes-preserve-unknown-fields": true}, {"x-kubernetes-preserve-unknown-fields": false},
    {"x-kubernetes-embedded-resource": true}, {"x-kubernetes-embedded-resource": false},
    {"x-kubernetes-int-or-string": true}, {"x-kubernetes-int-or-string": true, "type": ""},
    {"x-kubernetes-list-type": "set"}, {"x-kubernetes-list-type": "map"}, {"x-kubernetes-list-type": "atomic"},
    {"x-kubernetes-list-type": ""}, {"x-kubernetes-list-map-keys": ["a"]}, {"x-kubernetes-list-map-keys": []},
    {"x-kubernetes-list-map-keys": ["name", "name"]}, {"x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["a"]},
    {"x-kubernetes-map-type": "atomic"}, {"x-kubernetes-map-type": "set"}, {"x-kubernetes-validations": []},
    {"allOf": []}, {"allOf": [{}]}, {"not": {}}, {"oneOf": [{"type": "integer"}, {"type": "string"}]},
    {"anyOf": [{"type": "integer"}, {"type": "string"}]}, {"anyOf": [{"type": "string"}, {"type": "integer"}]},
    {"anyOf": [{"type": "integer", "example": 1}, {"type": "string", "description": ""}]},
    {"allOf": [{"anyOf": [{"type": "integer"}, {"type": "string"}]}, {"pattern": "a"}]},
    {"allOf": [{}, {"anyOf": [{"type": "integer"}, {"type": "string"}]}]}, {"not": {"items": {"maxLength": 1}}},
    {"anyOf": [{"properties": {"spec": {"properties": {"a": {}}}}}]}, {"not": {"properties": {"metadata": {}}}},
    {"allOf": [{"additionalProperties": false}]}, {"oneOf": [{"properties": {"z": {"minLength": 1}}}]}
]"##;

/// Rules that hold for any value, so that only what surrounds the CEL is at stake.
const RULES: &str = r#"[
    {}, {"rule": " "}, {"rule": "true ||\ntrue"}, {"rule": "true\n"}, {"rule": "true ||\ntrue", "message": "m"},
    {"rule": "true ||\ntrue", "messageExpression": "'m'"}, {"message": " "}, {"message": "a\nb"}, {"message": "a\n"},
    {"messageExpression": " "}, {"reason": "FieldValueForbidden"}, {"reason": "Forbidden"}, {"reason": ""},
    {"fieldPath": ".a"}, {"fieldPath": "a"}, {"fieldPath": "['x.y']"}, {"fieldPath": ".a[0]"}, {"fieldPath": ".spec.a"},
    {"fieldPath": ".metadata.name"}, {"fieldPath": " "}, {"fieldPath": "."}, {"fieldPath": ".a\n"}, {"fieldPath": "['a']"}
]"#;

/// Places in a CRD outside its schema, each with values to put there.
const CRD_CHANGES: &str = r#"{
    "/metadata/name": ["things", ""],
    "/metadata/labels": [{"a/b": "c"}, {"a": "b c"}, {"A.b/c": ""}, {"a/b/c": ""}],
    "/metadata/annotations": [{"A.b/c": "d e"}, {"a b": ""}, {"api-approved.kubernetes.io": "true"}],
    "/metadata/finalizers": [["a"], ["a b"], ["orphan", "foregroundDeletion"]],
    "/metadata/namespace": ["a", "A"],
    "/metadata/generateName": ["a"],
    "/spec/scope": ["Namespaced", "cluster", ""],
    "/spec/preserveUnknownFields": [true, false],
    "/spec/names/kind": ["thing", "A-b", "A_b", "1A", "", "Kxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"],
    "/spec/names/listKind": ["Thing", "Things", "thing", "", "a b"],
    "/spec/names/singular": ["things", "Thing", ""],
    "/spec/names/shortNames": [["t", "t"], ["T"], [""], ["things"]],
    "/spec/names/categories": [["all", "all"], ["a.b"]],
    "/spec/versions/0/name": ["v1beta1", "a-b", "1", "V1", ""],
    "/spec/versions/0/storage": [false],
    "/spec/versions/0/served": [false],
    "/spec/versions/0/schema": [null, {}],
    "/spec/versions/0/deprecated": [true],
    "/spec/versions/0/deprecationWarning": ["é ✓", "", "a\tb", "a\u200bb"],
    "/spec/versions/0/subresources/scale": [
        {"specReplicasPath": ".spec.a", "statusReplicasPath": ".status."}, {"specReplicasPath": ".spec.a"},
        {"specReplicasPath": ".spec", "statusReplicasPath": ".status.a"},
        {"specReplicasPath": ".spec.a", "statusReplicasPath": ".status.a", "labelSelectorPath": ""},
        {"specReplicasPath": ".spec.a", "statusReplicasPath": ".status.a", "labelSelectorPath": ".a"}
    ],
    "/spec/versions/0/additionalPrinterColumns": [
        [{"name": "A", "type": "date", "jsonPath": ".a["}], [{"name": "", "type": "string", "jsonPath": ".a"}],
        [{"name": "A", "type": "bool", "jsonPath": ".a"}], [{"name": "A", "type": "string", "jsonPath": "a"}],
        [{"name": "A", "type": "string", "format": "name", "jsonPath": ".a"}],
        [{"name": "A", "type": "string", "format": "byte", "priority": -1, "jsonPath": "."}]
    ],
    "/spec/versions/0/selectableFields": [
        [{"jsonPath": ".spec.a"}], [{"jsonPath": ".spec.b"}, {"jsonPath": ".spec.a.a"}], [{"jsonPath": ".spec['a']"}],
        [{"jsonPath": ".spec.a"}, {"jsonPath": ".spec.a"}], [{"jsonPath": ".metadata.name"}], [{"jsonPath": ".kind"}],
        [{"jsonPath": ""}], []
    ],
    "/spec/conversion": [{"strategy": "None"}, {"strategy": ""}, {"strategy": "Webhook"}, {"strategy": "None", "webhook": {}}]
}"#;

/// Places in a valid webhook stanza. A dry run never calls it.
const WEBHOOK_CHANGES: &str = r#"{
    "/strategy": ["Webhook", "None"],
    "/webhook/conversionReviewVersions": [[], ["v2"], ["v2", "v1beta1"], ["v1", "v1"], ["v1", "V2"]],
    "/webhook/clientConfig/service/name": ["", "A b"],
    "/webhook/clientConfig/service/namespace": [""],
    "/webhook/clientConfig/service/port": [0, 65535, 65536],
    "/webhook/clientConfig/service/path": ["", "/", "//", "/a/", "/a//b", "a", "/A", "/a.b/c-d"],
    "/webhook/clientConfig/caBundle": ["Cg=="],
    "/webhook/clientConfig/url": ["https://localhost"],
    "/webhook/clientConfig": [
        null, {}, {"url": "https://localhost:1/a#"}, {"url": "http://localhost"}, {"url": "https://u@localhost"},
        {"url": "https://localhost?a"}, {"url": "https://local host"}, {"url": "https://localhost:a"}, {"url": "localhost"}
    ]
}"#;

/// The pointers of a schema and all those in it.
fn nodes(schema: &Value, at: String, all: &mut Vec<String>) {
    for keyword in ["items", "additionalProperties", "not"]
        .into_iter()
        .filter(|keyword| schema[keyword].is_object())
    {
        nodes(&schema[keyword], format!("{at}/{keyword}"), all);
    }
    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        nodes(field, child_pointer(&format!("{at}/properties"), name), all);
    }
    for keyword in ["allOf", "anyOf", "oneOf"] {
        for (i, branch) in schema[keyword].as_array().into_iter().flatten().enumerate() {
            nodes(branch, format!("{at}/{keyword}/{i}"), all);
        }
    }
    all.push(at);
}

fn change_one(rng: &mut Rng, target: &mut Value, changes: &str) {
    let changes: Value = serde_json::from_str(changes).unwrap();
    let (pointer, values) = rng.choice(changes.as_object().unwrap()).unwrap();
    set(target, pointer, pick(rng, values));
}

fn change_schema(rng: &mut Rng, crd: &mut Value) {
    let mut all = Vec::new();
    nodes(
        &crd.pointer(SCHEMA).cloned().unwrap_or_default(),
        SCHEMA.into(),
        &mut all,
    );
    let Some(node) = crd.pointer_mut(&rng.choice(all).unwrap()) else {
        return;
    };
    if rng.u8(..6) == 0 && node["type"].is_string() {
        let mut rule = json!({"rule": "true"});
        random::merge(&mut rule, &pick(rng, &serde_json::from_str(RULES).unwrap()));
        node["x-kubernetes-validations"] = json!([rule]);
    } else {
        random::merge(
            node,
            &pick(rng, &serde_json::from_str(SCHEMA_CHANGES).unwrap()),
        );
    }
}

fn random_crd(rng: &mut Rng) -> Value {
    let mut root = object_of(
        json!({"spec": if rng.bool() { random::object(rng, 2) } else { random::schema(rng, 2) }}),
    );
    if rng.u8(..3) == 0 {
        root["properties"]["kind"] = json!({"type": "string"});
        root["properties"]["metadata"] = object_of(json!({"name": {"type": "string"}}));
    }
    if rng.u8(..3) == 0 {
        root["properties"]["ruled"] = random_rule(rng);
    }
    let group = if rng.u8(..20) > 0 {
        json!("crds.test")
    } else {
        pick(rng, &json!(["a", "A.b", "a.k8s.io", "k8s.io.a"]))
    };
    let mut crd = server::crd(group.as_str().unwrap(), root);
    if rng.u8(..3) == 0 {
        set(&mut crd, "/spec/versions/0/subresources/status", json!({}));
    }
    for _ in 0..[0, 1, 1, 1, 1, 2][rng.usize(..6)] {
        match rng.u8(..12) {
            0..8 => change_schema(rng, &mut crd),
            8..11 => change_one(rng, &mut crd, CRD_CHANGES),
            _ => {
                let config = json!({"service": {"name": "a", "namespace": "a"}});
                let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": config});
                crd["spec"]["conversion"] = json!({"strategy": "Webhook", "webhook": webhook});
                change_one(rng, &mut crd["spec"]["conversion"], WEBHOOK_CHANGES);
            }
        }
    }
    if rng.u8(..10) == 0 {
        let mut second = crd["spec"]["versions"][0].clone();
        random::merge(
            &mut second,
            &json!({"name": pick(rng, &json!(["v1", "v2", "v2"])), "storage": rng.u8(..4) == 0}),
        );
        crd["spec"]["versions"].as_array_mut().unwrap().push(second);
    }
    crd
}

#[tokio::test]
async fn random_crds_get_the_servers_verdict() {
    for server in servers() {
        compare(server).await;
    }
}

/// The server's verdict, where to drop a version's selectable fields in silence is to refuse them.
async fn verdict(client: &kube::Client, crd: &Value) -> Result<(), String> {
    let taken = server::dry_run_crd(client, crd).await;
    let taken = taken.map_err(|status| status.message)?;
    let selectable = |crd: &Value| crd["spec"]["versions"][0]["selectableFields"][0].is_object();
    if selectable(crd) && !selectable(&taken) {
        return Err("it drops the selectable fields".to_owned());
    }
    Ok(())
}

async fn compare(Server { kubernetes, plane }: Server) {
    let client = plane.client();
    let mut rng = random::rng();
    let cases = random::cases();
    let crds = stream::iter((0..cases).map(|_| random_crd(&mut rng)));
    let verdicts: Vec<_> = crds
        .map(async |crd| (verdict(&client, &crd).await, crd))
        .buffered(4)
        .collect()
        .await;
    let accepted = verdicts.iter().filter(|(theirs, _)| theirs.is_ok()).count();
    println!("Kubernetes {kubernetes} accepted {accepted} of {cases} CRDs");
    assert!(
        (cases / 4..=cases * 3 / 4).contains(&accepted),
        "the cases test only one direction"
    );
    let disagreement = |(theirs, crd): (Result<(), String>, Value)| match (
        theirs,
        server::errors_for(&crd, kubernetes).first(),
    ) {
        (Ok(()), Some(ours)) => Some(format!(
            "only we refuse, for {kubernetes}: {}: {}\n{crd}",
            ours.place.pointer, ours.message
        )),
        (Err(theirs), None) => Some(format!("only {kubernetes} refuses: {theirs}\n{crd}")),
        _ => None,
    };
    server::assert_agreement(
        verdicts.into_iter().filter_map(disagreement).collect(),
        cases,
    );
}
