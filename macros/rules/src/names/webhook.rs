//! The parts of `conversion_webhook`: where the server finds it, and what they speak.

use super::dns::{is_dns_label, is_dns_subdomain, is_identifier};
use crate::message::Arg::{DnsName, Int, Text, Words};
use crate::message::{Verdict, fail};
use crate::problem::Problem;
use crate::text::{cut, is_one_of, starts_with};
use crate::{ensure, url};

/// The `service` of `conversion_webhook`.
pub const fn webhook_service(name: &str) -> Verdict<'_> {
    webhook_part("service", name)
}

/// The `namespace` of `conversion_webhook`.
pub const fn webhook_namespace(name: &str) -> Verdict<'_> {
    webhook_part("namespace", name)
}

const fn webhook_part<'a>(marker: &'static str, name: &'a str) -> Verdict<'a> {
    if is_dns_label(name) {
        return Ok(());
    }
    if !name.is_empty() {
        let args = [Words(marker), Text(name), DnsName(cut(name, b'.').0)];
        return fail(
            Problem::UnreachableWebhook,
            "no {0} can be named `{1}`",
            "write `{0} = \"{2}\"`",
            &args,
        );
    }
    let help = "name the Service in front of the webhook: `service = \"..\", namespace = \"..\"`";
    fail(
        Problem::InvalidWebhook,
        "the webhook's `{0}` is empty",
        help,
        &[Words(marker)],
    )
}

/// The `path` of `conversion_webhook`.
pub const fn webhook_path(path: &str) -> Verdict<'_> {
    if !path.is_empty() && !starts_with(path, "/") {
        let message = "the webhook's path does not start with `/`";
        return fail(
            Problem::InvalidWebhook,
            message,
            "write `path = \"/{0}\"`",
            &[Text(path)],
        );
    }
    let mut unread = cut(path, b'/').1;
    while !unread.is_empty() {
        let (segment, after) = cut(unread, b'/');
        if !is_dns_subdomain(segment) {
            return fail(
                Problem::InvalidWebhook,
                "the webhook's path has the invalid segment `{0}`",
                "between slashes, use lower-case letters, digits, `-` and `.`, as in `path = \"/convert\"`",
                &[Text(segment)],
            );
        }
        unread = after;
    }
    Ok(())
}

/// The `port` of `conversion_webhook`.
pub const fn webhook_port(port: i64) -> Verdict<'static> {
    if matches!(port, 1..=65535) {
        return Ok(());
    }
    fail(
        Problem::InvalidWebhook,
        "{0} is not a port",
        "use 1 to 65535; the default is 443",
        &[Int(port)],
    )
}

/// The `url` of `conversion_webhook`.
pub const fn webhook_url(text: &str) -> Verdict<'_> {
    let (address, fragment) = cut(text, b'#');
    let fault = match url::parse(address) {
        None => "is malformed",
        Some(url) if !url.scheme.eq_ignore_ascii_case("https") => "does not use https",
        Some(url) if url.host.is_empty() => "has no host",
        Some(url) if url.has_user => "has a user name",
        Some(url) if !url.query.is_empty() => "has a query",
        Some(_) if !fragment.is_empty() => "has a fragment",
        Some(_) => return Ok(()),
    };
    fail(
        Problem::InvalidWebhook,
        "the webhook's URL {0}",
        "write it as `https://host:port/path`",
        &[Words(fault)],
    )
}

/// The `review_versions` of `conversion_webhook`.
pub const fn review_versions<'a>(versions: &[&'a str]) -> Verdict<'a> {
    const HELP: &str = "write `review_versions = [\"v1\"]`";
    let mut i = 0;
    while i < versions.len() {
        ensure!(review_version(versions[i], versions.split_at(i).0));
        i += 1;
    }
    if is_one_of("v1", versions) || is_one_of("v1beta1", versions) {
        return Ok(());
    }
    let message =
        "these are versions of `ConversionReview`, and the server knows only `v1` and `v1beta1`";
    fail(Problem::InvalidWebhook, message, HELP, &[])
}

const fn review_version<'a>(version: &'a str, earlier: &[&str]) -> Verdict<'a> {
    if is_one_of(version, earlier) {
        fail(
            Problem::InvalidWebhook,
            "the review version `{0}` is listed twice",
            "remove one",
            &[Text(version)],
        )
    } else if !is_identifier(version, false) {
        fail(
            Problem::InvalidWebhook,
            "`{0}` is not a valid review version",
            "write \"v1\"",
            &[Text(version)],
        )
    } else {
        Ok(())
    }
}
