//! `gen-rbac`: writes the roles that the linked `#[rbac]` markers ask for.

use crdsmith_schema::registry;

use crate::error::{Error, Outcome};
use crate::io::linked::{ROLE_FOLDER, role_batch, roles};
use crate::io::output::{self, Destination, defaults_to};
use crate::io::yaml;

const NO_MARKERS: &str = "this program has no `#[crdsmith::rbac(..)]` marker linked in\n\
    help: put the markers in the operator's library, and `use my_operator as _;` in the xtask";

/// The arguments of `gen-rbac`.
#[derive(Debug, clap::Args)]
#[command(mut_arg("out", defaults_to(ROLE_FOLDER)))]
pub struct Args {
    #[command(flatten)]
    to: Destination,
}

pub(crate) fn run(args: &Args) -> Result<Outcome, Error> {
    let markers = Vec::from_iter(registry::rbac_markers());
    if markers.is_empty() {
        return Err(Error(NO_MARKERS.to_owned()));
    }
    if args.to.stdout {
        output::print(&yaml::documents(&roles(&markers)))?;
        return Ok(Outcome::Success);
    }
    output::sync(&[role_batch(args.to.out.as_deref())], args.to.check)
}
