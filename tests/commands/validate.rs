//! `validate` as a program: its flags, its counts and its exit codes.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Run, crdsmith, widget};

fn crd() -> Value {
    let fixed = json!([{"rule": "self == oldSelf", "message": "is immutable"}]);
    widget(&json!({"type": "object", "properties": {
        "class": {"type": "string", "x-kubernetes-validations": fixed},
        "size": {"type": "integer", "maximum": 5},
    }}))
}

/// A Widget with this `metadata` and `spec`, as a YAML document.
fn object(metadata: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: example.com/v1\nkind: Widget\nmetadata: {{{metadata}}}\nspec: {{{spec}}}\n"
    )
}

/// Runs `validate` in a folder that has `files`.
fn validate(files: &[(&str, &str)], args: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("crd.json"), crd().to_string()).unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let line = format!("validate --crd crd.json {args}");
    crdsmith(folder.path(), line.split(' '), "")
}

fn update(old: &str, new: &str) -> Run {
    validate(
        &[("old.yaml", old), ("new.yaml", new)],
        "--old old.yaml new.yaml",
    )
}

#[test]
fn an_update_runs_transition_rules_and_is_ratcheted() {
    let old = object("name: a", "class: x, size: 9");
    let unchanged = update(
        &old,
        &object("name: a, labels: {a: b}", "class: x, size: 9"),
    );
    assert_eq!(unchanged.stderr, "");
    assert_eq!(unchanged.success(), "1 valid, 0 invalid, 0 skipped\n");

    let reclassed = update(&old, &object("name: a", "class: z, size: 9"));
    reclassed.assert_says(1, "spec.class: is immutable");
    let resized = update(&old, &object("name: a", "class: x, size: 8"));
    resized.assert_says(1, "8 is above the maximum of 5");
    let renamed = update(&old, &object("name: b", "class: z"));
    renamed.assert_says(0, "no object was judged as an update");
    let after_a_failed_export = update("", &object("name: a", "class: z"));
    after_a_failed_export.assert_says(0, "no object was judged as an update");
}

#[test]
fn equality_fails_on_a_mistyped_value_and_sees_into_an_untyped_one() {
    let update = |rule: Value, old: &str, new: &str| {
        let crd = widget(
            &json!({"type": "object", "x-kubernetes-validations": [rule], "properties": {
                "free": {"x-kubernetes-preserve-unknown-fields": true},
                "size": {"type": "integer"},
            }}),
        );
        let files = [
            ("crd.json", &*crd.to_string()),
            ("old.yaml", &object("name: a", old)),
            ("new.yaml", &object("name: a", new)),
        ];
        validate(&files, "--old old.yaml new.yaml")
    };
    let mistyped = update(json!({"rule": "self == oldSelf"}), "size: x", "size: x");
    mistyped.assert_says(1, "invalid data");

    let unwrapping =
        json!({"rule": "!oldSelf.hasValue() || self == oldSelf.value()", "optionalOldSelf": true});
    let free = "free: {a: [1]}";
    assert_eq!(update(unwrapping.clone(), free, free).code, 0);
    assert_eq!(update(unwrapping, free, "free: {a: [2]}").code, 1);
}

#[test]
fn an_absent_namespace_fits_any_unless_that_is_ambiguous() {
    let in_one = object("name: a, namespace: one", "class: x");
    let in_two = object("name: a, namespace: two", "class: z");
    let in_none = object("name: a", "class: z");
    update(&in_one, &in_none).assert_says(1, "is immutable");
    update(&in_none, &in_one).assert_says(1, "is immutable");
    assert_eq!(update(&in_one, &in_two).code, 0);

    let both = in_one + &in_two;
    assert_eq!(update(&both, &in_two).code, 0);
    update(&both, &in_none).assert_says(1, "in each of `one`, `two`");
}

