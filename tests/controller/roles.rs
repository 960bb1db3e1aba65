//! `#[rbac]` and `gen-rbac`.
#![expect(
    dead_code,
    reason = "a marker counts whether or not its function is called"
)]

use std::collections::BTreeSet;
use std::fs;
use std::process::{Command, ExitCode};

use clap::Parser;
use crdsmith::controller::PartialObjectMeta;
use crdsmith_gen::__private::{self as generator, rbac::roles};
use crdsmith_schema::registry;
use crdsmith_tests::control_plane;
use k8s_openapi::api::core::v1::{ConfigMap, Pod, Secret};
use serde_json::{Value, json};

use crate::world::Widget;

#[crdsmith::rbac(resource = Widget, verbs(watch, list))]
#[crdsmith::rbac(resource = Secret, resource_names = ["b", "a"], verbs(get, update))]
#[crdsmith::rbac(resource = Widget, subresource = "status", verbs(patch))]
#[crdsmith::rbac(urls = ["/version", "/logs/*"], verbs(get))]
#[crdsmith::rbac(manager)]
async fn function() {
    #![allow(clippy::unused_async)]
}

struct Holder<T>(T);

impl<T: Iterator> Iterator for Holder<T> {
    type Item = T::Item;

    #[crdsmith::rbac(resource = PartialObjectMeta<Widget>, verbs(get, "list"))]
    #[crdsmith::rbac(group = "core", resources = ["secrets", "configmaps"], verbs(get))]
    #[crdsmith::rbac(resource = ConfigMap, resource_names = ["covered"], verbs(get))]
    #[crdsmith::rbac(resource = Pod, namespace = "a", verbs(get, *),)]
    fn next(&mut self) -> Option<T::Item> {
        self.0.next()
    }
}

macro_rules! wrapped {
    ($visibility:vis $name:ident $body:block) => {
        #[crdsmith::rbac(group = "policy", resources = ["things"], namespace = "b", role_name = "local", verbs(use))]
        #[crdsmith::rbac(manager = "small", namespace = "ops", role_name = "local")]
        $visibility const fn $name() -> u8 $body
    };
}
wrapped!(pub(crate) from_a_macro { 7 });

fn rule(group: &str, resources: &[&str], verbs: &[&str]) -> Value {
    json!({ "apiGroups": [group], "resources": resources, "verbs": verbs })
}

fn named(mut rule: Value, names: &[&str]) -> Value {
    rule["resourceNames"] = json!(names);
    rule
}

/// The roles from one module's markers.
pub fn generated(module: &str) -> Vec<Value> {
    roles(&Vec::from_iter(
        registry::rbac_markers().filter(|marker| marker.module == module),
    ))
}

#[test]
fn markers_merge_into_sorted_roles() {
    let group = "controller.crdsmith.io";
    let events = rule("events.k8s.io", &["events"], &["create", "patch"]);
    let leases = |name| {
        let rule = |verbs| rule("coordination.k8s.io", &["leases"], verbs);
        [rule(&["create"]), named(rule(&["get", "update"]), &[name])]
    };
    let expected = json!([
        ["ClusterRole", { "name": "crdsmith-tests" }, [
            rule("", &["configmaps", "secrets"], &["get"]),
            named(rule("", &["secrets"], &["update"]), &["a", "b"]),
            rule(group, &["widgets"], &["get", "list", "watch"]),
            rule(group, &["widgets/status"], &["patch"]),
            events,
            { "nonResourceURLs": ["/logs/*", "/version"], "verbs": ["get"] },
        ]],
        ["Role", { "name": "crdsmith-tests", "namespace": "a" }, [rule("", &["pods"], &["*"])]],
        ["Role", { "name": "crdsmith-tests", "namespace": "crdsmith-tests-system" }, leases("crdsmith-tests")],
        ["Role", { "name": "local", "namespace": "b" }, [events, rule("policy", &["things"], &["use"])]],
        ["Role", { "name": "local", "namespace": "ops" }, leases("small")],
    ]);
    let found: Value = generated(module_path!())
        .iter()
        .map(|role| json!([role["kind"], role["metadata"], role["rules"]]))
        .collect();
    assert_eq!(found, expected);
    assert_eq!((from_a_macro(), Holder(1..3).next()), (7, Some(1)));
}

#[test]
fn the_order_of_markers_does_not_show() {
    let mut markers = Vec::from_iter(registry::rbac_markers());
    let expected = roles(&markers);
    for seed in 0..20 {
        fastrand::Rng::with_seed(seed).shuffle(&mut markers);
        assert_eq!(roles(&markers), expected);
    }
}

#[derive(Parser)]
struct Xtask {
    #[command(subcommand)]
    command: generator::Command,
}

#[test]
fn the_file_is_checked_and_the_server_takes_it() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().to_str().unwrap();
    let file = folder.path().join("role.yaml");
    let run = |flags: &[&str]| {
        generator::run(
            &Xtask::parse_from([&["xtask", "gen-rbac", "--out", out], flags].concat()).command,
        )
    };
    assert!(run(&["--check"]) == ExitCode::from(1) && !file.exists());
    assert_eq!([run(&[]), run(&["--check"])], [ExitCode::SUCCESS; 2]);
    let text = fs::read_to_string(&file).unwrap();
    fs::write(&file, text.replace("- watch\n", "- delete\n")).unwrap();
    assert_eq!(run(&["--check"]), ExitCode::from(1));

    let Some(plane) = control_plane() else { return };
    for namespace in BTreeSet::from_iter(
        text.lines()
            .filter_map(|line| line.strip_prefix("  namespace: ")),
    ) {
        // Another test may have made it, and if nobody has then the apply fails.
        let _ = plane.kubectl(&["create", "namespace", namespace], "");
    }
    let applied = plane
        .kubectl(
            &["apply", "--server-side", "--dry-run=server", "-f", "-"],
            &text,
        )
        .unwrap();
    assert_eq!(applied.lines().count(), text.matches("---\n").count());
}

#[test]
fn an_xtask_with_no_markers_is_told_how_to_link_them() {
    let output = Command::new(env!("CARGO_BIN_EXE_crdsmith-unlinked"))
        .args(["gen-rbac", "--stdout"])
        .output()
        .unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    assert!(String::from_utf8_lossy(&output.stderr).contains("use my_operator as _;"));
}
