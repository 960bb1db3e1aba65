//! `gen-webhooks`: checks the linked admission hooks, and writes each operator's configurations.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use crdsmith_schema::{admission, operators};

use crate::error::{Error, Outcome};
use crate::io::folders::Folders;
use crate::io::linked::{HOOKS_FILE, HOOKS_FOLDER, diagnose_hooks, hook_documents};
use crate::io::output::{self, File};
use crate::io::report::{Diagnostic, Warnings, report};

const NO_HOOKS: &str =
    "this program has no `#[crdsmith::validator]` or `#[crdsmith::defaulter]` linked in";
const WHERE_HOOKS_GO: &str =
    "put hooks in the operator's library, and `use my_operator as _;` in the xtask";

/// The arguments of `gen-webhooks`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The folder to write manifests.yaml to [default: config/webhook]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the configurations, and write no file
    #[arg(long, conflicts_with_all = ["out", "check"])]
    stdout: bool,
    /// Write nothing, and fail with a diff if a file is stale, missing or left over
    #[arg(long)]
    check: bool,
    /// Fail on a warning, and write nothing
    #[arg(long)]
    deny_warnings: bool,
}

pub(crate) fn run(args: &Args) -> Result<Outcome, Error> {
    let hooks = Vec::from_iter(admission::hooks());
    // It goes on, since the file of the last hook must still be removed.
    if hooks.is_empty() {
        Diagnostic::warning(NO_HOOKS).help(WHERE_HOOKS_GO).print();
    }
    let warnings = Warnings::denied_if(args.deny_warnings);
    if report(&diagnose_hooks(&hooks), warnings) == Outcome::Findings {
        return Ok(Outcome::Findings);
    }

    let names = BTreeSet::from_iter(hooks.iter().map(|hook| operators::of(hook)));
    if args.stdout {
        let documents = names.iter().map(|name| hook_documents(name));
        output::print(&documents.collect::<String>())?;
        return Ok(Outcome::Success);
    }
    let folders = Folders::new(args.out.as_deref(), HOOKS_FOLDER);
    let mut texts = BTreeMap::<PathBuf, String>::new();
    for name in &names {
        let path = folders.of(operators::module(name)).join(HOOKS_FILE);
        *texts.entry(path).or_default() += &hook_documents(name);
    }
    let files = Vec::from_iter(texts.into_iter().map(|(path, text)| File { path, text }));
    output::sync("gen-webhooks", &folders.all(), &files, args.check)
}
