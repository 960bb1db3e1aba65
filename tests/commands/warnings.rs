//! Warnings fail a command only under `--deny-warnings`.

use std::path::Path;

use serde_json::json;

use crate::support::crdsmith;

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