#[test]
fn an_object_that_is_being_deleted_gains_no_finalizer() {
    let deleting = "name: a, deletionTimestamp: '2030-01-01T00:00:00Z', finalizers: [a.b/c]";
    let old = object(deleting, "");
    assert_eq!(update(&old, &object("name: a", "")).code, 0);
    let gained = update(&old, &object("name: a, finalizers: [a.b/c, a.b/d]", ""));
    gained.assert_says(1, "metadata.finalizers[1]: an object that is being deleted");
}

#[test]
fn a_stored_object_of_another_version_is_converted_unless_that_takes_a_webhook() {
    let mut crd = crd();
    let mut second = crd["spec"]["versions"][0].clone();
    second["name"] = "v2".into();
    second["storage"] = false.into();
    crd["spec"]["versions"].as_array_mut().unwrap().push(second);
    let old = object("name: a", "class: x").replace("/v1", "/v2");
    let new = object("name: a", "class: z");
    let run = |crd: &Value| {
        let crd = crd.to_string();
        let files = [("crd.json", &*crd), ("old.yaml", &old), ("new.yaml", &new)];
        validate(&files, "--old old.yaml new.yaml")
    };
    run(&crd).assert_says(1, "is immutable");

    let client = json!({"url": "https://127.0.0.1/convert"});
    let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": client});
    crd["spec"]["conversion"] = json!({"strategy": "Webhook", "webhook": webhook});
    run(&crd).assert_says(1, "only the CRD's webhook can convert it");
}

#[test]
fn skipped_kinds_are_named_and_a_flag_fails_on_those_that_are_not_built_in() {
    let built_in = object("name: a", "") + "---\n{apiVersion: apps/v1, kind: Deployment}\n";
    let others = "{apiVersion: gateway.networking.k8s.io/v1, kind: Gateway}\n---\n\
                  {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway}\n---\n\
                  {apiVersion: apps/v1, kind: Deploymnet}\n";
    let files = [("a.yaml", &*built_in), ("b.yaml", others)];

    let lenient = validate(&files, "--deny-warnings a.yaml b.yaml");
    let unknown = "no CRD here: Deploymnet.apps (1), Gateway.gateway.networking.k8s.io (2)";
    lenient.assert_says(0, unknown);
    lenient.assert_says(0, "built in: Deployment.apps (1)");
    assert_eq!(lenient.stdout, "1 valid, 0 invalid, 4 skipped\n");

    assert_eq!(validate(&files, "--deny-unknown-kinds a.yaml").code, 0);
    let strict = validate(&files, "--deny-unknown-kinds a.yaml b.yaml");
    strict.assert_says(1, "no CRD here defines `Gateway.gateway.networking.k8s.io`");
    assert_eq!(strict.stdout, "1 valid, 3 invalid, 1 skipped\n");
}

#[test]
fn every_kind_that_a_server_has_by_itself_is_built_in() {
    let Some(plane) = crdsmith_tests::control_plane() else {
        return;
    };
    let table = plane
        .kubectl(&["api-resources", "--no-headers"], "")
        .unwrap();
    let mut objects = String::new();
    for row in table.lines() {
        let columns: Vec<_> = row.split_whitespace().collect();
        let [.., api_version, _namespaced, kind] = columns[..] else {
            panic!("{row}");
        };
        // Other tests install CRDs, in groups of their own.
        let is_own = !api_version.contains('.') || api_version.contains(".k8s.io/");
        if is_own && kind != "CustomResourceDefinition" {
            objects += &format!("---\n{{apiVersion: {api_version}, kind: {kind}}}\n");
        }
    }
    assert!(objects.matches("kind").count() > 50, "{table}");
    validate(&[("all.yaml", &objects)], "--deny-unknown-kinds all.yaml").success();
}

