//! `gen-rbac`: writes the roles that the linked `#[rbac]` markers ask for.
//!
//! Each marker adds `grants` to a role in a `role_set`, and a `manager` marker adds what the
//! runtime needs for itself. Each output folder gets one file, made from its own markers alone.

mod grants;
mod manager;
mod role_set;
mod roles;

use std::collections::BTreeMap;
use std::path::PathBuf;

use crdsmith_schema::rbac::Marker;
use crdsmith_schema::registry;

pub use self::roles::roles;
use crate::error::{Error, Outcome};
use crate::io::folders::Folders;
use crate::io::output::{self, File};
use crate::io::yaml;

const NO_MARKERS: &str = "this program has no `#[crdsmith::rbac(..)]` marker linked in\n\
    help: put the markers in the operator's library, and `use my_operator as _;` in the xtask";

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
    if registry::rbac_markers().next().is_none() {
        return Err(Error(NO_MARKERS.to_owned()));
    }
    if args.stdout {
        let markers = Vec::from_iter(registry::rbac_markers());
        output::print(&documents(&markers))?;
        return Ok(Outcome::Success);
    }
    let folders = Folders::new(args.out.as_deref(), "config/rbac");
    let files = role_files(&folders);
    output::sync("gen-rbac", &folders.all(), &files, args.check)
}

/// A `role.yaml` for each folder that has markers.
fn role_files(folders: &Folders) -> Vec<File> {
    let mut markers_by_folder: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for marker in registry::rbac_markers() {
        let folder = folders.of(marker.module);
        markers_by_folder.entry(folder).or_default().push(marker);
    }
    let files = markers_by_folder.iter().map(|(folder, markers)| File {
        path: folder.join("role.yaml"),
        text: documents(markers),
    });
    files.collect()
}

/// The roles of `markers`, as a YAML document each.
fn documents(markers: &[&Marker]) -> String {
    yaml::documents(&roles(markers))
}
