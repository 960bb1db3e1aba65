//! `cargo xtask gen-known`: the generated half of `runtime/schema/src/known`.

mod layout;
mod table;
mod types;

use std::fs;
use std::path::PathBuf;

use crdsmith_gen::__private::{Diagnostic, Outcome};
use xtask::result::Result;
use xtask::workspace;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Write nothing, and fail if a file is stale
    #[arg(long)]
    check: bool,
    /// The `swagger.json` of the release that k8s-openapi calls `latest`, or its definitions as a
    /// JSON Schema. Without it, the table of what that release adds is left as it is
    #[arg(long, value_name = "FILE")]
    newer: Option<PathBuf>,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let served = table::fetch()?;
    let mut files = vec![
        ("types.rs", types::generate()?),
        ("table.rs", table::generate(&served)?),
    ];
    if let Some(file) = &args.newer {
        files.push(("newer.rs", table::generate_newer(&served, file)?));
    }

    let mut outcome = Outcome::Success;
    for (name, text) in files {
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
