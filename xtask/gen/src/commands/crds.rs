//! `gen-crds`: checks the linked types as the server would, and writes their CRDs.
//!
//! An error or a lint in any CRD means that none is written. A warning stops nothing, unless
//! `--deny-warnings` is set.

use crate::error::{Error, Outcome};
use crate::io::linked::{CRD_FOLDER, CrdFlags, crd_batch, linked, rollback_warnings};
use crate::io::output::{self, Destination, defaults_to};
use crate::io::yaml;

/// The arguments of `gen-crds`.
#[derive(Debug, clap::Args)]
#[command(mut_arg("out", defaults_to(CRD_FOLDER)))]
pub struct Args {
    #[command(flatten)]
    to: Destination,
    #[command(flatten)]
    crds: CrdFlags,
}

pub(crate) fn run(args: &Args) -> Result<Outcome, Error> {
    let mut generated = linked(args.crds.max_desc_len, args.crds.oldest.get()?)?;
    let out = args.to.out.as_deref();
    if !args.to.stdout {
        let warnings = rollback_warnings(&generated.crds, out, &[]);
        generated.diagnostics.extend(warnings);
    }
    if generated.report(args.crds.warnings()) == Outcome::Findings {
        return Ok(Outcome::Findings);
    }
    if args.to.stdout {
        output::print(&yaml::documents(generated.crds.iter().map(|crd| &crd.json)))?;
        return Ok(Outcome::Success);
    }
    output::sync(&[crd_batch(&generated.crds, out)], args.to.check)
}
