//! The project's own commands, run as a developer runs them.

mod gen_crds;

use std::io::{BufRead, BufReader};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Output, Stdio};

use crdsmith_envtest::__private::{SKIP_LOG, binaries_or_skip};

fn xtask(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_xtask"));
    command.args(arguments);
    command
}

#[test]
fn what_is_known_of_kubernetes_types_is_fresh() {
    if binaries_or_skip() {
        let output = xtask(&["gen-known", "--check"]).output().unwrap();
        assert!(
            output.status.success(),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn the_generated_crds_apply_to_the_cluster_and_a_sample_shows() {
    if !binaries_or_skip() {
        return;
    }
    let mut cluster = xtask(&["cluster"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let kubeconfig = BufReader::new(cluster.stdout.take().unwrap())
        .lines()
        .next();
    let hints = BufReader::new(cluster.stderr.take().unwrap()).lines();
    let kubectl = hints
        .map(Result::unwrap)
        .find_map(|line| Some(line.trim().strip_suffix(" get crds")?.to_owned()));
    let script = r#""$0" gen-crds --stdout | "$1" apply --server-side -f - && "$1" apply -f "$2" && "$1" get rbt"#;
    let samples = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../examples/rbac-operator/config/samples"
    );
    let cache = tempfile::tempdir().unwrap();
    let output = Command::new("sh")
        .args([
            "-c",
            script,
            env!("CARGO_BIN_EXE_xtask"),
            &kubectl.unwrap(),
            samples,
        ])
        .env("KUBECONFIG", kubeconfig.unwrap().unwrap())
        .env("KUBECACHEDIR", cache.path())
        .output();
    cluster.kill().unwrap();
    cluster.wait().unwrap();
    assert_row(&output.unwrap(), &["shop-viewers", "view"]);
}

#[test]
fn the_demo_shows_the_samples_bindings() {
    if binaries_or_skip() {
        let output = xtask(&["demo"]).output().unwrap();
        assert_row(
            &output,
            &[
                "shop-prod",
                "rolebinding.rbac.authorization.k8s.io/rbt:default:shop-viewers",
                "ClusterRole/view",
            ],
        );
        assert_row(
            &output,
            &[
                "clusterrolebinding.rbac.authorization.k8s.io/crbt:auditors",
                "ClusterRole/view",
            ],
        );
    }
}

#[test]
fn a_failed_check_fails_the_run_and_the_last_line_says_what_was_skipped() {
    let folder = tempfile::tempdir().unwrap();
    let cargo = folder.path().join("cargo");
    let skip = format!(r#"printf 'area::case\tit needs a tool\n' >>"${SKIP_LOG}""#);
    std::fs::write(
        &cargo,
        format!("#!/bin/sh\ncase $1 in clippy) exit 1;; test) {skip};; esac\n"),
    )
    .unwrap();
    std::fs::set_permissions(&cargo, PermissionsExt::from_mode(0o755)).unwrap();
    let output = xtask(&["test"]).env("CARGO", cargo).output().unwrap();
    let stdout = String::from_utf8_lossy(&output.stdout);
    assert_eq!(output.status.code(), Some(1), "{stdout}");
    assert!(
        stdout
            .lines()
            .any(|line| line.starts_with("FAILED") && line.contains("cargo clippy")),
        "{stdout}"
    );
    assert!(
        stdout.ends_with("skipped: area::case\n\nSKIPPED 1 of the tests, as it needs a tool\n"),
        "{stdout}"
    );
}

/// The command succeeded, and printed a line that begins with these words.
fn assert_row(output: &Output, words: &[&str]) {
    let stdout = String::from_utf8_lossy(&output.stdout);
    let found = stdout.lines().any(|line| {
        line.split_whitespace()
            .collect::<Vec<_>>()
            .starts_with(words)
    });
    assert!(
        output.status.success() && found,
        "{stdout}\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
}
