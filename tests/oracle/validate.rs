//! What `validate` tells its user.

use crdsmith_gen::__private::input::{Crd, Document, Reading};
use crdsmith_gen::__private::validate::{self, Args, Report, Setting};
use crdsmith_gen::__private::{Outcome, input};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

const CRD: &str = "\
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: backups.ops.test}
spec:
  group: ops.test
  scope: Namespaced
  names: {kind: Backup, plural: backups}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              required: [schedule, keep]
              properties:
                schedule: {type: string, pattern: '^[0-9* ]+$'}
                keep: {type: integer, minimum: 1, default: 7}
                targets:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items: {type: object, required: [name], properties: {name: {type: string, format: hostname}}}
";

const VALID: &str = "{apiVersion: ops.test/v1, kind: Backup, metadata: {name: a}, spec: {schedule: '* *', keep: null}}\n";

/// Judges `documents` as new ones, against the CRDs that are `given` or `linked`.
#[track_caller]
pub fn judge(
    documents: Vec<Document>,
    given: &[Crd],
    linked: &[CustomResourceDefinition],
) -> Report {
    let setting = Setting {
        given,
        linked,
        ..Setting::default()
    };
    let input = Reading {
        found: documents,
        ..Reading::default()
    };
    let report = validate::report(&setting, input);
    assert_eq!(report.unreadable, 0, "{}", report.diagnostics[0]);
    report
}

fn printed(files: &str, crds: &str) -> String {
    let given = input::crds(input::parse("crds.yaml", crds.as_bytes()).unwrap()).unwrap();
    let report = judge(
        input::parse("files.yaml", files.as_bytes()).unwrap(),
        &given,
        &[],
    );
    report
        .diagnostics
        .iter()
        .map(|diagnostic| format!("{diagnostic}\n\n"))
        .collect::<String>()
        + &report.to_string()
}

#[test]
fn an_object_is_told_its_line_and_field() {
    let objects = "\
apiVersion: ops.test/v1
kind: Backup
metadata:
  name: Nightly
  labels: {example.com/tier: 1}
---
apiVersion: ops.test/v1
kind: Backup
metadata: {name: Nightly}
spec:
  shedule: '* *'
  keep: 1
  keep: 0
  targets:
    - name: a.example
    - name: not a host
    - name: a.example
---
{apiVersion: ops.test/v2, kind: Backup}
---
{apiVersion: ops.test/v1, kind: Bakcup}
---
{apiVersion: v1, kind: ConfigMap}
";
    insta::assert_snapshot!(printed(objects, CRD));
}

#[test]
fn an_object_is_told_which_rule_it_fails() {
    let crd = CRD.replace(
        "default: 7",
        "default: 7, x-kubernetes-validations: [{rule: self < 9, message: too many}]",
    );
    insta::assert_snapshot!(printed(&VALID.replace("null", "9"), &crd));
}

#[test]
fn a_crd_is_told_its_line_in_its_own_terms() {
    let crd = CRD
        .replace("]+$", "]{1,2000}$")
        .replace("minimum: 1", "minLength: 1")
        .replace("format:", "fromat:");
    insta::assert_snapshot!(printed(&format!("{VALID}---\n{crd}"), ""));
}

#[test]
fn an_objects_crd_may_be_given_or_linked_or_among_the_files() {
    assert_eq!(printed(VALID, CRD), "1 valid, 0 invalid, 0 skipped");
    assert_eq!(
        printed(&format!("{VALID}---\n{CRD}"), ""),
        "2 valid, 0 invalid, 0 skipped"
    );
    assert!(printed(VALID, "").starts_with("warning: nothing was checked"));

    let parse = |text: &str| input::parse("a.yaml", text.as_bytes()).unwrap();
    let given = input::crds(parse(CRD)).unwrap();
    let stricter = [input::crds(parse(&CRD.replace("0-9* ", "0-9")))
        .unwrap()
        .remove(0)
        .definition];
    assert_eq!(judge(parse(VALID), &[], &stricter).invalid, 1);
    assert_eq!(judge(parse(VALID), &given, &stricter).valid, 1);
}

#[test]
fn only_errors_fail_the_command() {
    let folder = tempfile::tempdir().unwrap();
    let run = |text: &str| {
        let file = folder.path().join("a.yaml");
        std::fs::write(&file, text).unwrap();
        validate::run(&Args {
            files: vec![file],
            ..Args::default()
        })
        .map_err(|error| error.to_string())
    };
    assert_eq!(run(&CRD.replace("hostname", "host")), Ok(Outcome::Success));
    assert_eq!(
        run(&CRD.replace("default: 7", "default: 0")),
        Ok(Outcome::Findings)
    );
    assert!(
        run("# no documents\n")
            .unwrap_err()
            .contains("nothing to validate")
    );
}
