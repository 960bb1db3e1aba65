//! The manager's flags.
//!
//! The comment on each field is its text in `--help`, and the defaults are stated once, to clap.

use std::net::SocketAddr;
use std::time::Duration;

use clap::{ArgAction, Args, FromArgMatches, ValueEnum};
use crdsmith_rules::names::is_dns_label;

use super::own_flags::OwnFlagsWin;
use crate::cache::WatchOptions;
use crate::error::{Error, Result};

/// A watch lasts for two thirds of the timeout, in whole seconds.
const SHORTEST_API_TIMEOUT: Duration = Duration::from_secs(3);

/// The manager's flags. An operator takes them into its own with `#[command(flatten)]`.
///
/// ```
/// use std::time::Duration;
///
/// use clap::Parser;
/// use crdsmith::controller::Options;
///
/// #[derive(Parser)]
/// struct Flags {
///     #[arg(long)]
///     dry_run: bool,
///     #[command(flatten)]
///     manager: Options,
/// }
///
/// let flags = Flags::parse_from(["my-operator", "--dry-run", "--leader-elect"]);
/// assert!(flags.dry_run);
/// assert!(flags.manager.leader_elect);
/// assert_eq!(flags.manager.leader_elect_lease_duration, Duration::from_secs(15));
/// ```
#[derive(Clone, Debug, Args)]
#[command(about = None, long_about = None)]
#[group(id = "crdsmith-manager")]
#[non_exhaustive]
pub struct Options {
    /// Serve /healthz, /readyz and /metrics here, as in 127.0.0.1:8080 or :8080
    #[arg(long, value_name = "ADDR", value_parser = address)]
    pub http_addr: Option<SocketAddr>,

    /// The namespace of the operator's Lease and Secret; by default its pod's, and outside a pod
    /// its name with "-system" appended
    #[arg(long, value_name = "NAMESPACE")]
    pub system_namespace: Option<String>,

    /// Reconcile only while holding the Lease, so that several replicas can run
    #[arg(long, value_name = "BOOL", action = ArgAction::Set)]
    #[arg(num_args = 0..=1, require_equals = true)]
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

    /// Watch only these namespaces; repeat it, or separate them with commas [default: all]
    #[arg(id = "crdsmith-watch-namespace", long = "watch-namespace")]
    #[arg(value_name = "NAMESPACE", value_delimiter = ',')]
    pub watch_namespaces: Vec<String>,

    /// How long the API server may be silent before a request or a watch is given up
    #[arg(id = "crdsmith-kube-api-timeout", long = "kube-api-timeout")]
    #[arg(value_name = "TIME", default_value = "45s", value_parser = duration)]
    pub kube_api_timeout: Duration,

    /// How to write the log
    #[arg(id = "crdsmith-log-encoding", long = "log-encoding")]
    #[arg(value_name = "ENCODING", default_value = "text")]
    pub log_encoding: LogEncoding,

    /// Don't serve conversions or admission hooks, as something else does
    #[cfg(feature = "webhook")]
    #[arg(long)]
    pub no_webhook: bool,

    /// The name of the webhook configurations, if it isn't the operator's
    #[cfg(feature = "webhook")]
    #[arg(id = "crdsmith-webhook-configuration", long = "webhook-configuration")]
    #[arg(value_name = "NAME")]
    pub webhook_configuration: Option<String>,

    /// Leave alone each CRD that calls another Service than this, as another install owns it
    #[cfg(feature = "webhook")]
    #[arg(id = "crdsmith-conversion-service", long = "conversion-service")]
    #[arg(value_name = "NAME")]
    pub conversion_service: Option<String>,

    /// How long the webhook serves on after shutdown begins, while its Service drops this pod
    #[cfg(feature = "webhook")]
    #[arg(
        id = "crdsmith-webhook-shutdown-delay",
        long = "webhook-shutdown-delay"
    )]
    #[arg(value_name = "TIME", default_value = "5s", value_parser = duration)]
    pub webhook_shutdown_delay: Duration,

    /// The webhook's flags. It is served when a linked kind has `convert` markers, or a hook has
    /// been added.
    #[cfg(feature = "webhook")]
    #[command(flatten)]
    pub webhook: crdsmith_webhook::Options,

    /// What informers watch by default. It has no flag.
    #[arg(skip)]
    pub watch: WatchOptions,

    #[command(flatten)]
    _own_flags_win: OwnFlagsWin,
}

/// How [`Manager::new`](crate::Manager::new) writes the log.
///
/// ```
/// use crdsmith::controller::{LogEncoding, Options};
///
/// let mut options = Options::default();
/// assert_eq!(options.log_encoding, LogEncoding::Text);
/// options.log_encoding = LogEncoding::Json;
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
#[non_exhaustive]
pub enum LogEncoding {
    /// A line of text for each event
    Text,
    /// A line of JSON for each event, with the fields of its pass under "span"
    Json,
}

/// What an empty command line gives.
impl Default for Options {
    fn default() -> Self {
        let command = Self::augment_args(clap::Command::new(""));
        let matches = command.get_matches_from([""]);
        Self::from_arg_matches(&matches).expect("every flag is optional")
    }
}

impl Options {
    /// Refuses values that parse, but can't work.
    pub(super) fn check(&self) -> Result<()> {
        if let Some(namespace) = &self.system_namespace
            && !is_dns_label(namespace)
        {
            return Err(Error::new(format!(
                "--system-namespace {namespace:?} is not a namespace's name"
            )));
        }
        // An empty one, as from a variable that a manifest leaves unset, means all.
        let mut watched = self.watch_namespaces.iter();
        if let Some(namespace) = watched.find(|name| !name.is_empty() && !is_dns_label(name)) {
            return Err(Error::new(format!(
                "--watch-namespace {namespace:?} is not a namespace's name"
            )));
        }
        if self.kube_api_timeout < SHORTEST_API_TIMEOUT {
            return Err(Error::new(format!(
                "--kube-api-timeout must be at least {SHORTEST_API_TIMEOUT:?}"
            )));
        }
        let lease = self.leader_elect_lease_duration;
        let renew = self.leader_elect_renew_deadline;
        let retry = self.leader_elect_retry_period;
        let are_in_order = lease > renew && renew > retry && !retry.is_zero();
        if self.leader_elect && !are_in_order {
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
    let implied_host = if text.starts_with(':') { "0.0.0.0" } else { "" };
    format!("{implied_host}{text}")
        .parse()
        .map_err(|_| "expected an IP address and a port, as in 127.0.0.1:8080".into())
}

/// Takes a time as Go writes it.
fn duration(text: &str) -> Result<Duration, String> {
    match text.parse::<kube::core::Duration>() {
        Ok(duration) if !duration.is_negative() => Ok(duration.into()),
        _ => Err("expected a time with its unit, as in 15s or 500ms".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_and_times_parse_as_in_go() {
        assert_eq!(address(":8080").unwrap().to_string(), "0.0.0.0:8080");
        assert_eq!(address("[::1]:80").unwrap().to_string(), "[::1]:80");
        assert!(address("8080").is_err());

        assert_eq!(duration("1m30s"), Ok(Duration::from_secs(90)));
        assert!(duration("15").is_err());
        assert!(duration("-1s").is_err());
    }
}