#[test]
fn a_faulty_input_stops_no_other_from_being_judged() {
    let valid = object("name: a", "");
    let mixed = format!(
        "{valid}---\na: [1\n{}---\ntext\n{valid}",
        object("name: b", "size: 6")
    );
    let undecodable = crd()
        .to_string()
        .replace(r#""maximum":5"#, r#""maximum":"five""#);
    let files = [
        ("mixed.yaml", &*mixed),
        ("binary.yaml", "\0"),
        ("broken.json", &undecodable),
        ("valid.yaml", &valid),
    ];
    let args = "--crd binary.yaml missing.yaml mixed.yaml broken.json valid.yaml";
    let run = validate(&files, args);
    for words in [
        "can't read missing.yaml",
        "binary.yaml:1: this is not UTF-8",
        "mixed.yaml:7: this is not valid YAML",
        "mixed.yaml:14: expected a Kubernetes object",
        "broken.json:1: spec.versions[0]",
        "6 is above the maximum",
    ] {
        run.assert_says(2, words);
    }
    assert_eq!(run.stdout, "3 valid, 1 invalid, 0 skipped, 5 unreadable\n");
}

#[test]
fn braces_may_be_a_template_or_text() {
    for value in ["{{region}}-{{env}}", "{{ region }}"] {
        let run = validate(&[("a.yaml", &format!("a: {value}\n"))], "a.yaml");
        run.assert_says(2, "render it first");
        run.assert_says(2, "quote the whole value");
    }
}

/// How our reading of some YAML stands to kubectl's.
#[derive(Debug, PartialEq)]
enum Agreement {
    Same,
    /// We read it otherwise, or kubectl refuses it, and `validate` warns.
    Warned,
    /// Only we refuse it.
    Refused,
    /// We read it otherwise, or kubectl refuses it, in silence.
    Differs,
}

/// Each row that is not `Same` is in `docs/input.md`.
#[test]
fn yaml_reads_as_in_kubectl_but_for_the_listed_differences() {
    use Agreement::{Differs, Refused, Same, Warned};
    let Some(plane) = crdsmith_tests::control_plane() else {
        return;
    };
    let cases = [
        (
            "[a:b, 'a?', -a, http://x/y, {a:1}, {a: }, {\"a\":}, ._5, .5_0, 0o17, 1__0]",
            Same,
        ),
        ("\n  - ^a?$\n  - ::1\n  - [a]\n  - b?\n---#comment", Same),
        ("[http://x/y?z=1]", Warned),
        ("{p: ^a?$}", Warned),
        ("[?a]", Warned),
        ("[::1]", Warned),
        ("[a:]", Warned),
        ("{a:, b: é}", Warned),
        ("\"x\"#c", Refused),
        (r#""\'""#, Refused),
        ("[-]", Refused),
        ("{&a b: 1, *a: 2}", Refused),
        (r#""\/""#, Differs),
        ("&a.b 1", Differs),
        ("\n-\ta", Differs),
        ("{1.23456789012: a}", Differs),
    ];
    for (yaml, expected) in cases {
        let text = format!("apiVersion: a.test/v1\nkind: A\nmetadata: {{name: a}}\nspec: {yaml}\n");
        let printed = plane.kubectl(&["label", "--local", "-f-", "-ojson", "a=b"], &text);
        let theirs = printed
            .ok()
            .map(|json| serde_json::from_str::<Value>(&json).unwrap());
        let ours = crdsmith_gen::__private::input::parse("a.yaml", text.as_bytes()).ok();
        let theirs = theirs.map(|object| object["spec"].clone());
        let ours = ours.map(|documents| documents[0].value["spec"].clone());
        let stderr = validate(&[("a.yaml", &text)], "a.yaml").stderr;
        let is_warned = stderr.contains("put the text in quotes");
        let found = match (ours == theirs, is_warned) {
            (true, false) => Same,
            (true, true) => panic!("a needless warning for {yaml}"),
            (false, true) => Warned,
            (false, false) if ours.is_none() => Refused,
            (false, false) => Differs,
        };
        assert_eq!(
            found, expected,
            "{yaml}: {ours:?}, and to kubectl {theirs:?}"
        );
    }
}
