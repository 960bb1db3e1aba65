//! The generator's exit codes: 0 for success, 1 for findings, and 2 for bad usage or unreadable input.

use std::fs;

use crdsmith_envtest::{ControlPlane, eventually};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{UNLINKED, XTASK, command, create, exits};

fn crd(size: &Value) -> Value {
    let schema = json!({"type": "object", "properties": {"size": size}});
    let version = json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "cups.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Cluster",
            "names": {"kind": "Cup", "plural": "cups"},
            "versions": [version],
        },
    })
}

fn cup(size: &Value) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Cup", "metadata": {"name": "a"}, "size": size})
}

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let files = [
        ("crd.json", crd(&json!({"type": "integer"}))),
        (
            "tighter.json",
            crd(&json!({"type": "integer", "maximum": 1})),
        ),
        ("refused.json", crd(&json!({"type": "array"}))),
        ("valid.json", cup(&json!(1))),
        ("invalid.json", cup(&json!("large"))),
    ];
    for (name, content) in files {
        fs::write(folder.path().join(name), content.to_string()).unwrap();
    }
    folder
}

#[track_caller]
fn run(program: &str, folder: &TempDir, code: i32, line: &str) -> String {
    let args: Vec<_> = line.split_whitespace().collect();
    exits(code, command(program, &args).current_dir(folder))
}

#[test]
fn commands_that_read_files() {
    let folder = folder();
    let lines = [
        (2, ""),
        (2, "no-such-command"),
        (0, "validate --crd crd.json valid.json"),
        (1, "validate --crd crd.json invalid.json"),
        (1, "validate refused.json"),
        (2, "validate missing.json"),
        (2, "validate --no-such-flag"),
        (0, "import crd.json"),
        (1, "import refused.json"),
        (2, "import missing.json"),
        (0, "check-compat tighter.json crd.json"),
        (1, "check-compat crd.json tighter.json"),
        (
            0,
            "check-compat crd.json tighter.json --allow bound_tightened=v1/.size",
        ),
        (2, "check-compat crd.json missing.json"),
        (2, "check-compat crd.json crd.json --allow no_such_change"),
        (1, "gen-docs crd.json --out docs --check"),
        (0, "gen-docs crd.json --out docs"),
        (0, "gen-docs crd.json --out docs --check"),
        (2, "gen-docs missing.json --out docs"),
        (2, "migrate-storage cups.example.com --kubeconfig missing"),
    ];
    for (code, line) in lines {
        run(UNLINKED, &folder, code, line);
    }
    assert!(folder.path().join("docs/example.com_cups.md").is_file());
    assert!(
        folder
            .path()
            .join("docs/schemas/example.com_cup_v1.json")
            .is_file()
    );
}

#[test]
fn commands_that_need_linked_types() {
    for name in ["gen-crds", "gen-rbac"] {
        let folder = folder();
        run(XTASK, &folder, 1, &format!("{name} --out out --check"));
        run(XTASK, &folder, 0, &format!("{name} --out out"));
        run(XTASK, &folder, 0, &format!("{name} --out out --check"));
        run(XTASK, &folder, 0, &format!("{name} --stdout"));
        run(XTASK, &folder, 2, &format!("{name} --stdout --check"));
    }
}

#[test]
fn the_json_report_keeps_its_keys() {
    let output = run(
        UNLINKED,
        &folder(),
        1,
        "check-compat crd.json tighter.json --format json",
    );
    let report: Value = serde_json::from_str(&output).unwrap();
    assert_eq!(report["breaking"], 1);
    assert_eq!(report["warnings"], 0);
    assert_eq!(report["waived"], 0);
    let finding = &report["findings"][0];
    assert_eq!(finding["name"], "bound_tightened");
    assert_eq!(finding["severity"], "breaking");
    assert_eq!(finding["waived"], false);
    assert_eq!(finding["crd"], "cups.example.com");
    assert_eq!(finding["version"], "v1");
    assert_eq!(finding["path"], ".size");
    for key in ["message", "help", "file", "line", "waiver"] {
        assert!(finding.get(key).is_some(), "{key}");
    }
}

#[test]
fn a_program_with_nothing_linked_is_bad_usage() {
    let folder = folder();
    run(UNLINKED, &folder, 2, "gen-crds --stdout");
    run(UNLINKED, &folder, 2, "gen-rbac --stdout");
    run(UNLINKED, &folder, 2, "gen-docs --out docs");
}

#[test]
fn a_change_that_only_warns_is_a_success() {
    let folder = folder();
    let defaulted = crd(&json!({"type": "integer", "default": 1}));
    fs::write(folder.path().join("defaulted.json"), defaulted.to_string()).unwrap();
    let line = "check-compat crd.json defaulted.json --format json";
    let report: Value = serde_json::from_str(&run(UNLINKED, &folder, 0, line)).unwrap();
    assert_eq!(report["breaking"], 0);
    assert_eq!(report["warnings"], 1);
    assert_eq!(report["findings"][0]["name"], "default_changed");
    assert_eq!(report["findings"][0]["severity"], "warning");
}

#[tokio::test]
async fn migrate_storage() {
    let Some(plane) = ControlPlane::shared() else {
        return;
    };
    let crd = serde_json::from_value(crd(&json!({"type": "integer"}))).unwrap();
    plane.install_crds(&[crd]).await.unwrap();
    create(plane, &cup(&json!(1)));
    let migrate = |name, kubeconfig| {
        let mut migrate = command(UNLINKED, &["migrate-storage", name]);
        migrate.env("KUBECONFIG", kubeconfig);
        migrate
    };
    exits(0, &mut migrate("cups.example.com", plane.kubeconfig()));
    exits(2, &mut migrate("missing.example.com", plane.kubeconfig()));

    // One who may read the objects and not write them.
    let resources = "--resource=cups.example.com,customresourcedefinitions";
    plane
        .kubectl(
            &[
                "create",
                "clusterrole",
                "reader",
                "--verb=get,list",
                resources,
            ],
            "",
        )
        .unwrap();
    plane
        .kubectl(
            &[
                "create",
                "clusterrolebinding",
                "reader",
                "--clusterrole=reader",
                "--user=reader",
            ],
            "",
        )
        .unwrap();
    eventually("the role applies", async || {
        plane.kubectl(&["get", "cups", "--as=reader"], "")
    })
    .await;
    let reader = plane.user("reader", &[]).unwrap();
    exits(1, &mut migrate("cups.example.com", reader.kubeconfig()));
}
