//! One API, built with kube-derive and after `port`, must give the same CRDs and the same JSON.

use std::process::Command;
use std::sync::LazyLock;

use crdsmith_tests::{control_plane, toolchain};
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, PostParams};
use serde_json::{Value, json};

use super::random;
use super::support::{Folder, files_in};
use crate::support::{Run, assert_committed, crdsmith, fixture, objects, run};

const OBJECTS_OF_EACH_KIND: usize = 300;

/// The fixture's API in `before/src`, ported in `after/src`, and one program that links both.
struct Ported {
    folder: Folder,
    /// What `port` said.
    report: String,
    arguments: Vec<String>,
}

static PORTED: LazyLock<Ported> = LazyLock::new(|| {
    let folder = Folder::with(&[]);
    for (name, content) in files_in(&fixture("port/src")) {
        folder.write(&format!("before/src/{name}"), &content);
        folder.write(&format!("after/src/{name}"), &content);
    }
    let port = folder.port(&["after"]);
    assert_eq!(port.code, 0, "{}", port.stderr);
    let crates = [
        "crdsmith",
        "crdsmith_gen",
        "k8s_openapi",
        "kube",
        "schemars",
        "serde",
        "serde_json",
    ];
    let ported = Ported {
        folder,
        report: port.stderr,
        arguments: toolchain::dependencies("commands", &crates),
    };
    for name in ["before", "after"] {
        let root = format!("{name}/src/lib.rs");
        ported.rustc(&[
            "--crate-type=lib",
            "--crate-name",
            name,
            "-Dwarnings",
            &root,
        ]);
    }
    let driver = fixture("port/driver.rs").display().to_string();
    ported.rustc(&[
        "--extern=before=libbefore.rlib",
        "--extern=after=libafter.rlib",
        &driver,
    ]);
    ported
});

impl Ported {
    fn rustc(&self, arguments: &[&str]) {
        let mut command = toolchain::tool("rustc");
        command.args(&self.arguments).args(arguments);
        run(command.current_dir(self.folder.path()), "").success();
    }

    fn driver(&self, arguments: &[&str], stdin: &str) -> Run {
        let mut command = Command::new(self.folder.path().join("driver"));
        command.env("CARGO_MANIFEST_DIR", self.folder.path());
        run(
            command.args(arguments).current_dir(self.folder.path()),
            stdin,
        )
    }

    /// What the API says before and after, of itself and of these objects.
    fn answers(&self, objects: &[Value]) -> [Value; 2] {
        serde_json::from_str(&self.driver(&[], &json!(objects).to_string()).success()).unwrap()
    }

    fn old_crds(&self) -> Vec<Value> {
        let [before, _] = self.answers(&[]);
        before["crds"].as_array().unwrap().clone()
    }

    fn generated(&self) -> Run {
        self.driver(&["gen-crds", "--stdout"], "")
    }
}

/// Each keyword of a CRD by its path, but for what means nothing to the server.
fn meaning(crd: &Value) -> Vec<String> {
    fn walk(path: &str, value: &Value, lines: &mut Vec<String>) {
        let is_prose = |key: &str, value: &Value| {
            matches!(key, "description" | "title" | "listKind") && value.is_string()
        };
        match value {
            Value::Object(entries) if !entries.is_empty() => {
                for (key, value) in entries.iter().filter(|(key, value)| !is_prose(key, value)) {
                    walk(&format!("{path}/{key}"), value, lines);
                }
            }
            Value::Array(items) if !items.is_empty() => {
                for (index, item) in items.iter().enumerate() {
                    let step = match path.rsplit('/').next() {
                        Some("required") => String::new(),
                        Some("versions") => item["name"].to_string(),
                        _ => index.to_string(),
                    };
                    walk(&format!("{path}/{step}"), item, lines);
                }
            }
            Value::Number(number) => lines.push(format!("{path}: {:?}", number.as_f64())),
            leaf => lines.push(format!("{path}: {leaf}")),
        }
    }
    let mut lines = Vec::new();
    walk(crd["metadata"]["name"].as_str().unwrap(), crd, &mut lines);
    lines
}

#[track_caller]
fn assert_same_meaning(old: &[Value], new: &[Value]) {
    let [old, new] = [old, new].map(|crds| Vec::from_iter(crds.iter().flat_map(meaning)));
    let lost = old
        .iter()
        .filter(|line| !new.contains(line))
        .map(|line| format!("- {line}\n"));
    let added = new
        .iter()
        .filter(|line| !old.contains(line))
        .map(|line| format!("+ {line}\n"));
    let difference: String = lost.chain(added).collect();
    assert!(difference.is_empty(), "{difference}");
    assert!(old.len() > 1000, "{}", old.len());
}

#[test]
fn every_keyword_of_the_crds_is_the_same() {
    let [_, after] = PORTED.answers(&[]);
    assert_same_meaning(&PORTED.old_crds(), after["crds"].as_array().unwrap());
    assert_same_meaning(&PORTED.old_crds(), &objects(PORTED.generated().success()));
}

