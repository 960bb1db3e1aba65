//! The webhook's settings. The comment on each field is also its text in `--help`.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::path::PathBuf;
use std::time::Duration;

use crdsmith_schema::rbac::WEBHOOK_SECRET;

const ADDR: SocketAddr = SocketAddr::new(IpAddr::V4(Ipv4Addr::UNSPECIFIED), 9443);
const CERT_LIFETIME: Duration = Duration::from_hours(365 * 24);

/// How the webhook listens and where its certificates come from.
///
/// With the `controller` feature this is also a clap group, whose flags start with `--webhook-`.
///
/// ```
/// let mut options = crdsmith::webhook::Options::default();
/// assert_eq!(options.addr.port(), 9443);
///
/// // For an API server on the same machine.
/// options.addr.set_ip([127, 0, 0, 1].into());
/// options.url = Some(format!("https://{}", options.addr));
/// ```
#[derive(Clone, Debug)]
#[cfg_attr(
    feature = "clap",
    derive(clap::Args),
    group(id = "webhook"),
    command(about = None, long_about = None)
)]
#[non_exhaustive]
pub struct Options {
    /// The address that the webhook listens on.
    #[cfg_attr(
        feature = "clap",
        arg(id = "webhook-addr", long, value_name = "ADDR", default_value_t = ADDR)
    )]
    pub addr: SocketAddr,

    /// Points the CRDs at this https URL in place of their Service, and admission hooks at its host,
    /// for running outside a cluster.
    #[cfg_attr(feature = "clap", arg(id = "webhook-url", long, value_name = "URL"))]
    pub url: Option<String>,

    /// A folder with `tls.crt` and `tls.key`, reread when they change. Without it the webhook makes
    /// its own.
    #[cfg_attr(
        feature = "clap",
        arg(id = "webhook-cert-dir", long, value_name = "DIR")
    )]
    pub cert_dir: Option<PathBuf>,

    /// The Secret in which replicas share self-made certificates.
    #[cfg_attr(
        feature = "clap",
        arg(id = "webhook-secret", long, value_name = "NAME", default_value = WEBHOOK_SECRET)
    )]
    pub secret: String,

    /// Leaves alone each CRD that calls any other Service than this one, in the webhook's namespace.
    /// A manager sets it from `--conversion-service`.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub conversion_service: Option<String>,

    /// How long a self-made certificate is valid: a year by default. It is renewed after two thirds
    /// of that.
    #[cfg_attr(feature = "clap", arg(skip = CERT_LIFETIME))]
    pub cert_lifetime: Duration,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            addr: ADDR,
            url: None,
            cert_dir: None,
            secret: WEBHOOK_SECRET.to_owned(),
            conversion_service: None,
            cert_lifetime: CERT_LIFETIME,
        }
    }
}
