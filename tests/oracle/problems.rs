//! One mistake gives one finding, with the right name, place and words; and errors are what the server refuses.

use std::fmt::Write;

use crdsmith_gen::__private::{check, input};
use crdsmith_tests::control_plane;
use serde_json::{Value, json};

use crate::server::{self, SCHEMA, object_of, set};

/// A valid CRD with the changes of each case in `problems.yaml`, and the problem that it must have.
pub fn cases() -> Vec<(String, Value)> {
    let text = json!({"type": "string"});
    let item = json!({"type": "object", "required": ["mountPath"], "properties": {"mountPath": text, "alias": text}});
    let spec = json!({"schedule": text, "replicas": {"type": "integer"}, "mounts": {"type": "array", "items": item}});
    let valid = server::crd("problems.test", object_of(json!({"spec": object_of(spec)})));
    let case = |document: input::Document| {
        let mut crd = valid.clone();
        let (problem, changes) = document.value.as_object().unwrap().iter().next().unwrap();
        for (place, value) in changes.as_object().unwrap() {
            let pointer = place
                .replace("FIELD", "ROOT/properties/spec/properties")
                .replace("ROOT", SCHEMA);
            set(
                &mut crd,
                &pointer.replace("VERSION", "/spec/versions/0"),
                value.clone(),
            );
        }
        (problem.clone(), crd)
    };
    input::parse("problems.yaml", include_bytes!("problems.yaml"))
        .unwrap()
        .into_iter()
        .map(case)
        .collect()
}

#[test]
fn each_mistake_gives_one_finding() {
    let mut all = String::new();
    for (problem, crd) in cases() {
        // The valid CRD that each case changes is not free of warnings, which have tests of their own.
        let mut findings = check::crd(&server::decode(&crd));
        findings.retain(|finding| finding.level.stops());
        let names: Vec<_> = findings
            .iter()
            .map(|finding| finding.problem.name())
            .collect();
        assert_eq!(
            names,
            Vec::from_iter(Some(&problem).filter(|name| *name != "none")),
            "{findings:#?}\n{crd}"
        );
        for finding in findings {
            let short = |pointer: &str| {
                pointer
                    .replace(SCHEMA, "ROOT")
                    .replace("ROOT/properties/spec/properties", "FIELD")
            };
            write!(all, "{problem} at {}", short(&finding.place.pointer)).unwrap();
            if let Some(range) = finding.place.range {
                let source = crd.pointer(&finding.place.pointer).unwrap();
                write!(all, " on `{}`", &source.as_str().unwrap()[range]).unwrap();
            }
            if let Some(related) = finding.related {
                write!(all, " and {}", short(&related.place.pointer)).unwrap();
            }
            writeln!(
                all,
                "\n  {}\n{}",
                finding.message,
                format!("  help: {}", finding.help).trim_end()
            )
            .unwrap();
        }
    }
    insta::assert_snapshot!(all);
}

#[tokio::test]
async fn the_server_refuses_the_errors_and_accepts_the_lints() {
    let Some(plane) = control_plane() else { return };
    let client = plane.client();
    for (problem, crd) in cases() {
        let theirs = server::dry_run_crd(&client, &crd).await.map(drop);
        assert_eq!(
            theirs.is_ok(),
            server::errors(&crd).is_empty(),
            "{problem}: {theirs:?}\n{crd}"
        );
    }
}

#[test]
fn a_crd_that_etcd_cannot_store_is_a_slip() {
    let sized = |bytes| {
        server::decode(&server::crd(
            "a.test",
            json!({"type": "object", "description": "a".repeat(bytes)}),
        ))
    };
    assert_eq!(check::crd(&sized(1_500_000)), []);
    let findings = check::crd(&sized(1_600_000));
    assert_eq!(
        Vec::from_iter(findings.iter().map(|finding| finding.problem.name())),
        ["crd_too_large"]
    );
    insta::assert_snapshot!(format!(
        "{}: {}\nhelp: {}",
        findings[0].problem, findings[0].message, findings[0].help
    ));
}

#[test]
fn defaults_that_multiply_are_not_expanded() {
    let nest = |inner, _| {
        object_of(json!({"spec": {"type": "array", "default": [{}, {}, {}, {}], "items": inner}}))
    };
    let crd = server::decode(&server::crd(
        "a.test",
        (0..20).fold(json!({"type": "object"}), nest),
    ));
    assert_eq!(check::crd(&crd), []);
    assert!(
        check::object(&crd, &server::thing("a.test", Value::Null))[0]
            .message
            .contains("too large")
    );
}

#[test]
fn names_clash_within_a_group_only() {
    let crd = |group, kind: &str, short_name| {
        let mut crd = server::crd(group, json!({"type": "object"}));
        crd["spec"]["names"] =
            json!({"kind": kind, "plural": kind.to_lowercase() + "s", "shortNames": [short_name]});
        server::decode(&crd)
    };
    let crds = [
        crd("a.test", "Box", "b"),
        crd("b.test", "Box", "b"),
        crd("a.test", "Crate", "box"),
        crd("a.test", "BoxList", "l"),
    ];
    let clashes = check::together(&crds).into_iter();
    let clashes: Vec<_> = clashes
        .map(|clash| {
            (
                clash.crd,
                clash.finding.place.pointer,
                clash.other,
                clash.finding.related.unwrap().place.pointer,
            )
        })
        .collect();
    let expected = [
        (2, "/spec/names/shortNames/0", 0, "/spec/names/singular"),
        (3, "/spec/names/kind", 0, "/spec/names/listKind"),
    ];
    assert_eq!(
        clashes,
        expected.map(|(crd, pointer, other, related)| (crd, pointer.into(), other, related.into()))
    );
}
