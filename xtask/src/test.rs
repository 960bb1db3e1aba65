//! `cargo xtask test`: every check, then a summary.
//!
//! A step that fails does not stop the later ones. Tests that can't run here add themselves to a
//! file that each step is told of, and the summary lists them last.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

use crdsmith_envtest::__private::SKIP_LOG;
use crdsmith_gen::__private::Outcome;
use xtask::result::Result;
use xtask::workspace::{cargo, root};

/// The published crates as users select them. The workspace as a whole turns every feature on, and
/// picks `latest`.
const SELECTIONS: [&str; 6] = [
    "--package crdsmith",
    "--package crdsmith --features controller",
    "--package crdsmith --features webhook",
    "--package crdsmith --features testing",
    "--package crdsmith-gen --no-default-features",
    "--package crdsmith-gen --package crdsmith-envtest --features crdsmith-gen/envtest",
];

struct Step {
    /// What the summary calls it.
    name: String,
    command: Command,
}

impl Step {
    fn cargo(arguments: &str) -> Self {
        Self {
            name: format!("cargo {arguments}"),
            command: cargo(arguments),
        }
    }

    fn xtask(arguments: &str) -> Result<Self> {
        let mut command = Command::new(env::current_exe()?);
        command.args(arguments.split(' ')).current_dir(root());
        Ok(Self {
            name: format!("cargo xtask {arguments}"),
            command,
        })
    }
}

pub fn run() -> Result<Outcome> {
    let skipped = tempfile::NamedTempFile::new()?;
    let mut summary = Vec::new();
    let mut outcome = Outcome::Success;
    for Step { name, mut command } in steps()? {
        eprintln!("==> {name}");
        command.env(SKIP_LOG, skipped.path());
        let start = Instant::now();
        let status = command
            .status()
            .map_err(|error| format!("cannot run {name}: {error}"))?;
        let seconds = start.elapsed().as_secs();
        let verdict = if status.success() { "ok" } else { "FAILED" };
        summary.push(format!("{verdict:<6} {seconds:>4} s  {name}"));
        if !status.success() {
            outcome = Outcome::Findings;
        }
    }
    println!("\n{}", summary.join("\n"));
    print_skipped(&fs::read_to_string(skipped.path())?);
    Ok(outcome)
}

/// Quick steps come first. Those that name `--workspace` share their dependencies, which are thus
/// checked once and built once.
fn steps() -> Result<Vec<Step>> {
    let mut steps = vec![
        Step::cargo("fmt --all --check"),
        Step::xtask("gen --check --deny-warnings")?,
        Step::xtask("package --no-verify --allow-dirty --offline")?,
        Step::cargo("clippy --workspace --all-targets -- --deny warnings"),
    ];
    let mut docs = Step::cargo("doc --workspace --no-deps");
    docs.command.env("RUSTDOCFLAGS", "--deny warnings");
    steps.push(docs);
    for selection in SELECTIONS {
        let mut check = Step::cargo(&format!("clippy {selection} -- --deny warnings"));
        check.command.env("K8S_OPENAPI_ENABLED_VERSION", "1.33");
        check.name += ", for Kubernetes 1.33";
        steps.push(check);
    }
    steps.push(Step::cargo("test --workspace --no-fail-fast"));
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
