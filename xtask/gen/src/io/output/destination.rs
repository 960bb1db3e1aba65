//! The flags that say what to do with generated files.

use std::path::PathBuf;

/// A command gives `--out` its own help, which names the default.
#[derive(Debug, clap::Args)]
pub struct Destination {
    /// The folder to write to
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Print, and write no file
    #[arg(long, conflicts_with_all = ["out", "check"])]
    pub stdout: bool,
    /// Write nothing, and fail with a diff if a file is stale, missing or left over
    #[arg(long)]
    pub check: bool,
}

/// For `mut_arg("out", ..)`.
pub fn defaults_to(folder: &str) -> impl FnOnce(clap::Arg) -> clap::Arg {
    move |out| out.help(format!("The folder to write to [default: {folder}]"))
}
