//! The crates' features and targets.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::exits;

fn package(name: &str) -> Value {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--format-version=1", "--no-deps", "--offline"]);
    cargo.current_dir(env!("CARGO_MANIFEST_DIR"));
    let metadata: Value = serde_json::from_str(&exits(0, &mut cargo)).unwrap();
    let packages = metadata["packages"].as_array().unwrap();
    packages
        .iter()
        .find(|package| package["name"] == name)
        .expect(name)
        .clone()
}

#[test]
fn features_keep_their_names_and_defaults() {
    let released: [(&str, &[&str], Value); 4] = [
        ("crdsmith", &["controller", "testing", "webhook"], json!([])),
        ("crdsmith-gen", &["cli", "cluster"], json!(["cluster"])),
        ("crdsmith-envtest", &[], json!([])),
        ("backup-operator", &["s3"], json!([])),
    ];
    for (name, features, defaults) in released {
        let found = package(name)["features"].take();
        for feature in features {
            assert!(found.get(feature).is_some(), "{name} lacks `{feature}`");
        }
        assert_eq!(
            found.get("default").unwrap_or(&json!([])),
            &defaults,
            "{name}"
        );
    }
}

#[test]
fn binaries_keep_their_names_and_packages() {
    let released = [
        ("crdsmith-gen", "crdsmith", json!(["cli"])),
        ("backup-operator", "backup-operator", Value::Null),
        ("rbac-operator", "rbac-operator", Value::Null),
    ];
    for (name, binary, features) in released {
        let package = package(name);
        let targets = package["targets"].as_array().unwrap();
        let is_it = |target: &&Value| target["name"] == binary && target["kind"] == json!(["bin"]);
        let target = targets.iter().find(is_it).expect(binary);
        assert_eq!(target["required-features"], features, "{binary}");
    }
}
