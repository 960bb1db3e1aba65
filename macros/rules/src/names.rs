//! Rules for the names and the other text in a CRD, outside its schemas.

use crate::message::Arg::{Char, DnsName, Int, Text, Words};
use crate::message::{Verdict, fail, is_printable};
use crate::problem::Problem;
use crate::text::{
    self, contains, cut, ends_with, eq, is_one_of, rsplit_once, split_once, starts_with,
};
use crate::{ensure, url};

/// The annotation that a CRD in a protected group needs.
pub const APPROVAL_ANNOTATION: &str = "api-approved.kubernetes.io";

/// The most bytes that an object's annotations may hold, keys included.
pub const MAX_ANNOTATION_BYTES: usize = 256 * 1024;

/// The longest DNS label.
const LABEL: usize = 63;
/// The longest DNS subdomain.
const SUBDOMAIN: usize = 253;

/// Whether `text` starts and ends with a letter or a digit, and has only those and `inner` between.
const fn is_word(text: &str, upper_case: bool, inner: &str) -> bool {
    let bytes = text.as_bytes();
    let mut i = 0;
    while i < bytes.len() {
        match bytes[i] {
            b'a'..=b'z' | b'0'..=b'9' => {}
            b'A'..=b'Z' if upper_case => {}
            byte if i > 0 && i + 1 < bytes.len() && byte.is_ascii() && contains(inner, byte) => {}
            _ => return false,
        }
        i += 1;
    }
    !bytes.is_empty()
}

/// Whether `text` is an RFC 1123 label, as a namespace's name is.
pub const fn is_dns_label(text: &str) -> bool {
    text.len() <= LABEL && is_word(text, false, "-")
}

/// Whether `text` is an RFC 1123 subdomain, as an object's name is.
pub const fn is_dns_subdomain(text: &str) -> bool {
    is_subdomain(text, false)
}

const fn is_subdomain(text: &str, upper_case: bool) -> bool {
    if text.len() > SUBDOMAIN {
        return false;
    }
    let mut rest = text;
    while let Some((label, after)) = split_once(rest, b'.') {
        if !is_word(label, upper_case, "-") {
            return false;
        }
        rest = after;
    }
    is_word(rest, upper_case, "-")
}

/// Whether `text` is an RFC 1035 label: one that starts with a letter.
const fn is_identifier(text: &str, upper_case: bool) -> bool {
    text.len() <= LABEL
        && is_word(text, upper_case, "-")
        && text.as_bytes()[0].is_ascii_alphabetic()
}

/// The `group` marker.
pub const fn group(group: &str) -> Verdict<'_> {
    let (message, help) = if contains(group, b'/') {
        (
            "the group `{0}` has a `/` in it",
            "the version has a marker of its own: write `group = \"{1}\"`",
        )
    } else if group.is_empty() {
        (
            "the group is empty",
            "use a domain that you own, such as `group = \"apps.example.com\"`",
        )
    } else if !is_dns_subdomain(group) {
        (
            "the group `{0}` is not a domain name",
            "use up to 253 lower-case letters, digits, `-` and `.`",
        )
    } else if !contains(group, b'.') {
        (
            "the group `{0}` has no dot",
            "use a domain that you own, such as `group = \"{0}.example.com\"`",
        )
    } else {
        return Ok(());
    };
    fail(
        Problem::InvalidGroup,
        message,
        help,
        &[Text(group), Text(cut(group, b'/').0)],
    )
}

/// Whether a group belongs to the Kubernetes project.
pub const fn is_protected(group: &str) -> bool {
    is_one_of(group, &["k8s.io", "kubernetes.io"])
        || ends_with(group, ".k8s.io")
        || ends_with(group, ".kubernetes.io")
}

