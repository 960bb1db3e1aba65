//! The names of a kind and of its versions.

use super::dns::{LABEL, SUBDOMAIN, is_dns_subdomain, is_identifier};
use crate::message::Arg::{Char, DnsName, Int, Text, Words};
use crate::message::{Message, Verdict, fail, is_printable};
use crate::problem::Problem;
use crate::text::{self, contains, cut, ends_with, eq, is_one_of, rsplit_once, starts_with};
use crate::url;

/// The annotation that a CRD in a protected group needs.
pub const APPROVAL_ANNOTATION: &str = "api-approved.kubernetes.io";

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
    let (first, others) = cut(name, if contains(name, b';') { b';' } else { b',' });
    if repeatable && !others.is_empty() {
        let before_semicolon = cut(others, b';').0;
        let second = cut(before_semicolon, b',').0;
        return fail(
            Problem::InvalidName,
            "this is several names in one string",
            "repeat the marker: `{0} = \"{1}\", {0} = \"{2}\"`",
            &[Words(marker), DnsName(first), DnsName(second)],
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
pub const fn plural_of(kind: &str) -> Message {
    let name = singular_of(kind);
    let name = name.as_str();
    let (stem, ending) = match name.as_bytes() {
        [.., b's' | b'x' | b'z'] | [.., b'c' | b's', b'h'] => (name, "es"),
        [.., before, b'y'] if !matches!(before, b'a' | b'e' | b'i' | b'o' | b'u') => {
            (name.split_at(name.len() - 1).0, "ies")
        }
        _ => (name, "s"),
    };
    let mut plural = Message::new();
    plural.text(stem).text(ending);
    plural
}

/// [`plural_of`], for code that has a heap.
pub fn default_plural(kind: &str) -> String {
    plural_of(kind).as_str().to_owned()
}

/// [`default_singular`] of a valid kind, for `const` code.
pub const fn singular_of(kind: &str) -> Message {
    let mut singular = Message::new();
    let mut unread = kind;
    while let Some((c, after)) = text::first_char(unread) {
        singular.text(c.to_ascii_lowercase().encode_utf8(&mut [0; 4]));
        unread = after;
    }
    singular
}

/// The singular of a kind that states none, as the server fills it in.
pub fn default_singular(kind: &str) -> String {
    kind.to_lowercase()
}

/// The list kind of a kind that states none, as the server fills it in.
pub fn default_list_kind(kind: &str) -> String {
    format!("{kind}List")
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
    let mut unread = warning;
    while let Some((c, after)) = text::first_char(unread) {
        if !is_printable(c) {
            let help = "it is sent in an HTTP header: keep it to one line, with plain spaces";
            return fail(
                PROBLEM,
                "the warning holds `{0}`, which is not printable",
                help,
                &[Char(c)],
            );
        }
        unread = after;
    }
    Ok(())
}
