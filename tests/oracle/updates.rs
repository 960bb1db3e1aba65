//! Random updates: we must run transition rules, pair old with new, and ratchet as the server does.
//!
//! Objects are stored under a CRD that takes anything. The CRD then gets its real schema, which many
//! of them break, and each object is changed a little in a dry run.

use crdsmith_envtest::eventually;
use crdsmith_gen::__private::check;
use crdsmith_rules::Kubernetes;
use fastrand::Rng;
use futures::{StreamExt, stream};
use kube::Client;
use kube::api::PostParams;
use kube::core::Request;
use serde_json::{Map, Value, json};

use crate::random::{self, pick};
use crate::releases::{Server, servers};
use crate::server::{self, SCHEMA, object_of};

const FIELDS: usize = 40;
const UPDATES_OF_AN_OBJECT: usize = 4;
const CASES_OF_A_CRD: usize = 400;

/// Rules that may fit a node of this schema.
fn rules_for(schema: &Value) -> Value {
    let optional = |rule| json!({"rule": rule, "optionalOldSelf": true});
    let plain = match schema["type"].as_str() {
        Some("string") => ["self != 'a'", "self.size() >= oldSelf.size()"],
        Some("integer") => ["6 / self != 3", "self >= oldSelf"],
        Some("number") => ["self < 1.0", "self <= oldSelf"],
        Some("array") => ["self.size() != 2", "self.size() >= oldSelf.size()"],
        Some("object") => ["has(self.a)", "has(self.a) == has(oldSelf.a)"],
        _ => ["self != self", "self != oldSelf"],
    };
    json!([
        {"rule": plain[0]},
        {"rule": plain[0]},
        {"rule": plain[1]},
        {"rule": "self == oldSelf"},
        optional("oldSelf.hasValue()"),
        optional("!oldSelf.hasValue() || self == oldSelf.value()"),
    ])
}

/// Puts rules on some of the nodes. `is_paired` is unset inside a list with no keys.
fn add_rules(rng: &mut Rng, schema: &mut Value, is_paired: bool) {
    let rule = pick(rng, &rules_for(schema));
    if rng.u8(..3) == 0 && (is_paired || !rule.to_string().contains("oldSelf")) {
        schema["x-kubernetes-validations"] = json!([rule]);
    }
    let has_keys = schema["x-kubernetes-list-type"] == "map";
    if let Some(items) = schema.get_mut("items") {
        add_rules(rng, items, is_paired && has_keys);
    }
    if let Some(values @ Value::Object(_)) = schema.get_mut("additionalProperties") {
        add_rules(rng, values, is_paired);
    }
    let fields = schema.get_mut("properties").and_then(Value::as_object_mut);
    for (_, field) in fields.into_iter().flatten() {
        add_rules(rng, field, is_paired);
    }
}

/// A CRD in which each of the fields of `spec` is a schema of its own to test.
fn random_crd(rng: &mut Rng, group: &str, kubernetes: Kubernetes) -> Value {
    let mut fields = Map::new();
    while fields.len() < FIELDS {
        let mut field = random::schema(rng, 3);
        // Lists with keys have the most to get wrong.
        let needs_keys = fields.len().is_multiple_of(3);
        if needs_keys && !field.to_string().contains("list-map-keys") {
            continue;
        }
        add_rules(rng, &mut field, true);
        let alone = server::crd(group, object_of(json!({"a": field})));
        if field["default"].is_null()
            && check::errors(&server::decode(&alone), kubernetes).is_empty()
        {
            fields.insert(format!("f{}", fields.len()), field);
        }
    }
    let count = json!({"type": "integer", "maximum": 1});
    let mut root = object_of(json!({
        "metadata": object_of(json!({"name": {"type": "string", "pattern": "[^7]$"}})),
        "spec": object_of(fields.into()),
        "status": object_of(json!({"count": count})),
    }));
    root["x-kubernetes-validations"] = json!([
        {"rule": "!has(self.status) || !has(self.status.count) || self.status.count != 3"},
    ]);
    let mut crd = server::crd(group, root);
    if rng.bool() {
        crd["spec"]["versions"][0]["subresources"] = json!({"status": {}});
    }
    crd
}

/// Changes one part of `value`, or its order, or nothing.
fn change(rng: &mut Rng, schema: &Value, value: &mut Value) {
    let choice = rng.u8(..10);
    match value {
        _ if choice == 0 => {}
        Value::Array(items) if !items.is_empty() => {
            let index = rng.usize(..items.len());
            match choice {
                1 | 2 => items.reverse(),
                3 => items.push(items[index].clone()),
                4 => items.insert(index, random::value(rng, &schema["items"])),
                5 => drop(items.remove(index)),
                _ => change(rng, &schema["items"], &mut items[index]),
            }
        }
        Value::Object(fields) if !fields.is_empty() && choice > 1 => {
            let name = rng.choice(fields.keys()).unwrap().clone();
            let child = schema["properties"].get(&name);
            let child = child.unwrap_or(&schema["additionalProperties"]);
            if choice == 2 {
                fields.remove(&name);
            } else {
                change(rng, child, &mut fields[&name]);
            }
        }
        _ => *value = random::value(rng, schema),
    }
}

/// A stored object, and the schema of the one field that its `spec` has.
struct Stored {
    object: Value,
    field: String,
    schema: Value,
}

