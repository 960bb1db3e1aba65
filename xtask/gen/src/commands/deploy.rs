//! `gen-deploy`: writes what installs each linked operator, in one format.

use std::path::Path;

use crate::deploy::{Format, Output, Overrides, builds_on, checked_crds, operators};
use crate::error::{Error, Outcome};
use crate::io::linked::{self, CrdFlags, rollback_warnings};
use crate::io::output::{self, Batch, Destination, defaults_to};
use crate::io::report::report;
use crate::io::workspace;

/// The arguments of `gen-deploy`.
#[derive(Debug, clap::Args)]
#[command(mut_arg("out", defaults_to("config, dist or dist/chart, by format")))]
pub struct Args {
    /// What to write
    #[arg(long, default_value = "kustomize")]
    format: Format,
    #[command(flatten)]
    overrides: Overrides,
    /// Only this one, of several that are linked
    #[arg(long, value_name = "NAME")]
    operator: Option<String>,
    #[command(flatten)]
    to: Destination,
    #[command(flatten)]
    crds: CrdFlags,
}

pub(crate) fn run(args: &Args) -> Result<Outcome, Error> {
    let oldest = args.crds.oldest.get()?;
    let Some(crds) = checked_crds(args.crds.max_desc_len, oldest)? else {
        return Ok(Outcome::Findings);
    };
    let metadata = workspace::metadata()?;
    let chosen = args.operator.as_deref();
    let (operators, mut diagnostics) = operators(metadata, &crds, chosen, &args.overrides, oldest)?;
    let out = args.to.out.as_deref();
    let is_written_too = |_: &str| out.is_none() || chosen.is_none();
    let outputs = operators
        .iter()
        .map(|it| Output::new(it, args.format, out, is_written_too));
    let outputs = Vec::from_iter(outputs);

    let mut bases = Vec::from(linked::usual_batches(&crds));
    let is_kustomization = args.format == Format::Kustomize && !args.to.stdout;
    bases.retain(|base| is_kustomization && outputs.iter().any(|it| builds_on(&it.folder, base)));
    let mut batches = Vec::new();
    for output in &outputs {
        let batch = output.batch(&bases);
        diagnostics.extend(output.diagnose(&batch));
        batches.push(batch);
    }
    let replaced = Vec::from_iter(outputs.iter().map(Output::replaced_release));
    let installed = operators.iter().flat_map(|operator| operator.crds.clone());
    diagnostics.extend(rollback_warnings(installed, None, &replaced));
    if report(&diagnostics, args.crds.warnings()) == Outcome::Findings {
        return Ok(Outcome::Findings);
    }

    if args.to.stdout {
        let texts = batches.iter().map(|batch| as_text(batch, args.format));
        output::print(&texts.collect::<String>())?;
        return Ok(Outcome::Success);
    }
    bases.extend(batches);
    output::sync(&bases, args.to.check)
}

/// The one file's documents, or else each file under its path.
fn as_text(batch: &Batch, format: Format) -> String {
    let mut text = String::new();
    for file in &batch.files {
        if format != Format::Yaml {
            text += &heading(&file.path);
        }
        text += &file.text;
    }
    text
}

fn heading(path: &Path) -> String {
    format!("---\n# File: {}\n", path.display())
}
