//! `--kubernetes`, and the workspace's setting for it.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Run, crdsmith, widget};

/// A CRD with a function of 1.33.
fn needing_1_33() -> String {
    let rules = json!([{"rule": "self.first().orValue(1) > 0"}]);
    let list =
        json!({"type": "array", "items": {"type": "integer"}, "x-kubernetes-validations": rules});
    widget(&list).to_string()
}

/// Runs `validate` in a member of a workspace that has these lines after its own table.
fn validate(settings: &str, flags: &[&str], input: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let member = folder.path().join("api");
    fs::create_dir_all(member.join("src")).unwrap();
    fs::write(member.join("src/lib.rs"), "").unwrap();
    fs::write(member.join("Cargo.toml"), "[package]\nname = 'api'").unwrap();
    let manifest = format!("[workspace]\r\nmembers = ['api']\r\n{settings}");
    fs::write(folder.path().join("Cargo.toml"), manifest).unwrap();

    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_crdsmith-unlinked"));
    command.arg("validate").args(flags).arg("-");
    command.current_dir(member).env_remove("CARGO_MANIFEST_DIR");
    crate::support::run(&mut command, input)
}

const TABLE: &str = "[workspace.metadata.crdsmith]\n";

#[test]
fn the_flag_goes_before_the_workspace_and_that_before_the_default() {
    let crd = needing_1_33();
    let older = format!("{TABLE}kubernetes = '1.32'");
    validate("", &[], &crd).success();
    validate(&older, &["--kubernetes", "1.33"], &crd).success();
    for refused in [
        validate(&older, &[], &crd),
        validate("", &["--kubernetes=v1.32.3"], &crd),
    ] {
        assert_eq!(refused.code, 1);
        let expected = "error[needs_newer_kubernetes]: Kubernetes 1.32 does not have `first`";
        assert!(refused.stderr.contains(expected), "{}", refused.stderr);
    }
}

#[test]
fn import_takes_what_the_named_release_does() {
    let folder = tempfile::tempdir().unwrap();
    let import = |flag| crdsmith(folder.path(), ["import", flag, "-"], &needing_1_33());
    import("--kubernetes=1.33").success();
    let refused = import("--kubernetes=1.32");
    refused.assert_says(1, "needs_newer_kubernetes");
}

#[test]
fn import_refuses_a_rule_that_only_an_old_release_takes_as_it_would_not_compile() {
    let folder = tempfile::tempdir().unwrap();
    let import = |rule: &str, flag| {
        let text = json!({"type": "string", "maxLength": 64, "x-kubernetes-validations": [{"rule": rule}]});
        let crd = widget(&text).to_string();
        crdsmith(folder.path(), ["import", flag, "-"], &crd)
    };
    let misfit = import("'%d %d'.format([1]) != self", "--kubernetes=1.30");
    misfit.assert_says(1, "Kubernetes 1.30 takes this, but not 1.31");
    let misjudged = import("cidr('10.0.0.0/8').containsCIDR(self)", "--kubernetes=1.32");
    assert!(misjudged.success().contains("differs_by_kubernetes"));
}

#[test]
fn a_faulty_version_is_named_with_its_place() {
    let faults = [
        (
            "kubernetes = 1.30",
            "crdsmith.kubernetes`: write the version in quotes",
        ),
        (
            "kubernetes = '1.29'",
            "crdsmith.kubernetes`: Kubernetes 1.29 is too old",
        ),
        (
            "kubernets = '1.30'",
            "crdsmith.kubernets`: there is no such setting",
        ),
    ];
    for (setting, expected) in faults {
        let failed = validate(&format!("{TABLE}{setting}"), &[], &needing_1_33());
        failed.assert_says(2, "Cargo.toml: ");
        assert!(failed.stderr.contains(expected), "{}", failed.stderr);
    }
    let misplaced = "[package]\nname = 'root'\n[lib]\npath = 'api/src/lib.rs'\n\
                     [package.metadata.crdsmith]\nkubernetes = '1.30'";
    let failed = validate(misplaced, &[], &needing_1_33());
    failed.assert_says(2, "move it to");

    let failed = validate("", &["--kubernetes", "latest"], "");
    failed.assert_says(2, "is not a version of Kubernetes");
}

#[test]
fn an_object_is_held_to_the_formats_of_the_release() {
    let cases = [
        (
            json!({"type": "string", "format": "k8s-short-name"}),
            json!("A"),
            35,
        ),
        (
            json!({"type": "integer", "format": "int32"}),
            json!(2_147_483_648_u32),
            36,
        ),
        (
            json!({"type": "number", "format": "float"}),
            json!(1.5e39),
            36,
        ),
    ];
    let folder = tempfile::tempdir().unwrap();
    let code = |schema: &Value, spec: &Value, minor: u16| {
        let object = json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": spec});
        let input = format!("{}\n---\n{object}", widget(schema));
        let flag = format!("--kubernetes=1.{minor}");
        crdsmith(folder.path(), ["validate", &flag, "-"], &input).code
    };
    for (schema, spec, since) in cases {
        let codes = [since - 1, since, 40].map(|minor| code(&schema, &spec, minor));
        assert_eq!(codes, [0, 1, 1], "{schema}");
    }
}
