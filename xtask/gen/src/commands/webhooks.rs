//! `gen-webhooks`: checks the linked admission hooks, and writes each operator's configurations.

use crdsmith_schema::admission;

use crate::error::{Error, Outcome};
use crate::io::kubernetes::OldestServer;
use crate::io::linked::{HOOK_FOLDER, diagnose_hooks, hook_batch};
use crate::io::output::{self, Destination, defaults_to};
use crate::io::report::{Diagnostic, Warnings, report};

const NO_HOOKS: &str =
    "this program has no `#[crdsmith::validator]` or `#[crdsmith::defaulter]` linked in";
const WHERE_HOOKS_GO: &str =
    "put hooks in the operator's library, and `use my_operator as _;` in the xtask";

/// The arguments of `gen-webhooks`.
#[derive(Debug, clap::Args)]
#[command(mut_arg("out", defaults_to(HOOK_FOLDER)))]
pub struct Args {
    #[command(flatten)]
    to: Destination,
    /// Fail on a warning, and write nothing
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    oldest: OldestServer,
}

pub(crate) fn run(args: &Args) -> Result<Outcome, Error> {
    let hooks = Vec::from_iter(admission::hooks());
    let mut diagnostics = diagnose_hooks(&hooks, args.oldest.get()?);
    // Only a warning, since the file of the last hook must still be removed.
    if hooks.is_empty() {
        diagnostics.push(Diagnostic::warning(NO_HOOKS).help(WHERE_HOOKS_GO));
    }
    if report(&diagnostics, Warnings::denied_if(args.deny_warnings)) == Outcome::Findings {
        return Ok(Outcome::Findings);
    }

    let batch = hook_batch(args.to.out.as_deref());
    if args.to.stdout {
        let texts = batch.files.into_iter().map(|file| file.text);
        output::print(&texts.collect::<String>())?;
        return Ok(Outcome::Success);
    }
    output::sync(&[batch], args.to.check)
}
