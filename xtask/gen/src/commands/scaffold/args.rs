//! The arguments of `new` and `add`.

use std::path::PathBuf;

use crate::io::dependency::Origin;

/// The arguments of `new`.
#[derive(Debug, clap::Args)]
#[command(group(clap::ArgGroup::new("source").required(true)))]
pub struct NewArgs {
    /// The folder to make. The operator and its crates are named after it
    #[arg(value_name = "NAME")]
    pub(super) folder: PathBuf,
    /// The first kind's API group, as in shop.example.com
    #[arg(long)]
    pub(super) group: String,
    /// That kind, as in Order
    #[arg(long)]
    pub(super) kind: String,
    /// Its version
    #[arg(long, default_value = "v1")]
    pub(super) version: String,
    #[command(flatten)]
    pub(super) origin: Origin,
    #[command(flatten)]
    pub(super) generation: Generation,
}

/// What `add` adds.
#[derive(Debug, clap::Subcommand)]
pub enum Addition {
    /// A kind, with a reconciler, a sample and a test
    Kind(KindArgs),
    /// A version of a kind: a copy of its types, with the markers that convert it
    Version(VersionArgs),
    /// A validator and a defaulter for a kind
    Webhook(WebhookArgs),
}

/// The arguments of `add kind`.
#[derive(Debug, clap::Args)]
pub struct KindArgs {
    /// Its API group [default: that of the other kinds]
    #[arg(long)]
    pub(super) group: Option<String>,
    /// The kind, as in Invoice
    #[arg(long)]
    pub(super) kind: String,
    /// Its version
    #[arg(long, default_value = "v1")]
    pub(super) version: String,
    #[command(flatten)]
    pub(super) generation: Generation,
}

/// The arguments of `add version`.
#[derive(Debug, clap::Args)]
pub struct VersionArgs {
    #[command(flatten)]
    pub(super) of: Choice,
    /// The new version, as in v2
    #[arg(long)]
    pub(super) version: String,
    #[command(flatten)]
    pub(super) generation: Generation,
}

/// The arguments of `add webhook`.
#[derive(Debug, clap::Args)]
pub struct WebhookArgs {
    #[command(flatten)]
    pub(super) of: Choice,
    /// The version that the hooks see every request in [default: the storage version]
    #[arg(long)]
    pub(super) version: Option<String>,
    /// Only the validator
    #[arg(long)]
    pub(super) validator: bool,
    /// Only the defaulter
    #[arg(long)]
    pub(super) defaulter: bool,
    #[command(flatten)]
    pub(super) generation: Generation,
}

/// One of the project's kinds.
#[derive(Debug, clap::Args)]
pub(super) struct Choice {
    /// The kind [default: the only one]
    #[arg(long)]
    pub kind: Option<String>,
    /// Its group, if two have a kind of that name
    #[arg(long)]
    pub group: Option<String>,
}

#[derive(Debug, clap::Args)]
pub(super) struct Generation {
    /// Build nothing, and leave `cargo xtask gen` for later
    #[arg(long)]
    pub no_generate: bool,
}
