//! The manager's flags.

use std::net::SocketAddr;
use std::time::Duration;

use clap::{ArgAction, Args, FromArgMatches};
use crdsmith_rules::names::is_dns_label;

use crate::cache::WatchOptions;
use crate::error::{Error, Result};

/// The manager's flags. An operator takes them into its own with `#[command(flatten)]`.
#[derive(Clone, Debug, Args)]
#[command(about = None, long_about = None)]
#[group(id = "crdsmith-manager")]
#[non_exhaustive]
pub struct Options {
    /// Serve /healthz, /readyz and /metrics here, as in 127.0.0.1:8080 or :8080
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub http_addr: Option<SocketAddr>,

    /// The namespace of the operator's Lease and Secret; by default its name with "-system" appended
    #[arg(long, value_name = "NAMESPACE")]
    pub system_namespace: Option<String>,

    /// Reconcile only while holding the Lease, so that several replicas can run
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, num_args = 0..=1, require_equals = true)]
    #[arg(default_value_t = false, default_missing_value = "true")]
    pub leader_elect: bool,

    /// How long a standby waits after the Lease last changed before it takes over
    #[arg(long, value_name = "TIME", default_value = "15s", value_parser = duration)]
    pub leader_elect_lease_duration: Duration,

    /// How long the leader tries to renew the Lease before it stops
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = duration)]
    pub leader_elect_renew_deadline: Duration,

    /// The time between tries to take or renew the Lease
    #[arg(long, value_name = "TIME", default_value = "2s", value_parser = duration)]
    pub leader_elect_retry_period: Duration,

    /// How long running reconciles get to finish at shutdown
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = duration)]
    pub graceful_shutdown_timeout: Duration,

    /// Don't serve the conversion webhook, as something else does
    #[cfg(feature = "webhook")]
    #[arg(long)]
    pub no_webhook: bool,

    /// The conversion webhook's flags. It is served when a linked kind has `convert` markers.
    #[cfg(feature = "webhook")]
    #[command(flatten)]
    pub webhook: crdsmith_webhook::Options,

    /// What informers watch by default. It has no flag.
    #[arg(skip)]
    pub watch: WatchOptions,
}

/// What an empty command line gives.
impl Default for Options {
    fn default() -> Self {
        let matches = Self::augment_args(clap::Command::new("")).get_matches_from([""]);
        Self::from_arg_matches(&matches).expect("every flag is optional")
    }
}

impl Options {
    pub(super) fn check(&self) -> Result<()> {
        if let Some(namespace) = self
            .system_namespace
            .as_ref()
            .filter(|namespace| !is_dns_label(namespace))
        {
            return Err(Error::new(format!(
                "--system-namespace {namespace:?} is not a namespace's name"
            )));
        }
        let (lease, renew, retry) = (
            self.leader_elect_lease_duration,
            self.leader_elect_renew_deadline,
            self.leader_elect_retry_period,
        );
        if self.leader_elect && !(lease > renew && renew > retry && !retry.is_zero()) {
            return Err(Error::new(format!(
                "leader election needs lease duration > renew deadline > retry period > 0, \
                 but they are {lease:?}, {renew:?} and {retry:?}"
            )));
        }
        Ok(())
    }
}

/// Takes Go's `:8080` too, which manifests are full of.
fn address(text: &str) -> Result<SocketAddr, String> {
    let host = if text.starts_with(':') { "0.0.0.0" } else { "" };
    format!("{host}{text}")
        .parse()
        .map_err(|_| "expected an IP address and a port, as in 127.0.0.1:8080".into())
}

fn duration(text: &str) -> Result<Duration, String> {
    let parsed = text
        .parse::<kube::core::Duration>()
        .ok()
        .filter(|duration| !duration.is_negative());
    parsed
        .map(Into::into)
        .ok_or_else(|| "expected a time with its unit, as in 15s or 500ms".into())
}