/// A group, with the value of its [`APPROVAL_ANNOTATION`].
pub const fn approval<'a>(group: &'a str, annotation: Option<&'a str>) -> Verdict<'a> {
    if !is_protected(group) {
        return Ok(());
    }
    match annotation {
        None => fail(
            Problem::UnapprovedGroup,
            "the group `{0}` is reserved for APIs that the Kubernetes project has approved",
            "use a domain that you own, or add `annotation(\"{1}\" = \"unapproved, experimental\")`",
            &[Text(group), Words(APPROVAL_ANNOTATION)],
        ),
        Some(value) if starts_with(value, "unapproved") => Ok(()),
        Some(value) if matches!(url::parse(value), Some(url) if !url.host.is_empty()) => Ok(()),
        Some(value) => fail(
            Problem::UnapprovedGroup,
            "the approval `{0}` is not a URL, and does not start with `unapproved`",
            "give the URL of the pull request that approved the API, or write \"unapproved, experimental\"",
            &[Text(value)],
        ),
    }
}

/// The `version` marker.
pub const fn version(version: &str) -> Verdict<'_> {
    match rsplit_once(version, b'/') {
        Some((_, bare)) => fail(
            Problem::InvalidVersion,
            "the version `{0}` is a whole `apiVersion`",
            "leave out the group: \"{1}\"",
            &[Text(version), Text(bare)],
        ),
        None if is_identifier(version, false) => Ok(()),
        None => fail(
            Problem::InvalidVersion,
            "`{0}` is not a valid version",
            "use lower-case letters, digits and `-`, starting with a letter, as in \"v1\" or \"v2beta1\"",
            &[Text(version)],
        ),
    }
}

/// The `kind` marker, or the name of a root that has none.
pub const fn kind(kind: &str) -> Verdict<'_> {
    if is_identifier(kind, true) {
        return Ok(());
    }
    fail(
        Problem::InvalidKind,
        "`{0}` is not a valid kind",
        "use up to 63 ASCII letters and digits, starting with a letter, as in `kind = \"BackupPlan\"`",
        &[Text(kind)],
    )
}

/// The `list_kind` marker of a valid kind. Without one, the list kind is the kind and `List`.
pub const fn list_kind<'a>(of: &'a str, list_kind: Option<&'a str>) -> Verdict<'a> {
    let (message, help) = match list_kind {
        Some(list_kind) if !eq(list_kind, of) => return kind(list_kind),
        Some(_) => (
            "the list kind is the same as the kind",
            "write `list_kind = \"{0}List\"`",
        ),
        None if of.len() + "List".len() <= LABEL => return Ok(()),
        None => (
            "the list kind `{0}List` is longer than 63 characters",
            "shorten the kind, or set `list_kind`",
        ),
    };
    fail(Problem::InvalidKind, message, help, &[Text(of)])
}

const fn resource_name<'a>(marker: &'static str, name: &'a str, repeatable: bool) -> Verdict<'a> {
    if is_identifier(name, false) {
        return Ok(());
    }
    let (first, rest) = cut(name, if contains(name, b';') { b';' } else { b',' });
    if repeatable && !rest.is_empty() {
        return fail(
            Problem::InvalidName,
            "this is several names in one string",
            "repeat the marker: `{0} = \"{1}\", {0} = \"{2}\"`",
            &[
                Words(marker),
                DnsName(first),
                DnsName(cut(cut(rest, b';').0, b',').0),
            ],
        );
    }
    fail(
        Problem::InvalidName,
        "`{1}` is not a valid `{0}`: it takes up to 63 lower-case letters, digits and `-`, and starts with a letter",
        "write `{0} = \"{2}\"`",
        &[Words(marker), Text(name), DnsName(name)],
    )
}

/// The `plural` marker.
pub const fn plural(name: &str) -> Verdict<'_> {
    resource_name("plural", name, false)
}

/// The `singular` marker.
pub const fn singular(name: &str) -> Verdict<'_> {
    resource_name("singular", name, false)
}

/// The `short_name` marker.
pub const fn short_name(name: &str) -> Verdict<'_> {
    resource_name("short_name", name, true)
}

