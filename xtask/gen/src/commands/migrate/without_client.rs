//! What the command does in a build without the feature `cluster`.

use super::args::Args;
use crate::error::{Error, Outcome};

const NEEDS_THE_FEATURE: &str = "`migrate-storage` needs the feature `cluster` of crdsmith-gen, which this build lacks\n\
    help: run it as `cargo run --package xtask --features crdsmith-gen/cluster -- migrate-storage ..`, \
    or add `features = [\"cluster\"]` to crdsmith-gen in your xtask's Cargo.toml";

pub fn run(_: &Args) -> Result<Outcome, Error> {
    Err(Error(NEEDS_THE_FEATURE.to_owned()))
}
