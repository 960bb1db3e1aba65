//! `gen-rbac`: writes the roles that the linked `#[rbac]` markers ask for.

mod grants;
mod roles;

use std::collections::BTreeMap;
use std::path::PathBuf;

use crdsmith_schema::rbac::{CRDSMITH_RBAC, Marker};

use crate::error::{Error, Outcome};
use crate::io::folders::Folders;
use crate::io::output::{self, File};
use crate::io::yaml;

pub use roles::roles;

/// The arguments of `gen-rbac`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder to write role.yaml to [default: config/rbac]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the roles, and write no file
    #[arg(long, conflicts_with_all = ["out", "check"])]
    stdout: bool,
    /// Write nothing, and fail with a diff if a file is stale, missing or left over
    #[arg(long)]
    check: bool,
}

pub(crate) fn run(args: &Args) -> Result<Outcome, Error> {
    if CRDSMITH_RBAC.is_empty() {
        return Err(Error(
            "this program has no `#[crdsmith::rbac(..)]` marker linked in\n\
             help: put the markers in the operator's library, and `use my_operator as _;` in the xtask"
                .to_owned(),
        ));
    }
    if args.stdout {
        output::print(&documents(&Vec::from_iter(CRDSMITH_RBAC)))?;
        return Ok(Outcome::Success);
    }
    let folders = Folders::new(args.out.as_deref(), "config/rbac");
    let mut by_folder: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for marker in CRDSMITH_RBAC {
        by_folder
            .entry(folders.of(marker.module))
            .or_default()
            .push(marker);
    }
    let files = by_folder.iter().map(|(folder, markers)| File {
        path: folder.join("role.yaml"),
        text: documents(markers),
    });
    output::sync(
        "gen-rbac",
        &folders.all(),
        &Vec::from_iter(files),
        args.check,
    )
}

fn documents(markers: &[&Marker]) -> String {
    roles(markers)
        .iter()
        .flat_map(|role| ["---\n".to_owned(), yaml::to_string(role)])
        .collect()
}