fn random_object(rng: &mut Rng, crd: &Value, number: usize) -> Stored {
    let field = format!("f{}", rng.usize(..FIELDS));
    let pointer = format!("{SCHEMA}/properties/spec/properties/{field}");
    let schema = crd.pointer(&pointer).unwrap().clone();
    let group = crd["spec"]["group"].as_str().unwrap();
    let mut object = server::thing(group, json!({&field: random::value(rng, &schema)}));
    object["metadata"]["name"] = format!("t{number}").into();
    if rng.u8(..8) == 0 {
        object["status"] = json!({"count": rng.u8(..4)});
    }
    Stored {
        object,
        field,
        schema,
    }
}

fn random_update(rng: &mut Rng, stored: &Stored) -> Value {
    let mut object = stored.object.clone();
    change(rng, &stored.schema, &mut object["spec"][&stored.field]);
    match rng.u8(..40) {
        0 | 1 => object["status"] = json!({"count": rng.u8(..4)}),
        2 => object["metadata"]["labels"] = pick(rng, &json!([{"a": "b"}, {"a": "b c"}])),
        3 => object["metadata"]["uid"] = "another".into(),
        4 => object["metadata"]["deletionTimestamp"] = "2030-01-01T00:00:00Z".into(),
        _ => {}
    }
    object
}

/// Why the server would refuse to replace an object, if it would.
async fn refusal(client: &Client, path: &str, object: &Value) -> Option<String> {
    let name = object["metadata"]["name"].as_str().unwrap();
    let body = object.to_string().into_bytes();
    let request = Request::new(path).replace(name, &PostParams::default(), body);
    let mut request = request.unwrap();
    let uri = format!("{path}/{name}?fieldValidation=Strict&dryRun=All");
    *request.uri_mut() = uri.parse().unwrap();
    match client.request::<Value>(request).await {
        Ok(_) => None,
        Err(kube::Error::Api(status)) if matches!(status.code, 400 | 409 | 422 | 500) => {
            Some(status.message)
        }
        Err(error) => panic!("the server gave no verdict: {error}\n{object}"),
    }
}

/// What the cases came to.
#[derive(Default)]
struct Tally {
    cases: usize,
    accepted: usize,
    /// Accepted, though a create would be refused.
    ratcheted: usize,
    /// Refused, though a create would be accepted.
    transitions: usize,
    disagreements: Vec<String>,
}

#[tokio::test]
async fn random_updates_get_the_servers_verdict() {
    for server in servers() {
        compare(server).await;
    }
}

async fn compare(Server { kubernetes, plane }: Server) {
    let client = plane.client();
    let mut rng = random::rng();
    let mut tally = Tally::default();
    for round in 0..random::cases().div_ceil(CASES_OF_A_CRD) {
        let group = format!("updates{round}.test");
        let path = format!("/apis/{group}/v1/things");
        let crd = random_crd(&mut rng, &group, kubernetes);
        let definition = server::decode(&crd);

        let anything = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        let lax = server::decode(&server::crd(&group, anything));
        plane.install_crds(&[lax]).await.unwrap();
        let objects = (0..CASES_OF_A_CRD / UPDATES_OF_AN_OBJECT)
            .map(|number| random_object(&mut rng, &crd, number));
        let store = async |mut stored: Stored| {
            let created = server::create(&client, &path, &stored.object, false).await;
            let created = created.unwrap();
            for key in ["resourceVersion", "uid"] {
                stored.object["metadata"][key] = created["metadata"][key].clone();
            }
            stored
        };
        let stored: Vec<_> = stream::iter(objects)
            .map(store)
            .buffered(16)
            .collect()
            .await;

        plane
            .install_crds(std::slice::from_ref(&definition))
            .await
            .unwrap();
        let unknown = server::thing(&group, json!({"unknown": 1}));
        eventually("the schema applies", async || {
            server::dry_run_thing(&client, &unknown).await.is_err()
        })
        .await;

        let updates = stored.iter().cycle().take(CASES_OF_A_CRD);
        let updates = updates.map(|stored| (stored, random_update(&mut rng, stored)));
        let ask = async |(stored, new)| (refusal(&client, &path, &new).await, stored, new);
        let verdicts: Vec<_> = stream::iter(updates).map(ask).buffered(16).collect().await;
        for (theirs, stored, new) in verdicts {
            let ours = check::written(&definition, &new, Some(&stored.object), kubernetes);
            let is_creatable = check::written(&definition, &new, None, kubernetes).is_empty();
            tally.cases += 1;
            tally.accepted += usize::from(theirs.is_none());
            tally.ratcheted += usize::from(theirs.is_none() && !is_creatable);
            tally.transitions += usize::from(theirs.is_some() && is_creatable);
            let what = match (theirs, ours.first()) {
                (None, Some(ours)) => format!("only we refuse: {}: {ours}", ours.place.pointer),
                (Some(theirs), None) => format!("only the server refuses: {theirs}"),
                _ => continue,
            };
            let Stored { object, schema, .. } = stored;
            let case = format!("{what}\nold {object}\nnew {new}\n{schema}");
            tally.disagreements.push(case);
        }
    }

    let Tally {
        cases,
        accepted,
        ratcheted,
        transitions,
        disagreements,
    } = tally;
    println!(
        "of {cases} updates the server took {accepted}, {ratcheted} of them by ratcheting, and refused {transitions} as transitions"
    );
    server::assert_agreement(disagreements, cases);
    assert!(
        (cases / 4..=cases * 3 / 4).contains(&accepted),
        "the cases test only one direction"
    );
    assert!(
        ratcheted >= cases / 40 && transitions >= cases / 100,
        "the cases test only creates"
    );
}