/// The `category` marker.
pub const fn category(name: &str) -> Verdict<'_> {
    resource_name("category", name, true)
}

/// The CRD's own name, `plural.group`, when both are valid.
pub const fn crd_name<'a>(plural: &'a str, group: &'a str) -> Verdict<'a> {
    if plural.len() + 1 + group.len() <= SUBDOMAIN {
        return Ok(());
    }
    fail(
        Problem::InvalidName,
        "the CRD's name, `{0}.{1}`, is longer than 253 characters",
        "shorten the group or the plural",
        &[Text(plural), Text(group)],
    )
}

/// The `scope` marker.
pub const fn scope(scope: &str) -> Verdict<'_> {
    crate::verdict::choice(
        Problem::InvalidScope,
        "scope",
        scope,
        &["Namespaced", "Cluster"],
    )
}

/// The plural of a kind that states none. These rules never change, since a plural is a part of every URL.
///
/// The kind is put in lower case. After `s`, `x`, `z`, `ch` or `sh` it takes `es`; a `y` after a consonant becomes
/// `ies`; anything else takes `s`.
pub fn default_plural(kind: &str) -> String {
    let name = kind.to_ascii_lowercase();
    match name.as_bytes() {
        [.., b's' | b'x' | b'z'] | [.., b'c' | b's', b'h'] => name + "es",
        [.., before, b'y'] if !b"aeiou".contains(before) => {
            format!("{}ies", &name[..name.len() - 1])
        }
        _ => name + "s",
    }
}

const fn is_label_word(text: &str) -> bool {
    text.len() <= LABEL && is_word(text, true, "-_.")
}

const fn qualified_name<'a>(
    what: &'static str,
    key: &'a str,
    upper_case_prefix: bool,
) -> Verdict<'a> {
    let help = match split_once(key, b'/') {
        Some((prefix, _)) if !is_subdomain(prefix, upper_case_prefix) => {
            "before the `/` goes a lower-case domain name, as in `example.com/tier`"
        }
        Some((_, name)) if is_label_word(name) => return Ok(()),
        None if is_label_word(key) => return Ok(()),
        _ => {
            "after an optional `domain/`, use up to 63 letters, digits, `-`, `_` and `.`, \
             with a letter or a digit at each end"
        }
    };
    fail(
        Problem::InvalidMetadata,
        "`{1}` is not a valid {0}",
        help,
        &[Words(what), Text(key)],
    )
}

/// A key in the `label` marker.
pub const fn label_key(key: &str) -> Verdict<'_> {
    qualified_name("label key", key, false)
}

/// A key in the `annotation` marker. Any value is valid, up to [`annotations_size`].
pub const fn annotation_key(key: &str) -> Verdict<'_> {
    qualified_name("annotation key", key, true)
}

/// A finalizer's name.
pub const fn finalizer(name: &str) -> Verdict<'_> {
    qualified_name("finalizer", name, false)
}

/// A value in the `label` marker.
pub const fn label_value(value: &str) -> Verdict<'_> {
    if value.is_empty() || is_label_word(value) {
        return Ok(());
    }
    fail(
        Problem::InvalidMetadata,
        "`{0}` is not a valid label value",
        "use up to 63 letters, digits, `-`, `_` and `.`, with a letter or a digit at each end; \
         an `annotation` takes any text",
        &[Text(value)],
    )
}

/// The total length of an object's annotation keys and values.
pub const fn annotations_size(bytes: usize) -> Verdict<'static> {
    if bytes <= MAX_ANNOTATION_BYTES {
        return Ok(());
    }
    let args = [Int(bytes as i64), Int(MAX_ANNOTATION_BYTES as i64)];
    fail(
        Problem::InvalidMetadata,
        "the annotations hold {0} bytes, and the limit is {1}",
        "shorten them",
        &args,
    )
}

