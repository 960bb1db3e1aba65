//! The words and places of the findings that need a schema.

use std::fmt::Write;

use crdsmith_gen::__private::input;
use serde_json::{Value, json};

use super::{GROUP, check, crd, findings, with_rule};
use crate::server::{decode, thing};
use crate::validate::judge;

fn describe(fields: &[Value]) -> String {
    let crd = crd(GROUP, fields);
    let mut text = String::new();
    let short = |pointer: &str| {
        pointer
            .split_once("/spec/properties/")
            .unwrap()
            .1
            .replace("x-kubernetes-validations", "..")
    };
    for found in check::crd(&decode(&crd)) {
        let source = crd.pointer(&found.place.pointer).and_then(Value::as_str);
        let token = source
            .zip(found.place.range)
            .map(|(source, range)| format!(" on `{}`", &source[range]));
        let related = found
            .related
            .map(|related| format!(", with {}", short(&related.place.pointer)));
        let place = [Some(short(&found.place.pointer)), token, related]
            .into_iter()
            .flatten()
            .collect::<String>();
        writeln!(
            text,
            "{} at {place}\n  {}\n  help: {}",
            found.problem, found.message, found.help
        )
        .unwrap();
    }
    text
}

#[test]
fn each_problem_names_its_place_and_its_cure() {
    let string = json!({"type": "string"});
    let list = |items: &Value| json!({"type": "array", "items": items});
    let object = json!({"type": "object", "required": ["maxCount", "hosts", "namespace"], "properties": {
        "maxCount": {"type": "integer"}, "x-ray": string, "note": string, "hosts": list(&string), "namespace": string,
        "raw": {"x-kubernetes-preserve-unknown-fields": true},
        "pod": {"type": "object", "x-kubernetes-embedded-resource": true, "x-kubernetes-preserve-unknown-fields": true},
    }});
    let on_object = [
        json!("self.max_count > 0"),
        json!("self.x-ray == ''"),
        json!("has(self.raw)"),
        json!("has(self.pod.metadata.labels)"),
        json!("self.maxCount == '1'"),
        json!("self.hosts.contains('a')"),
        json!("self.maxCount"),
        json!("self.note != ''"),
        json!("self.hosts.all(x, x.matches('^a+$'))"),
        json!("self.namespace.matches('^a+$')"),
        json!({"rule": "true", "messageExpression": "'count: ' + string(self.maxCount)"}),
        json!({"rule": "true", "optionalOldSelf": true}),
    ];
    let mut fields: Vec<_> = on_object.map(|rule| with_rule(object.clone(), rule)).into();
    fields.extend([
        with_rule(json!({"x-kubernetes-preserve-unknown-fields": true}), json!("self != null")),
        list(&with_rule(json!({"type": "integer"}), json!("self == oldSelf"))),
        json!({"type": "array", "maxItems": 100, "items": with_rule(string.clone(), json!("self.matches('^/[a-z/]*$')"))}),
        with_rule(json!({"type": "array", "maxItems": 5000, "items": {"type": "integer"}}), json!("self.all(a, a in self)")),
    ]);
    let mut all: Vec<_> = fields
        .iter()
        .map(|field| describe(std::slice::from_ref(field)))
        .collect();
    all.push(describe(&vec![
        with_rule(
            list(&json!({"type": "integer"})),
            json!("self.all(n, n > 0)")
        );
        13
    ]));
    let time = json!({"type": "string", "format": "date-time", "default": "2030-01-31T12:00:00Z"});
    for rule in ["self.getHours() < 9", "self.getHours('Europe/Oslo') < 9"] {
        all.push(describe(&[with_rule(
            time.clone(),
            json!({"rule": rule, "message": "must be early"}),
        )]));
    }
    insta::assert_snapshot!(all.join("\n"));
}

#[test]
fn a_failed_rule_is_reported_at_its_field_path() {
    let rule = json!({"rule": "self.n > 0", "messageExpression": "'%d is too few'.format([self.n])", "fieldPath": ".n"});
    let field = with_rule(
        json!({"type": "object", "properties": {"n": {"type": "integer"}}}),
        rule,
    );
    let judge = |value| {
        let found = check::object(
            &decode(&crd(GROUP, [&field])),
            &thing(GROUP, json!({"c0": value})),
        );
        found
            .iter()
            .map(|found| {
                format!(
                    "{} {}: {}",
                    found.problem, found.place.pointer, found.message
                )
            })
            .collect::<Vec<_>>()
    };
    assert_eq!(judge(json!({"n": 1})), [""; 0]);
    assert_eq!(
        judge(json!({"n": -2})),
        ["failed_rule /spec/c0/n: -2 is too few"]
    );
    assert_eq!(
        judge(json!({})),
        ["failed_rule /spec/c0: a rule fails with an error: no such key: n"]
    );
}

#[test]
fn an_object_with_a_rule_that_cannot_be_evaluated_is_not_valid() {
    let field = with_rule(
        json!({"type": "string", "format": "date"}),
        json!("self.getHours('Europe/Oslo') < 9"),
    );
    let object = thing(GROUP, json!({"c0": "2030-01-31"})).to_string();
    let documents = input::parse("a.json", object.as_bytes()).unwrap();
    let report = judge(documents, &[], &[decode(&crd(GROUP, [&field]))]);
    assert_eq!((report.valid, report.invalid), (0, 1));
    assert!(
        report.diagnostics[0].message.contains("can't be evaluated"),
        "{report:?}"
    );
}

#[test]
fn evaluation_ends_however_much_a_rule_builds() {
    let doubled = |link: &str| format!("[[self]]{}.size() > 0", link.repeat(60));
    let deep = format!("{}self == 1{}", "[1].all(x, ".repeat(140), ")".repeat(140));
    for (rule, problem) in [
        (doubled(".map(x, x + x)"), Some("unevaluated_rule")),
        (deep, None),
    ] {
        let found = findings(&with_rule(
            json!({"type": "integer", "default": 1}),
            json!(rule),
        ));
        assert_eq!(
            found.first().map(|found| found.problem.name()),
            problem,
            "{found:?}"
        );
    }
}
