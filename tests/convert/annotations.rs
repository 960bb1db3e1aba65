//! The annotations as a stored format, and as user input.

use serde_json::{Value, json};

use crate::support::{PREFIX, convert, gate, kept, try_convert, with_kept};

fn old(mut spec: Value) -> Value {
    spec.as_object_mut().unwrap().extend([
        ("host".to_owned(), json!("a")),
        ("tags".to_owned(), json!([])),
    ]);
    spec["priority"] = 1.into();
    gate("v1alpha1", spec)
}

/// Stored objects hold these very strings. Add to them, but never change one.
#[test]
fn the_format_is_pinned() {
    let new = gate(
        "v1",
        json!({
            "hostName": "a", "retries": 3, "tags": [], "secretName": "s", "mode": "Snapshot",
            "routes": [{ "name": "r", "weight": 1 }],
            "steps": [{ "name": "é", "path": "", "weight": 2 }, { "name": "t" }, { "name": "t", "weight": 3 }],
            "pools": { "p": [{ "name": "n", "weight": 4 }] },
            "store": { "type": "Bucket", "bucket": "b", "region": "eu" },
            "limits": { "cpu": 5, "exempt": [{ "name": "e" }] },
            "aFieldWhoseNameIsFarTooLongForTheKeyOfAnyAnnotationToHold": true,
        }),
    );
    let annotations = json!({
        "format1.kept.crdsmith.io/v1.spec.aFieldWhoseNameIsFarTooLongForTheKeyOf-1f81fb6684cfe295": r#"{"value":true}"#,
        "format1.kept.crdsmith.io/v1.spec.mode": r#"{"value":"Snapshot"}"#,
        "format1.kept.crdsmith.io/v1.spec.priority": r#"{"value":null}"#,
        "format1.kept.crdsmith.io/v1.spec.secretName": r#"{"value":"s"}"#,
        "format1.kept.crdsmith.io/v1.spec.store.Bucket.region": r#"{"value":"eu"}"#,
        "0a1bcbeaf0157fd4.format1.kept.crdsmith.io/v1.spec.pools.weight":
            r#"{"at":["p",{"like":"cca0e6123a510db2"}],"value":4}"#,
        "dc4b9c60e7783c5d.format1.kept.crdsmith.io/v1.spec.routes.weight":
            r#"{"at":[{"key":{"id":"r"}}],"value":1}"#,
        "1e21bdbac429adae.format1.kept.crdsmith.io/v1.spec.steps.weight":
            r#"{"at":[{"like":"e498a92cc50a606d"}],"value":2}"#,
        "8f7c9b83d7e6325d.format1.kept.crdsmith.io/v1.spec.steps.weight":
            r#"{"at":[{"exactly":"7602481209416c94","nth":1,"of":2}],"value":3}"#,
        "385bbe7c053431dc.format1.kept.crdsmith.io/v1.spec.limits":
            r#"{"in":["cpu"],"value":5}"#,
        "aa0f1331e7a6daa5.format1.kept.crdsmith.io/v1.spec.limits":
            r#"{"in":["exempt",0],"value":{"name":"e"}}"#,
    });
    let old = convert(&new, "v1alpha1");
    assert_eq!(old["metadata"]["annotations"], annotations);
    assert_eq!(convert(&old, "v1"), new);
}

#[test]
fn a_bad_value_is_dropped_and_the_rest_restored() {
    let cases = [
        ("v1.spec.secretName", "not json"),
        ("v1.spec.secretName", r#"["a"]"#),
        ("v1.spec.secretName", r#"{"value":7}"#),
        ("v1.spec.secretName", r#"{"value":null}"#),
        ("v1.spec.secretName", r#"{"value":"UPPER"}"#),
        (
            "v1.spec.secretName",
            r#"{"value":"far-too-long-for-its-schema"}"#,
        ),
        ("v1.spec.secretName", r#"{"at":["x"],"value":"a"}"#),
        ("v1.spec.secretName", &"[".repeat(10_000)),
        ("v1.spec.secretName", r#"{"in":["x"],"value":"a"}"#),
        (
            "v1.spec.limits",
            &json!({ "in": vec!["x"; 50_000], "value": 1 }).to_string(),
        ),
        // The schema allows these two, and `i32` doesn't.
        ("v1.spec.retries", r#"{"value":4294967296}"#),
        ("v1.spec.retries", r#"{"value":1.0}"#),
        // Only this variant's branch of the schema has the limit.
        ("v1.spec.store.Bucket.region", r#"{"value":"too-long"}"#),
        // These don't show as what the object has.
        ("v1.spec.mode", r#"{"value":"Incremental"}"#),
        ("v1.spec.mode", r#"{"value":null}"#),
        ("v1.spec.timeoutSeconds", r#"{"value":600}"#),
        // This does, and is over the maximum.
        ("v1.spec.timeoutSeconds", r#"{"value":86401}"#),
        ("v1.spec.hostName", r#"{"value":"forged"}"#),
        ("v1alpha1.spec.legacy", r#"{"value":"of its own version"}"#),
    ];
    let spec =
        json!({ "mode": "Full", "timeoutMinutes": 1440, "store": { "s3": { "name": "b" } } });
    let sound = with_kept(old(spec), "v1.spec.rules", r#"{"value":["r"]}"#);
    let expected = convert(&sound, "v1");
    assert_eq!(expected["spec"]["rules"], json!(["r"]));
    for (name, text) in cases {
        assert_eq!(
            convert(&with_kept(sound.clone(), name, text), "v1"),
            expected,
            "{name}: {text:.40}"
        );
    }
}

#[test]
fn other_annotations_pass_through() {
    let mut object = with_kept(
        old(json!({})),
        "v1beta1.spec.routes.port",
        "for another spoke",
    );
    object["metadata"]["annotations"]["format2.kept.crdsmith.io/v1.spec.x"] =
        "from a later release".into();
    object["metadata"]["annotations"]["note"] = "mine".into();
    assert_eq!(convert(&object, "v1")["metadata"], object["metadata"]);
}

#[test]
fn past_the_limit_the_largest_field_is_named() {
    let with_rule = |len| {
        gate(
            "v1",
            json!({ "priority": 1, "secretName": "s", "rules": ["r".repeat(len)] }),
        )
    };
    let used = |object: &Value| -> usize {
        let annotations = object["metadata"]["annotations"].as_object().unwrap();
        annotations
            .iter()
            .map(|(key, text)| key.len() + text.as_str().unwrap().len())
            .sum()
    };
    let room = (256 << 10) - used(&convert(&with_rule(0), "v1alpha1"));
    let full = convert(&with_rule(room), "v1alpha1");
    assert_eq!(kept(&full), ["v1.spec.rules", "v1.spec.secretName"]);
    assert!(full["metadata"]["annotations"][format!("{PREFIX}v1.spec.rules")].is_string());

    let error = try_convert(&with_rule(room + 1), "v1alpha1").unwrap_err();
    assert!(
        error.starts_with("can't convert Gate front to convert.example.com/v1alpha1: spec.rules: "),
        "{error}"
    );
    assert!(error.contains("256 KiB"), "{error}");
}
