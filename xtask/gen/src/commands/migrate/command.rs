//! The steps of a run, and what it says of each.

use std::io::Write;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;

use super::args::Args;
use super::client::connect;
use super::crd::get_crd;
use super::objects::{Tally, rewrite_all};
use super::stored_versions::{Trim, trim};
use super::target::Target;
use crate::error::{Error, Outcome};
use crate::io::report::Diagnostic;

/// Runs `migrate-storage`.
pub fn run(args: &Args) -> Result<Outcome, Error> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .map_err(|error| Error(format!("can't start: {error}")))?;
    runtime.block_on(migrate(args))
}

async fn migrate(args: &Args) -> Result<Outcome, Error> {
    let connection = connect(args)
        .await
        .map_err(|error| Error(format!("can't use the kubeconfig: {error}")))?;
    let crd = get_crd(&connection, &args.crd).await?;
    let target = Target::of(&crd)?;
    let storage = &target.resource.version;
    target.wait_until_stored(connection.client()).await?;

    let tally = rewrite_all(&connection, &target, args).await?;
    say_rewritten(&tally, storage, args);
    if tally.failed > 0 {
        let cause = format!("{} objects could not be rewritten", tally.failed);
        return Ok(not_trimmed(
            &cause,
            "mend or delete them, and run this again",
        ));
    }

    if trim(&connection, &crd, storage, args).await? == Trim::CrdChanged {
        let cause = format!("the CRD {} changed during the run", args.crd);
        return Ok(not_trimmed(&cause, "run this again"));
    }
    say_trimmed(&crd, storage, args);
    warn_of_served_versions(&crd);
    Ok(Outcome::Success)
}

fn say_rewritten(tally: &Tally, storage: &str, args: &Args) {
    let verb = if args.dry_run {
        "would rewrite"
    } else {
        "rewrote"
    };
    say(&format!(
        "{verb} {} objects as {storage}, {} of them with managedFields of another version",
        tally.rewritten, tally.with_moved_owners
    ));
}

fn not_trimmed(cause: &str, help: &'static str) -> Outcome {
    let message = format!("{cause}, so storedVersions is as it was");
    Diagnostic::error(message).help(help).print();
    Outcome::Findings
}

/// `crd` is as the run found it.
fn say_trimmed(crd: &CustomResourceDefinition, storage: &str, args: &Args) {
    let status = crd.status.as_ref();
    let stored = status.and_then(|status| status.stored_versions.as_deref());
    let before = stored.unwrap_or_default().join(", ");
    let verb = if args.dry_run { "would be" } else { "is now" };
    say(&format!(
        "storedVersions was [{before}] and {verb} [{storage}]"
    ));
}

fn warn_of_served_versions(crd: &CustomResourceDefinition) {
    let help = "before removing it, mark it `unserved_version`, apply the CRD and run this again";
    for version in &crd.spec.versions {
        if version.served && !version.storage {
            let message = format!(
                "{} is still served, and a write to it makes objects depend on it again",
                version.name
            );
            Diagnostic::warning(message).help(help).print();
        }
    }
}

/// A closed output is no reason to stop half way.
fn say(line: &str) {
    let _ = writeln!(std::io::stdout(), "{line}");
}
