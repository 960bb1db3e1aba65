//! `cargo xtask gen-known`: the generated half of `runtime/schema/src/known`.

mod layout;
mod table;
mod types;

use std::fs;

use crdsmith_gen::__private::{Diagnostic, Outcome};
use xtask::result::Result;
use xtask::workspace;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Write nothing, and fail if a file is stale
    #[arg(long)]
    check: bool,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let mut outcome = Outcome::Success;
    for (name, text) in [
        ("types.rs", types::generate()?),
        ("table.rs", table::generate()?),
    ] {
        let path = workspace::root()
            .join("runtime/schema/src/known")
            .join(name);
        if !args.check {
            fs::write(path, text)?;
        } else if fs::read_to_string(&path)? != text {
            Diagnostic::error(format!("{} is stale", path.display()))
                .help("run `cargo xtask gen-known`")
                .print();
            outcome = Outcome::Findings;
        }
    }
    Ok(outcome)
}