/// The `warning` of `deprecated_version`.
pub const fn deprecation_warning(warning: &str) -> Verdict<'_> {
    const PROBLEM: Problem = Problem::InvalidDeprecationWarning;
    if warning.is_empty() {
        return fail(
            PROBLEM,
            "the warning is empty",
            "leave it out to get the server's own warning",
            &[],
        );
    }
    if warning.len() > 256 {
        let args = [Int(warning.len() as i64)];
        return fail(
            PROBLEM,
            "the warning is {0} bytes long, and the limit is 256",
            "shorten it",
            &args,
        );
    }
    let mut rest = warning;
    while let Some((c, after)) = text::first_char(rest) {
        if !is_printable(c) {
            let help = "it is sent in an HTTP header: keep it to one line, with plain spaces";
            return fail(
                PROBLEM,
                "the warning holds `{0}`, which is not printable",
                help,
                &[Char(c)],
            );
        }
        rest = after;
    }
    Ok(())
}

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
    let mut rest = cut(path, b'/').1;
    while !rest.is_empty() {
        let (segment, after) = cut(rest, b'/');
        if !is_dns_subdomain(segment) {
            return fail(
                Problem::InvalidWebhook,
                "the webhook's path has the invalid segment `{0}`",
                "between slashes, use lower-case letters, digits, `-` and `.`, as in `path = \"/convert\"`",
                &[Text(segment)],
            );
        }
        rest = after;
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

#[cfg(test)]
mod tests {
    use super::*;

    fn sorts(rule: fn(&str) -> Verdict<'_>, good: &[&str], bad: &[&str]) {
        good.iter()
            .for_each(|text| assert_eq!(rule(text), Ok(()), "{text}"));
        bad.iter()
            .for_each(|text| assert!(rule(text).is_err(), "{text}"));
    }

    #[test]
    fn sorts_good_from_bad() {
        sorts(
            group,
            &["a.b", "1.x-y.io"],
            &["", "apps", "A.b", "a..b", "a.b.", "a-.b", "a.b/v1", "é.b"],
        );
        sorts(
            version,
            &["v1", "a-1"],
            &["", "1", "V1", "v1.0", "a.b/v1", &"v".repeat(64)],
        );
        sorts(kind, &["Foo", "a-B1"], &["", "1A", "A_b", "É"]);
        sorts(
            label_key,
            &["a", "a.b/C_d"],
            &["", "/a", "a/", "A.b/c", "a/b/c", "_a"],
        );
        sorts(annotation_key, &["A.b/c"], &["a b"]);
        sorts(label_value, &["", "1.2-a"], &["1+2", "-a"]);
        sorts(
            deprecation_warning,
            &["Use v1 – é"],
            &["", "a\nb", "a\u{a0}b", &"é".repeat(129)],
        );
        sorts(
            webhook_path,
            &["", "/", "/a/b.c/"],
            &["a", "//", "/a//", "/A", "/a_b"],
        );
        sorts(
            webhook_url,
            &["https://a:1/b", "HTTPS://a?#"],
            &["http://a", "https:///a", "https://u@a", "https://a?b"],
        );
    }

    #[test]
    fn offers_a_fix() {
        let help = |verdict: Verdict<'_>| verdict.unwrap_err().help().to_string();
        assert_eq!(
            help(category("Data_protection")),
            "write `category = \"data-protection\"`"
        );
        assert_eq!(
            help(short_name("bk;bkp")),
            "repeat the marker: `short_name = \"bk\", short_name = \"bkp\"`"
        );
    }

    #[test]
    fn makes_plurals() {
        let plurals = [
            "Policy", "Gateway", "Ingress", "Box", "Patch", "Mesh", "Path", "Y",
        ]
        .map(default_plural);
        assert_eq!(
            plurals,
            [
                "policies",
                "gateways",
                "ingresses",
                "boxes",
                "patches",
                "meshes",
                "paths",
                "ys"
            ]
        );
    }
}
