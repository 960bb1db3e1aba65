//! A finding in a YAML CRD speaks YAML, and leaves the user's own names as they are.

use std::collections::BTreeSet;

use crdsmith_gen::__private::{Diagnostic, input};
use crdsmith_rules::markers::TABLE;
use regex::Regex;
use serde_json::{Value, json};

use crate::server::{self, object_of};
use crate::validate::judge;
use crate::{problems, warnings};

fn diagnostics(crd: &Value) -> Vec<Diagnostic> {
    let documents = input::parse("crd.json", crd.to_string().as_bytes()).unwrap();
    judge(documents, &[], &[]).diagnostics
}

fn words(spec: Value) -> String {
    let crd = server::crd("terms.test", object_of(json!({"spec": spec})));
    let found = diagnostics(&crd).into_iter();
    let lines = found.map(|found| format!("{}; {}", found.message, found.help.join("; ")));
    lines.collect::<Vec<_>>().join("\n")
}

fn snake_case_markers() -> BTreeSet<&'static str> {
    let names = TABLE.iter().map(|spec| spec.name);
    names.filter(|name| name.contains('_')).collect()
}

#[test]
fn no_finding_in_yaml_speaks_rust() {
    let markers = Vec::from_iter(snake_case_markers()).join("|");
    let words = "markers?|structs?|wire|Vec|Option|RawExtension|schemaless";
    let rust = format!(r"\b({markers}|{words})\b|\w = |`(items|values|subresource|annotation)\(");
    let rust = Regex::new(&rust).unwrap();

    let mistakes = problems::cases().into_iter().map(|(_, crd)| crd);
    let crds: Vec<_> = mistakes.chain(warnings::crds()).collect();
    let found: Vec<_> = crds.iter().flat_map(diagnostics).collect();
    assert!(found.len() > 150, "{}", found.len());
    let texts = found
        .iter()
        .flat_map(|found| found.help.iter().chain([&found.message]));
    let leaks: BTreeSet<_> = texts.filter(|text| rust.is_match(text)).collect();
    assert!(leaks.is_empty(), "{leaks:#?}");
}

#[test]
fn a_cure_is_yaml_to_paste() {
    let set = json!({
        "type": "array",
        "x-kubernetes-list-type": "set",
        "items": object_of(json!({"a": {"type": "string"}})),
    });
    let cure = "use `x-kubernetes-list-type: map` with `x-kubernetes-list-map-keys`, or \
                `x-kubernetes-list-type: atomic`";
    assert!(words(set).ends_with(cure));

    let costly = words(json!({
        "type": "array",
        "items": {"type": "string"},
        "x-kubernetes-validations": [{"rule": "self.all(a, self.all(b, a.contains(b)))"}],
    }));
    let bounds = Regex::new(r"set `maxItems: \d+, items: \{maxLength: \d+\}` on `spec`").unwrap();
    assert!(bounds.is_match(&costly), "{costly}");
}

#[test]
fn a_field_named_like_a_marker_keeps_its_name() {
    for name in snake_case_markers() {
        let misspelt = &name[..name.len() - 1];
        let mut spec = object_of(json!({name: {"type": "integer"}}));
        spec["x-kubernetes-validations"] = json!([{"rule": format!("self.{misspelt} > 0")}]);
        let hint = words(spec);
        assert!(hint.ends_with(&format!("did you mean `{name}`?")), "{hint}");

        let mut spec = object_of(json!({"other": {"type": "integer"}}));
        spec["required"] = json!([name]);
        let absent = words(spec);
        assert!(absent.contains(&format!("names `{name}`")), "{absent}");
    }

    let mut spec = object_of(json!({"max_length": {"type": "integer"}}));
    spec["x-kubernetes-validations"] = json!([{"rule": "self.maxLength > 0"}]);
    let expected = "this object has no field `maxLength`; did you mean `max_length`?";
    assert_eq!(words(spec), expected);

    let misplaced = words(object_of(
        json!({"max_length": {"type": "integer", "maxLength": 1}}),
    ));
    assert!(
        misplaced.starts_with("`maxLength` does nothing"),
        "{misplaced}"
    );
}