#[test]
fn check_compat_finds_nothing_in_either_direction() {
    let shipped = json!({"apiVersion": "v1", "kind": "List", "items": PORTED.old_crds()});
    let folder = Folder::with(&[
        ("shipped.yaml", &shipped.to_string()),
        ("ported.yaml", &PORTED.generated().success()),
    ]);
    for [old, new] in [
        ["shipped.yaml", "ported.yaml"],
        ["ported.yaml", "shipped.yaml"],
    ] {
        let report = crdsmith(
            folder.path(),
            ["check-compat", "--format=json", old, new],
            "",
        );
        let report: Value = serde_json::from_str(&report.success()).unwrap();
        assert_eq!(report["findings"], json!([]));
    }
}

#[test]
fn random_objects_are_written_the_same_byte_for_byte() {
    let mut rng = fastrand::Rng::with_seed(7);
    for crd in PORTED.old_crds() {
        let objects =
            Vec::from_iter((0..OBJECTS_OF_EACH_KIND).map(|_| random::object(&crd, &mut rng)));
        let [before, after] = PORTED
            .answers(&objects)
            .map(|mut it| it["rewritten"].take());
        for (index, object) in objects.iter().enumerate() {
            assert_eq!(before[index], after[index], "{object}");
        }
        let decoded = before
            .as_array()
            .unwrap()
            .iter()
            .filter(|text| text.is_string())
            .count();
        assert!(
            decoded > OBJECTS_OF_EACH_KIND / 10,
            "{decoded} of {}",
            crd["metadata"]
        );
    }
}

#[test]
fn what_the_derive_generated_gives_the_same() {
    let [before, after] = PORTED.answers(&[]);
    assert_eq!(before["made"], after["made"]);
    assert!(
        after["made"][0]
            .as_str()
            .unwrap()
            .contains(r#""labels":{"port.example.com/tier""#)
    );
}

#[test]
fn the_source_and_the_list_of_what_was_left_are_as_committed() {
    let mut whole = String::new();
    for (name, content) in files_in(&PORTED.folder.path().join("after/src")) {
        whole += &format!("// ---- {name}\n{}", String::from_utf8(content).unwrap());
    }
    assert_committed("port/ported.txt", &whole);
    assert_committed("port/report.txt", &PORTED.report);
    let mut rustfmt = toolchain::tool("rustfmt");
    rustfmt.args(["--check", "--edition=2024", "after/src/lib.rs"]);
    run(rustfmt.current_dir(PORTED.folder.path()), "").success();
}

#[test]
fn lints_are_warnings_on_their_lines() {
    let generated = PORTED.generated();
    assert_eq!(generated.code, 0, "{}", generated.stderr);
    let is_telling = |line: &&str| line.starts_with("warning") || line.contains("-->");
    let lines = generated.stderr.lines().map(str::trim).filter(is_telling);
    assert_committed(
        "port/warnings.txt",
        &lines.map(|line| format!("{line}\n")).collect::<String>(),
    );
    assert_eq!(
        PORTED
            .driver(&["gen-crds", "--stdout", "--deny-warnings"], "")
            .code,
        1
    );
}

#[test]
fn a_second_run_changes_nothing() {
    let after = PORTED.folder.path().join("after");
    let once = files_in(&after);
    let again = PORTED.folder.port(&["after"]);
    assert!(
        again.stderr.contains("There is nothing to port in after."),
        "{}",
        again.stderr
    );
    assert!(files_in(&after) == once);
}

/// The server takes every CRD, and does what each `dialect_mismatch` says that it does.
#[tokio::test]
async fn the_server_bears_out_the_dialects_warnings() {
    let Some(plane) = control_plane() else { return };
    let crds = objects(PORTED.generated().success());
    let crds = Vec::from_iter(
        crds.into_iter()
            .map(|crd| serde_json::from_value(crd).unwrap()),
    );
    plane.install_crds(&crds).await.unwrap();
    let create = async |kind: &str, spec: Value| {
        let resource =
            ApiResource::from_gvk(&GroupVersionKind::gvk("port.example.com", "v1", kind));
        let mut object = DynamicObject::new("one", &resource).data(json!({"spec": spec}));
        let api: Api<DynamicObject> = match kind {
            "Shape" => Api::namespaced_with(plane.client(), "default", &resource),
            _ => Api::all_with(plane.client(), &resource),
        };
        let dry_run = PostParams {
            dry_run: true,
            ..PostParams::default()
        };
        object = api
            .create(&dry_run, &object)
            .await
            .map_err(|error| error.to_string())?;
        Ok::<Value, String>(object.data["spec"].take())
    };

    let enums =
        |level: Value| json!({"enums": {"level": "Low", "short": [], "maybe_level": level}});
    assert!(create("Shape", enums(json!("Low"))).await.is_ok());
    let refusal = create("Shape", enums(Value::Null)).await.unwrap_err();
    assert!(
        refusal.contains("maybe_level: Unsupported value"),
        "{refusal}"
    );

    let refusal = create("Manual", json!({})).await.unwrap_err();
    assert!(refusal.contains("pages: Required value"), "{refusal}");

    let free = json!({"a": {"b": 1}});
    let containers = json!({
        "set": [], "gaps": [], "levels": [], "pair": [true, true], "map": {}, "clear": 1, "free": free,
    });
    let kubernetes = json!({"ports": [], "size": "1", "targets": [], "raw": free});
    let stored = create(
        "Shape",
        json!({"containers": containers, "kubernetes": kubernetes}),
    )
    .await
    .unwrap();
    assert_eq!(stored["containers"]["free"], json!({"a": {}}));
    assert_eq!(stored["kubernetes"]["raw"], json!({}));
}
