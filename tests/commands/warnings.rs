//! Warnings fail a command only under `--deny-warnings`.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::json;

use crate::support::{Run, crdsmith, run};

#[test]
fn validate_prints_a_warning_and_fails_only_if_told_to() {
    let crd = |format: &str| {
        let name = json!({"type": "string", "format": format});
        let schema = json!({"type": "object", "properties": {"name": name}});
        let version = json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}});
        let crd = json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": "cups.example.com"},
            "spec": {
                "group": "example.com",
                "scope": "Cluster",
                "names": {"kind": "Cup", "plural": "cups"},
                "versions": [version],
            },
        });
        crd.to_string()
    };
    let here = Path::new(".");
    let strict = ["validate", "--deny-warnings", "-"];

    let warned = crdsmith(here, ["validate", "-"], &crd("no-such-format"));
    assert!(warned.stderr.starts_with("warning["), "{warned:?}");
    assert_eq!(warned.code, 0);

    let denied = crdsmith(here, strict, &crd("no-such-format"));
    assert!(denied.stderr.contains("there is 1 warning"), "{denied:?}");
    assert_eq!(denied.stdout, warned.stdout);
    assert_eq!(denied.code, 1);

    crdsmith(here, strict, &crd("uuid")).success();
}

/// Runs the released program's xtask, whose `#[serde(default)]` draws a warning.
fn xtask(args: &[&str]) -> Run {
    run(
        Command::new(env!("CARGO_BIN_EXE_released-xtask")).args(args),
        "",
    )
}

#[test]
fn gen_crds_writes_nothing_once_a_warning_is_denied() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().to_str().unwrap();
    let count_files = || fs::read_dir(out).unwrap().count();

    let denied = xtask(&["gen-crds", "--out", out, "--deny-warnings"]);
    assert_eq!(denied.code, 1);
    assert_eq!(count_files(), 0);

    let warned = xtask(&["gen-crds", "--out", out]);
    assert!(warned.stderr.starts_with("warning["), "{warned:?}");
    assert_eq!(warned.code, 0);
    assert_ne!(count_files(), 0);

    xtask(&["gen-crds", "--out", out, "--check"]).success();
    let checked = xtask(&["gen-crds", "--out", out, "--check", "--deny-warnings"]);
    assert_eq!(checked.code, 1);

    let printed = xtask(&["gen-crds", "--stdout", "--deny-warnings"]);
    assert_eq!(printed.stdout, "");
    assert_eq!(printed.code, 1);
}

#[test]
fn gen_docs_leaves_warnings_to_gen_crds() {
    let folder = tempfile::tempdir().unwrap();
    let documented = xtask(&["gen-docs", "--out", folder.path().to_str().unwrap()]);
    assert!(!documented.stderr.contains("warning"), "{documented:?}");
    assert_eq!(documented.code, 0);
}
