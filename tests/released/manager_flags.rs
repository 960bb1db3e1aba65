//! The flags of the manager and the webhook, and their defaults.

use std::time::Duration;

use clap::{CommandFactory, Parser};
use crdsmith::controller::Options;

/// Those that every operator has.
pub const MANAGER: &str = "--http-addr :8080 --system-namespace ops --leader-elect \
    --leader-elect-lease-duration 1m --leader-elect-renew-deadline 40s --leader-elect-retry-period 500ms \
    --graceful-shutdown-timeout 5s";
/// Those that come with the feature `webhook`.
pub const WEBHOOK: &str = "--no-webhook --webhook-addr 127.0.0.1:1 --webhook-url https://127.0.0.1:1/ \
    --webhook-cert-dir certs --webhook-secret own";

#[derive(Parser)]
struct Flags {
    #[command(flatten)]
    options: Options,
}

fn parse(line: &str) -> Options {
    let args = ["operator"].into_iter().chain(line.split_whitespace());
    Flags::try_parse_from(args).unwrap().options
}

#[test]
fn each_flag_sets_its_field() {
    let options = parse(&format!("{MANAGER} {WEBHOOK}"));
    assert_eq!(options.http_addr.unwrap().to_string(), "0.0.0.0:8080");
    assert_eq!(options.system_namespace.unwrap(), "ops");
    assert!(options.leader_elect);
    assert_eq!(options.leader_elect_lease_duration, Duration::from_mins(1));
    assert_eq!(options.leader_elect_renew_deadline, Duration::from_secs(40));
    assert_eq!(
        options.leader_elect_retry_period,
        Duration::from_millis(500)
    );
    assert_eq!(options.graceful_shutdown_timeout, Duration::from_secs(5));
    assert!(options.no_webhook);
    assert_eq!(options.webhook.addr.to_string(), "127.0.0.1:1");
    assert_eq!(options.webhook.url.unwrap(), "https://127.0.0.1:1/");
    assert_eq!(options.webhook.cert_dir.unwrap().to_str(), Some("certs"));
    assert_eq!(options.webhook.secret, "own");
    assert!(parse("--leader-elect=true").leader_elect);
    assert!(!parse("--leader-elect=false").leader_elect);
}

#[test]
fn the_managers_defaults_are_the_same() {
    for options in [parse(""), Options::default()] {
        assert_eq!(options.http_addr, None);
        assert_eq!(options.system_namespace, None);
        assert!(!options.leader_elect);
        assert_eq!(options.leader_elect_lease_duration, Duration::from_secs(15));
        assert_eq!(options.leader_elect_renew_deadline, Duration::from_secs(10));
        assert_eq!(options.leader_elect_retry_period, Duration::from_secs(2));
        assert_eq!(options.graceful_shutdown_timeout, Duration::from_secs(30));
        assert!(!options.no_webhook);
    }
}

#[test]
fn the_webhooks_defaults_are_the_same() {
    for options in [parse("").webhook, crdsmith::webhook::Options::default()] {
        assert_eq!(options.addr.to_string(), "0.0.0.0:9443");
        assert_eq!(options.url, None);
        assert_eq!(options.cert_dir, None);
        assert_eq!(options.secret, "conversion-webhook-cert");
        assert_eq!(options.cert_lifetime, Duration::from_hours(365 * 24));
    }
}

/// An operator's own flags name these in `requires` and `conflicts_with`, and must not clash with
/// them.
#[test]
fn flags_and_groups_keep_their_ids() {
    let command = Flags::command();
    for id in [
        "http_addr",
        "system_namespace",
        "leader_elect",
        "leader_elect_lease_duration",
        "leader_elect_renew_deadline",
        "leader_elect_retry_period",
        "graceful_shutdown_timeout",
        "no_webhook",
        "webhook-addr",
        "webhook-url",
        "webhook-cert-dir",
        "webhook-secret",
    ] {
        let found = command.get_arguments().any(|flag| flag.get_id() == id);
        assert!(found, "{id}");
    }
    for id in ["crdsmith-manager", "webhook"] {
        let found = command.get_groups().any(|group| group.get_id() == id);
        assert!(found, "{id}");
    }
}
