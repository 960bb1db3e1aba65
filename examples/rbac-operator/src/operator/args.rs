//! The flags.

use crdsmith::controller::Options;

use crate::name::OPERATOR_NAME;

/// The operator's command line.
#[derive(Debug, clap::Parser)]
#[command(name = OPERATOR_NAME, version, about, long_about = None)]
pub struct Args {
    /// Grant even while the admission policy is missing. Whoever can write a template can then
    /// become cluster-admin
    #[arg(long)]
    pub(super) allow_unguarded: bool,
    #[command(flatten)]
    pub(super) manager: Options,
}
