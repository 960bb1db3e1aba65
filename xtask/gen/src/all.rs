//! `gen`: every generator in one run, which writes all of their files or none.
//!
//! It uses the other commands, so it stands above them.

use crdsmith_schema::{admission, operators as declared, registry};

use crate::commands::docs;
use crate::deploy::{Overrides, kept_formats, operators};
use crate::error::{Error, Outcome};
use crate::io::linked::{self, CrdFlags, diagnose_hooks, rollback_warnings};
use crate::io::report::{Warnings, report};
use crate::io::{output, workspace};

/// The arguments of `gen`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Write nothing, and fail with a diff if a file is stale, missing or left over
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    crds: CrdFlags,
}

pub(crate) fn run(args: &Args) -> Result<Outcome, Error> {
    let oldest = args.crds.oldest.get()?;
    // An operator may have no kind of its own.
    let generated = if declared::names().is_empty() {
        linked::linked(args.crds.max_desc_len, oldest)?
    } else {
        linked::generate_for(registry::roots(), args.crds.max_desc_len, oldest)
    };
    let crds = &generated.crds;
    let mut diagnostics = generated.diagnostics.clone();
    diagnostics.extend(diagnose_hooks(&Vec::from_iter(admission::hooks()), oldest));
    if diagnostics.iter().any(|found| found.level.stops()) {
        return Ok(report(&diagnostics, Warnings::Print));
    }

    let mut batches = Vec::from(linked::usual_batches(crds));
    let metadata = workspace::metadata()?;
    let (operators, warnings) = operators(metadata, crds, None, &Overrides::default(), oldest)?;
    diagnostics.extend(warnings);
    let mut replaced = Vec::new();
    for output in operators.iter().flat_map(kept_formats) {
        let batch = output.batch(&batches);
        diagnostics.extend(output.diagnose(&batch));
        replaced.push(output.replaced_release());
        batches.push(batch);
    }
    diagnostics.extend(rollback_warnings(crds, None, &replaced));

    // The reference has every description whole.
    let is_cut = args.crds.max_desc_len.is_some();
    let whole = is_cut.then(|| linked::generate_for(registry::roots(), None, oldest));
    let documented = whole.as_ref().unwrap_or(&generated);
    batches.push(docs::linked_batch(&documented.crds, None)?.on_behalf());

    diagnostics.sort();
    if report(&diagnostics, args.crds.warnings()) == Outcome::Findings {
        return Ok(Outcome::Findings);
    }
    output::sync(&batches, args.check)
}
