//! `gen`: every generator in one run, which writes all of their files or none.
//!
//! It uses the other commands, so it stands above them.

use crdsmith_schema::{admission, operators as declared, registry};

use crate::commands::docs;
use crate::deploy::{Overrides, kept_formats, operators};
use crate::error::{Error, Outcome};
use crate::io::cargo::Metadata;
use crate::io::linked::{self, diagnose_hooks, rollback_warning};
use crate::io::report::{Warnings, report};
use crate::io::{output, workspace};

/// The arguments of `gen`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// Write nothing, and fail with a diff if a file is stale, missing or left over
    #[arg(long)]
    check: bool,
    /// Fail on a warning, and write nothing
    #[arg(long)]
    deny_warnings: bool,
    /// Cut each description in the CRDs to this many bytes, as gen-crds does
    #[arg(long, value_name = "N")]
    max_desc_len: Option<usize>,
}

pub(crate) fn run(args: &Args) -> Result<Outcome, Error> {
    // An operator may have no kind of its own.
    let generated = if declared::names().is_empty() {
        linked::linked(args.max_desc_len)?
    } else {
        linked::generate(registry::roots(), args.max_desc_len)
    };
    let crds = &generated.crds;
    let mut diagnostics = generated.diagnostics.clone();
    diagnostics.extend(diagnose_hooks(&Vec::from_iter(admission::hooks())));
    if diagnostics.iter().any(|found| found.level.stops()) {
        return Ok(report(&diagnostics, Warnings::Print));
    }
    diagnostics.extend(
        crds.iter()
            .filter_map(|crd| rollback_warning(crd, None, &[])),
    );

    let mut batches = Vec::from(linked::usual_batches(crds));
    let metadata = Metadata::of(workspace::root())?;
    let (operators, warnings) = operators(&metadata, crds, None, &Overrides::default())?;
    diagnostics.extend(warnings);
    for output in operators.iter().flat_map(kept_formats) {
        let batch = output.batch(&batches);
        diagnostics.extend(output.diagnose(&batch));
        batches.push(batch);
    }
    // The reference has every description whole.
    let whole = args
        .max_desc_len
        .map(|_| linked::generate(registry::roots(), None));
    let documented = whole.as_ref().unwrap_or(&generated);
    batches.push(docs::linked_batch(&documented.crds, None)?.on_behalf());

    // Each format may find the same fault.
    diagnostics.sort();
    diagnostics.dedup_by(|a, b| a.name.is_some() && a.name == b.name && a.labels == b.labels);
    if report(&diagnostics, Warnings::denied_if(args.deny_warnings)) == Outcome::Findings {
        return Ok(Outcome::Findings);
    }
    output::sync(&batches, args.check)
}
