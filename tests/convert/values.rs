//! What each way of differing looks like in the other version, and what an edit there does.

use serde_json::{Value, json};

use crate::api::{v1, v1alpha1};
use crate::support::{convert, gate, kept, try_convert};

/// A v1 spec with its required fields, and those that v1alpha1 would fill in.
fn hub(mut spec: Value) -> Value {
    for (key, value) in [
        ("hostName", json!("a")),
        ("retries", json!(3)),
        ("priority", json!(1)),
        ("tags", json!([])),
    ] {
        spec.as_object_mut().unwrap().entry(key).or_insert(value);
    }
    gate("v1", spec)
}

/// The v1 spec after `edit` has changed the v1alpha1 spec.
fn edited(spec: Value, edit: impl FnOnce(&mut Value)) -> Value {
    let mut old = convert(&hub(spec), "v1alpha1");
    edit(&mut old["spec"]);
    let back = convert(&old, "v1");
    assert_eq!(kept(&back), [""; 0]);
    back["spec"].clone()
}

#[test]
fn each_form_shows_as_declared_and_comes_back() {
    let cases = [
        ("mode", json!("Incremental"), "mode", json!("Delta")),
        ("mode", json!("Snapshot"), "mode", json!("Full")),
        (
            "modes",
            json!(["Full", "Snapshot"]),
            "modes",
            json!(["Full"]),
        ),
        ("timeoutSeconds", json!(90), "timeoutMinutes", json!(1)),
        (
            "store",
            json!({ "type": "Bucket", "bucket": "b", "region": "eu" }),
            "store",
            json!({ "s3": { "name": "b" } }),
        ),
        (
            "store",
            json!({ "type": "Memory" }),
            "store",
            json!({ "memory": {} }),
        ),
        (
            "store",
            json!({ "type": "Disk", "path": "/" }),
            "store",
            json!({ "memory": {} }),
        ),
        (
            "probe",
            json!({ "kind": "Grpc", "with": { "name": "n" } }),
            "probe",
            json!({ "protocol": "Grpc", "id": "n" }),
        ),
        (
            "peer",
            json!({ "peerName": "p" }),
            "peer",
            json!({ "name": "p" }),
        ),
        (
            "peer",
            json!({ "number": 1, "zone": "z" }),
            "peer",
            json!({ "number": 1 }),
        ),
        (
            "window",
            json!({ "from": "Incremental", "to": "Snapshot" }),
            "window",
            json!({ "from": "Delta", "to": "Full" }),
        ),
        (
            "pools",
            json!({ "a.b/c": [{ "name": "n", "weight": 1 }] }),
            "pools",
            json!({ "a.b/c": [{ "id": "n" }] }),
        ),
        (
            "selector",
            json!({ "matchLabels": { "a": "b" } }),
            "selector",
            json!({ "matchLabels": { "a": "b" } }),
        ),
        (
            "extra",
            json!({ "level": 1, "free": [null] }),
            "extra",
            json!({ "free": [null] }),
        ),
    ];
    for (name, value, old_name, old_value) in cases {
        let object = hub(json!({ name: value }));
        let old = convert(&object, "v1alpha1");
        assert_eq!(
            old["spec"],
            json!({ "host": "a", "priority": 1, "tags": [], old_name: old_value })
        );
        assert_eq!(convert(&old, "v1"), object);
    }
}

#[test]
fn only_what_would_be_lost_is_kept() {
    let nothing_lost =
        hub(json!({ "mode": "Full", "timeoutSeconds": 120, "routes": [{ "name": "a" }] }));
    assert_eq!(
        convert(&nothing_lost, "v1alpha1")["metadata"],
        json!({ "name": "front" })
    );
    let lossy = hub(json!({ "retries": 4, "secretName": "s", "timeoutSeconds": 121 }));
    assert_eq!(
        kept(&convert(&lossy, "v1alpha1")),
        [
            "v1.spec.retries",
            "v1.spec.secretName",
            "v1.spec.timeoutSeconds"
        ]
    );
}

