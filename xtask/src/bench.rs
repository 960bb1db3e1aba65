//! `cargo xtask bench`: builds the benchmarks and the operator with optimisation, and runs them.

use std::process::Command;

use crdsmith_gen::__private::Outcome;

use crate::Result;
use crate::workspace::cargo;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// What to measure: library, operator or compile [default: all]
    parts: Vec<String>,
}

pub fn run(args: &Args) -> Result<Outcome> {
    if !cargo(
        "build --release --package xtask --package rbac-operator --bin bench --bin rbac-operator",
    )
    .status()?
    .success()
    {
        return Err("the benchmarks don't build".into());
    }
    let own = std::env::current_exe()?;
    let program = own
        .ancestors()
        .nth(2)
        .ok_or("this program is not in a build folder")?
        .join("release/bench");
    match Command::new(program).args(&args.parts).status()?.code() {
        Some(0) => Ok(Outcome::Success),
        Some(1) => Ok(Outcome::Findings),
        _ => Err("the benchmarks didn't finish".into()),
    }
}
