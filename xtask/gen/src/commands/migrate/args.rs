//! The command line of `migrate-storage`, which `--help` shows with or without the feature `cluster`.

use std::num::NonZeroU32;
use std::path::PathBuf;

/// The arguments of `migrate-storage`.
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The CRD's name, such as `backups.example.com`.
    #[arg(value_name = "CRD-NAME")]
    pub(super) crd: String,
    /// Has the server check every write, and stores none.
    #[arg(long)]
    pub(super) dry_run: bool,
    /// How many objects to list at a time.
    #[arg(long, value_name = "N", default_value = "500")]
    pub(super) page_size: NonZeroU32,
    /// The kubeconfig file, in place of `KUBECONFIG` or `~/.kube/config`.
    #[arg(long, value_name = "FILE")]
    pub(super) kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context, in place of its current one.
    #[arg(long, value_name = "NAME")]
    pub(super) context: Option<String>,
}
