//! `gen-crds`: checks the linked types as the server would, and writes their CRDs.
//!
//! An error or a lint in any CRD means that none is written. A warning stops nothing, unless
//! `--deny-warnings` is set.

use crate::error::{Error, Outcome};
use crate::io::linked::{CRD_FOLDER, crd_batch, linked, rollback_warning};
use crate::io::output::{self, Destination, defaults_to};
use crate::io::report::Warnings;
use crate::io::yaml;

/// The arguments of `gen-crds`.
#[derive(Debug, clap::Args)]
#[command(mut_arg("out", defaults_to(CRD_FOLDER)))]
pub struct Args {
    #[command(flatten)]
    to: Destination,
    /// Fail on a warning, and write nothing
    #[arg(long)]
    deny_warnings: bool,
    /// Cut each description to this many bytes, at the end of a sentence; 0 drops them all
    #[arg(long, value_name = "N")]
    max_desc_len: Option<usize>,
}

pub(crate) fn run(args: &Args) -> Result<Outcome, Error> {
    let mut generated = linked(args.max_desc_len)?;
    let out = args.to.out.as_deref();
    if !args.to.stdout {
        let warning = |crd| rollback_warning(crd, out, &[]);
        let warnings = generated.crds.iter().filter_map(warning);
        generated.diagnostics.extend(warnings);
    }
    if generated.report(Warnings::denied_if(args.deny_warnings)) == Outcome::Findings {
        return Ok(Outcome::Findings);
    }
    if args.to.stdout {
        output::print(&yaml::documents(generated.crds.iter().map(|crd| &crd.json)))?;
        return Ok(Outcome::Success);
    }
    output::sync(&[crd_batch(&generated.crds, out)], args.to.check)
}
