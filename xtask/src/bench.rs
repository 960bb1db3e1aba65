//! `cargo xtask bench`: builds the benchmarks and the operator with optimisation, and runs them.

use std::process::Command;

use crdsmith_gen::__private::Outcome;
use xtask::result::Result;
use xtask::workspace::cargo;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// What to measure: library, operator, waits or compile [default: all]
    parts: Vec<String>,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let mut build = cargo("build --release --package xtask --package rbac-operator");
    build.args(["--bin", "bench", "--bin", "rbac-operator"]);
    if !build.status()?.success() {
        return Err("the benchmarks don't build".into());
    }
    let xtask = std::env::current_exe()?;
    let target = xtask
        .ancestors()
        .nth(2)
        .ok_or("this program is not in a build folder")?;
    let program = target.join("release/bench");
    match Command::new(program).args(&args.parts).status()?.code() {
        Some(0) => Ok(Outcome::Success),
        Some(1) => Ok(Outcome::Findings),
        _ => Err("the benchmarks didn't finish".into()),
    }
}