#[test]
fn a_later_edit_wins() {
    let spec = json!({ "timeoutSeconds": 90, "mode": "Snapshot", "modes": ["Full", "Snapshot"] });
    let after = edited(spec.clone(), |old| old["timeoutMinutes"] = 2.into());
    assert_eq!(
        (&after["timeoutSeconds"], &after["mode"]),
        (&json!(120), &json!("Snapshot"))
    );
    let after = edited(spec.clone(), |old| old["mode"] = "Delta".into());
    assert_eq!(
        (&after["timeoutSeconds"], &after["mode"]),
        (&json!(90), &json!("Incremental"))
    );
    assert_eq!(
        edited(spec.clone(), |old| old["modes"] = json!(["Delta"]))["modes"],
        json!(["Incremental"])
    );
    let after = edited(spec, |old| {
        old.as_object_mut()
            .unwrap()
            .retain(|key, _| key != "timeoutMinutes" && key != "mode")
    });
    assert_eq!(
        (after.get("timeoutSeconds"), after.get("mode")),
        (None, None)
    );
}

#[test]
fn a_kept_value_goes_with_what_held_it() {
    let tls = json!({ "tls": { "minVersion": "1.3" } });
    assert_eq!(
        edited(tls, |old| drop(old.as_object_mut().unwrap().remove("tls"))).get("tls"),
        None
    );
    // Both variants hold a `Route`.
    let probe = json!({ "probe": { "kind": "Http", "with": { "name": "n", "weight": 1 } } });
    let after = edited(probe, |old| old["probe"]["protocol"] = "Grpc".into());
    assert_eq!(
        after["probe"],
        json!({ "kind": "Grpc", "with": { "name": "n" } })
    );
}

#[test]
fn list_items_follow_their_keys() {
    let routes = json!([{ "name": "a", "weight": 1 }, { "name": "b", "weight": 2 }, { "name": "c", "weight": 3 }]);
    let after = edited(json!({ "routes": routes }), |old| {
        old["routes"] = json!([{ "id": "new" }, { "id": "c", "path": "/" }, { "id": "a" }]);
    });
    assert_eq!(
        after["routes"],
        json!([{ "name": "new" }, { "name": "c", "path": "/", "weight": 3 }, { "name": "a", "weight": 1 }])
    );

    // v1beta1's list has no keys of its own, and borrows the hub's.
    let mut beta = convert(&hub(json!({ "routes": routes })), "v1beta1");
    beta["spec"]["routes"] = json!([{ "name": "b", "port": 443 }]);
    assert_eq!(
        convert(&beta, "v1")["spec"]["routes"],
        json!([{ "name": "b", "weight": 2 }])
    );
}

#[test]
fn without_keys_a_value_is_never_put_on_another_item() {
    let steps = json!({ "steps": [{ "name": "a", "weight": 1 }, { "name": "b", "weight": 2 }] });
    let after = edited(steps.clone(), |old| {
        old["steps"] = json!([{ "id": "b", "path": "" }, { "id": "a" }])
    });
    assert_eq!(
        after["steps"],
        json!([{ "name": "b", "path": "", "weight": 2 }, { "name": "a", "weight": 1 }])
    );
    let after = edited(steps, |old| old["steps"][0]["id"] = "z".into());
    assert_eq!(
        after["steps"],
        json!([{ "name": "z" }, { "name": "b", "weight": 2 }])
    );

    let twins = json!({ "steps": [{ "name": "a" }, { "name": "a", "weight": 2 }, { "name": "a", "weight": 3 }] });
    assert_eq!(edited(twins.clone(), |_| {})["steps"], twins["steps"]);
    let after = edited(twins, |old| {
        drop(old["steps"].as_array_mut().unwrap().remove(0))
    });
    assert_eq!(after["steps"], json!([{ "name": "a" }, { "name": "a" }]));
}

