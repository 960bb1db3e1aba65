//! The arguments of `run`, which `--help` shows with or without the feature.

use std::ffi::OsString;
use std::path::PathBuf;

use crate::io::kubernetes::OldestServer;

/// The arguments of `run`.
#[derive(Debug, clap::Args)]
pub struct RunArgs {
    /// Apply this file or folder once the operator is ready, as in config/samples
    #[arg(long, value_name = "PATH")]
    pub(super) apply: Vec<PathBuf>,
    /// The one to run, of several that are linked
    #[arg(long, value_name = "NAME")]
    pub(super) operator: Option<String>,
    /// Its binary [default: the one with its package's name]
    #[arg(long, value_name = "NAME")]
    pub(super) bin: Option<String>,
    #[command(flatten)]
    pub(super) oldest: OldestServer,
    /// More arguments for the operator
    #[arg(last = true, value_name = "ARG")]
    pub(super) arguments: Vec<OsString>,
}
