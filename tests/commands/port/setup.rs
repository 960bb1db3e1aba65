//! What `port` does about manifests.

use std::process::Command;

use crdsmith_tests::workspace_root;
use serde_json::Value;

use super::support::{Folder, KIND};
use crate::support::run;

const URL: &str = "https://example.com/crdsmith";

fn manifest(name: &str, dependencies: &str) -> String {
    format!(
        "[package]\nname = \"{name}\"\nedition = \"2021\"\n\n[dependencies]\n# Ours.\n{dependencies}\n"
    )
}

fn package(dependencies: &str) -> Folder {
    Folder::with(&[
        ("Cargo.toml", &manifest("job-api", dependencies)),
        ("src/lib.rs", KIND),
    ])
}

/// Each member's dependencies, as cargo reads the manifests.
fn dependencies(folder: &Folder) -> Vec<String> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["metadata", "--no-deps", "--format-version=1"]);
    let metadata: Value =
        serde_json::from_str(&run(cargo.current_dir(folder.path()), "").success()).unwrap();
    let mut all = Vec::new();
    for member in metadata["packages"].as_array().unwrap() {
        for dependency in member["dependencies"].as_array().unwrap() {
            all.push(format!("{} {}", member["name"], dependency["name"]).replace('"', ""));
        }
    }
    all.sort();
    all
}

#[test]
fn an_older_kube_stops_it_before_any_write() {
    for (dependency, words) in [
        (
            "kube = \"4.0\"",
            "Cargo.toml asks for kube 4.0, and crdsmith builds on kube 5",
        ),
        (
            "k = { package = \"kube\", version = \"0.98\" }",
            "asks for kube 0.98",
        ),
        ("kube = \"5\"\nschemars = \"0.8\"", "asks for schemars 0.8"),
    ] {
        let folder = package(dependency);
        let before = folder.files();
        let run = folder.port(&["src", "--git", URL]);
        run.assert_says(2, words);
        assert!(folder.files() == before);
    }
}

#[test]
fn a_lone_package_gets_the_dependency_an_xtask_and_the_alias_once() {
    let folder =
        package("kube = \"5\"\nk8s-openapi = { version = \"0.29\", features = [\"v1_32\"] }");
    folder.write("e2e/Cargo.toml", manifest("e2e", ""));
    let checkout = workspace_root().to_str().unwrap();
    let said = folder.port(&["src", "--path", checkout]).stderr;
    assert!(
        said.ends_with("&& crdsmith check-compat ported.yaml shipped.yaml\n"),
        "{said}"
    );
    assert!(
        said.contains("kubectl get crd -o yaml jobs.example.com"),
        "{said}"
    );
    let expected = [
        "job-api crdsmith",
        "job-api k8s-openapi",
        "job-api kube",
        "xtask crdsmith-gen",
        "xtask job-api",
    ];
    assert_eq!(dependencies(&folder), expected);
    assert!(folder.read("Cargo.toml").contains("# Ours.\nkube"));
    assert!(
        folder
            .read("Cargo.toml")
            .contains("[workspace]\nexclude = [\"e2e\"]\n")
    );
    assert!(
        folder
            .read("xtask/src/main.rs")
            .contains("use job_api as _;")
    );
    assert_eq!(
        folder.read(".cargo/config.toml"),
        "[alias]\nxtask = \"run --quiet --package xtask --\"\n"
    );

    let once = folder.files();
    folder.port(&[".", "--path", checkout]).success();
    assert!(folder.files() == once);
}

#[test]
fn in_a_workspace_each_member_that_was_edited_gets_the_dependency() {
    let task = "#[derive(Serialize, Deserialize, JsonSchema)]\npub struct Task {}\n";
    let folder = Folder::with(&[
        (
            "Cargo.toml",
            "\u{feff}[workspace]\r\nmembers = [\"crates/*\"]\r\n",
        ),
        (".cargo/config.toml", "[alias]\nb = \"build\"\n"),
        ("crates/api/Cargo.toml", &manifest("接口", "")),
        (
            "crates/api/src/lib.rs",
            &format!("use job_parts::Task;\n{KIND}"),
        ),
        ("crates/parts/Cargo.toml", &manifest("job-parts", "")),
        ("crates/parts/src/lib.rs", task),
        ("crates/tool/Cargo.toml", &manifest("tool", "")),
        ("crates/tool/src/main.rs", task),
    ]);
    folder.port(&[".", "--git", URL]).success();
    let expected = [
        "job-parts crdsmith",
        "xtask crdsmith-gen",
        "xtask k8s-openapi",
        "xtask 接口",
        "接口 crdsmith",
    ];
    assert_eq!(dependencies(&folder), expected);
    // With any other version, the feature would miss the k8s-openapi that crdsmith builds on.
    let ours = "k8s-openapi = { version = \"0.29\", features = [\"latest\"] }";
    assert!(folder.read("xtask/Cargo.toml").contains(ours));
    assert_eq!(
        folder.read("Cargo.toml"),
        "\u{feff}[workspace]\r\nmembers = [\"crates/*\", \"xtask\"]\r\n"
    );
    assert!(
        folder
            .read(".cargo/config.toml")
            .starts_with("[alias]\nb = \"build\"\nxtask = ")
    );
    assert_eq!(folder.read("crates/tool/src/main.rs"), task);
}

#[test]
fn what_it_cannot_add_is_printed() {
    let folder = package("kube = \"5\"");
    let said = folder.port(&["."]).stderr;
    assert!(
        said.contains("dependencies in Cargo.toml:\n\n  crdsmith = { git = \"URL\" }"),
        "{said}"
    );
    assert!(said.contains("  use job_api as _;"), "{said}");
    assert_eq!(
        Vec::from_iter(folder.files().into_keys()),
        ["Cargo.toml", "src/lib.rs"]
    );

    let folder = package("");
    folder.write("xtask/notes.txt", "mine");
    let said = folder.port(&[".", "--git", URL]).stderr;
    assert!(
        said.contains(&format!("  crdsmith-gen = {{ git = \"{URL}\"")),
        "{said}"
    );
    assert_eq!(dependencies(&folder), ["job-api crdsmith"]);

    let folder = Folder::with(&[("Cargo.toml", &manifest("tool", "")), ("src/main.rs", KIND)]);
    let said = folder.port(&[".", "--git", URL]).stderr;
    assert!(
        said.contains("`tool` has no library, so no xtask can link its kinds"),
        "{said}"
    );
}