#[test]
fn spokes_convert_through_the_hub() {
    let spec = json!({
        "host": "a", "legacy": "l", "mode": "Tape", "priority": 1, "tags": ["t"], "timeoutMinutes": 2,
        "tls": { "issuer": "i" }, "window": { "from": "Delta" }, "routes": [{ "id": "r", "path": "/" }],
    });
    let alpha = gate("v1alpha1", spec);
    let beta = convert(&alpha, "v1beta1");
    let expected = json!({
        "fqdn": "a", "retries": 3, "timeout": "120s", "tlsIssuer": "i", "window": { "start": "Incremental" },
        "routes": [{ "name": "r", "port": 80 }],
    });
    assert_eq!(beta["spec"], expected);
    assert_eq!(convert(&beta, "v1alpha1"), alpha);
}

#[test]
fn absence_keeps_its_meaning() {
    let object = gate("v1", json!({ "hostName": "a", "retries": 3 }));
    let old = convert(&object, "v1alpha1");
    assert_eq!(
        old["spec"],
        json!({ "host": "a", "priority": 5, "tags": [] })
    );
    assert_eq!(
        convert(&old, "v1")["spec"],
        json!({ "hostName": "a", "retries": 3, "tags": [] })
    );
}

#[test]
fn an_unknown_key_does_not_become_a_field() {
    let old = gate(
        "v1alpha1",
        json!({ "host": "a", "priority": 1, "tags": [], "extra": { "level": "high", "x": 1 } }),
    );
    let new = convert(&old, "v1");
    assert_eq!(new["spec"]["extra"], json!({ "x": 1 }));
    assert_eq!(convert(&new, "v1alpha1"), old);
}

#[test]
fn incomplete_objects_convert() {
    let mut bare = gate("v1", Value::Null);
    bare.as_object_mut().unwrap().remove("spec");
    assert_eq!(convert(&convert(&bare, "v1alpha1"), "v1"), bare);

    let spec = json!({ "routes": [{ "path": "/" }], "probe": { "id": "n" }, "store": { "memory": {}, "s3": {} }, "steps": 7 });
    let new = convert(&gate("v1alpha1", spec), "v1");
    assert_eq!(new["spec"]["routes"], json!([{ "path": "/" }]));
    assert_eq!(new["spec"]["probe"], json!({ "with": { "name": "n" } }));
    assert_eq!(new["spec"]["steps"], 7);
    assert_eq!(new["spec"].get("hostName"), None);
}

#[test]
fn a_failure_names_object_and_field() {
    let mut object = gate("v1alpha1", json!({ "timeoutMinutes": i32::MAX }));
    object["metadata"]["namespace"] = "shop".into();
    let subject = "can't convert Gate shop/front to convert.example.com";
    assert_eq!(
        try_convert(&object, "v1").unwrap_err(),
        format!("{subject}/v1: spec.timeoutMinutes: too many minutes")
    );
    object["spec"]["timeoutMinutes"] = (-1).into();
    assert_eq!(
        try_convert(&object, "v1").unwrap_err(),
        format!("{subject}/v1: the conversion panicked")
    );
    assert!(
        try_convert(&object, "v9")
            .unwrap_err()
            .ends_with("for the kind `Gate` in `convert.example.com/v9`")
    );
}

#[test]
fn try_from_converts_both_ways() {
    let new: v1::Gate =
        serde_json::from_value(hub(json!({ "secretName": "s", "paused": false }))).unwrap();
    let mut old = v1alpha1::Gate::try_from(&new).unwrap();
    assert_eq!(old.spec.host, "a");
    assert_eq!(v1::Gate::try_from(old.clone()).unwrap(), new);
    old.spec.timeout_minutes = Some(i32::MAX);
    assert_eq!(
        v1::Gate::try_from(old).unwrap_err().field(),
        Some("spec.timeoutMinutes")
    );
}
