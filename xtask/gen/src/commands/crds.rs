//! `gen-crds`: checks the linked types as the server would, and writes their CRDs.

use std::path::PathBuf;

use crdsmith_convert::crd::Built;

use crate::error::{Error, Outcome};
use crate::io::folders::Folders;
use crate::io::linked::{FOLDER, linked, module};
use crate::io::output::{self, File};

/// The arguments of `gen-crds`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder to write to [default: config/crd/bases]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the CRDs, and write no file
    #[arg(long, conflicts_with_all = ["out", "check"])]
    stdout: bool,
    /// Write nothing, and fail with a diff if a file is stale, missing or left over
    #[arg(long)]
    check: bool,
    /// Cut each description to this many bytes, at the end of a sentence; 0 drops them all
    #[arg(long, value_name = "N")]
    max_desc_len: Option<usize>,
}

pub(crate) fn run(args: &Args) -> Result<Outcome, Error> {
    let generated = linked(args.max_desc_len)?;
    if generated.report() == Outcome::Findings {
        return Ok(Outcome::Findings);
    }
    if args.stdout {
        output::print(
            &generated
                .crds
                .iter()
                .flat_map(|(_, yaml)| ["---\n", yaml])
                .collect::<String>(),
        )?;
        return Ok(Outcome::Success);
    }
    let folders = Folders::new(args.out.as_deref(), FOLDER);
    let file = |(built, yaml): &(Built, String)| {
        let name = format!(
            "{}_{}.yaml",
            built.crd.spec.group, built.crd.spec.names.plural
        );
        File {
            path: folders.of(module(built)).join(name),
            text: format!("---\n{yaml}"),
        }
    };
    output::sync(
        "gen-crds",
        &folders.all(),
        &Vec::from_iter(generated.crds.iter().map(file)),
        args.check,
    )
}
