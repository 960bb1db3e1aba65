//! `cargo xtask test`: every check, then a summary.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use crdsmith_envtest::__private::SKIP_LOG;
use crdsmith_gen::__private::Outcome;

use crate::Result;
use crate::workspace::{cargo, root};

/// The published crates as users select them. The workspace as a whole turns every feature on, and picks `latest`.
const SELECTIONS: [&str; 6] = [
    "--package crdsmith",
    "--package crdsmith --features controller",
    "--package crdsmith --features webhook",
    "--package crdsmith --features testing",
    "--package crdsmith-gen --no-default-features",
    "--package crdsmith-gen --package crdsmith-envtest",
];

pub fn run() -> Result<Outcome> {
    let skipped = tempfile::NamedTempFile::new()?;
    let mut summary = Vec::new();
    let mut outcome = Outcome::Success;
    for (name, mut command) in steps()? {
        eprintln!("==> {name}");
        let start = Instant::now();
        let status = command
            .env(SKIP_LOG, skipped.path())
            .status()
            .map_err(|error| format!("cannot run {name}: {error}"))?;
        let verdict = if status.success() { "ok" } else { "FAILED" };
        summary.push(format!(
            "{verdict:<6} {:>4} s  {name}",
            start.elapsed().as_secs()
        ));
        if !status.success() {
            outcome = Outcome::Findings;
        }
    }
    println!("\n{}", summary.join("\n"));
    print_skipped(&fs::read_to_string(skipped.path())?);
    Ok(outcome)
}

/// Quick steps come first. Those that name `--workspace` share their dependencies: checked once, and built once.
fn steps() -> Result<Vec<(String, Command)>> {
    let step = |arguments: &str| (format!("cargo {arguments}"), cargo(arguments));
    let mut steps = vec![step("fmt --all --check")];
    for generator in ["gen-crds", "gen-rbac", "gen-docs"] {
        let mut command = Command::new(env::current_exe()?);
        command.args([generator, "--check"]).current_dir(root());
        steps.push((format!("cargo xtask {generator} --check"), command));
    }
    steps.push(step(
        "clippy --workspace --all-targets --features crdsmith-gen/cli -- --deny warnings",
    ));
    let (name, mut docs) = step("doc --workspace --no-deps");
    docs.env("RUSTDOCFLAGS", "--deny warnings");
    steps.push((name, docs));
    for selection in SELECTIONS {
        let (name, mut check) = step(&format!("check {selection}"));
        check.env("K8S_OPENAPI_ENABLED_VERSION", "1.33");
        steps.push((format!("{name}, for Kubernetes 1.33"), check));
    }
    steps.push(step("test --workspace --no-fail-fast"));
    Ok(steps)
}

fn print_skipped(log: &str) {
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for (test, why) in log.lines().filter_map(|line| line.split_once('\t')) {
        by_reason.entry(why).or_default().push(test);
    }
    for tests in by_reason.values_mut() {
        tests.sort_unstable();
        tests.dedup();
        println!("\nskipped: {}", tests.join(", "));
    }
    for (why, tests) in by_reason {
        println!("\nSKIPPED {} of the tests, as {why}", tests.len());
    }
}
