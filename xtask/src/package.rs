//! `cargo xtask package`: packs every crate that is published.
//!
//! cargo would also try the examples, the tests and this xtask, and fail on their dependencies on
//! each other, which have no versions.

use crdsmith_gen::__private::Outcome;
use xtask::result::Result;
use xtask::workspace::cargo;

const PACKAGE: &str =
    "package --workspace --exclude xtask --exclude crdsmith-tests --exclude *-operator";

#[derive(Debug, clap::Args)]
pub struct Args {
    /// More flags for `cargo package`, such as --no-verify or --allow-dirty
    #[arg(allow_hyphen_values = true, value_name = "FLAG")]
    flags: Vec<String>,
}

pub fn run(args: &Args) -> Result<Outcome> {
    if cargo(PACKAGE).args(&args.flags).status()?.success() {
        Ok(Outcome::Success)
    } else {
        Ok(Outcome::Findings)
    }
}
