//! Has cargo build this xtask again with the feature `envtest`, and run it with the same arguments.

use super::args::RunArgs;
use crate::error::{Error, Outcome};
use crate::io::kubernetes::OldestServer;

const NEEDS_AN_XTASK: &str = "this command needs your types and a control plane\n\
    help: run it as `cargo xtask ..`, on Unix";

pub(crate) fn run(_: &RunArgs) -> Result<Outcome, Error> {
    rebuild()
}

pub(crate) fn cluster(_: &OldestServer) -> Result<Outcome, Error> {
    rebuild()
}

/// It returns only if it fails.
#[cfg(unix)]
fn rebuild() -> Result<Outcome, Error> {
    use std::env;
    use std::os::unix::process::CommandExt;

    use crate::io::cargo::{cannot_run, cargo};

    let is_xtask = !crdsmith_schema::registry::entries().is_empty();
    let Some(package) = env::var_os("CARGO_MANIFEST_PATH").filter(|_| is_xtask) else {
        return Err(Error(NEEDS_AN_XTASK.to_owned()));
    };
    let program = env::current_exe().map_err(cannot_run)?;
    let mut command = cargo();
    command.args(["run", "--features=crdsmith-gen/envtest"]);
    command.arg("--manifest-path").arg(package);
    command.arg("--bin").args(program.file_name());
    command.arg("--").args(env::args_os().skip(1));
    // In this process's place, so that a signal to it reaches the control plane's owner.
    Err(cannot_run(command.exec()))
}

#[cfg(not(unix))]
fn rebuild() -> Result<Outcome, Error> {
    Err(Error(NEEDS_AN_XTASK.to_owned()))
}
