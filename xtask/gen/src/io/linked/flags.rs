//! The flags of each command that writes the linked CRDs.

use crate::io::kubernetes::OldestServer;
use crate::io::report::Warnings;

#[derive(Debug, clap::Args)]
pub struct CrdFlags {
    /// Fail on a warning, and write nothing
    #[arg(long)]
    deny_warnings: bool,
    /// Cut each description to this many bytes, at the end of a sentence; 0 drops them all
    #[arg(long, value_name = "N")]
    pub max_desc_len: Option<usize>,
    #[command(flatten)]
    pub oldest: OldestServer,
}

impl CrdFlags {
    pub fn warnings(&self) -> Warnings {
        Warnings::denied_if(self.deny_warnings)
    }
}
