//! Which formats the server knows, and what each is for.

use super::values::value_kind;
use crate::facts::Kind;
use crate::kubernetes::Kubernetes;
use crate::message::Arg::{Text, Words};
use crate::message::{Verdict, fail};
use crate::problem::Problem;
use crate::text::{is_one_of, nearest};

/// The string formats that every supported server checks.
pub const STRING_FORMATS: &[&str] = &[
    "date-time",
    "byte",
    "date",
    "duration",
    "uri",
    "email",
    "hostname",
    "ipv4",
    "ipv6",
    "cidr",
    "mac",
    "uuid",
    "uuid3",
    "uuid4",
    "uuid5",
    "password",
    "bsonobjectid",
    "isbn",
    "isbn10",
    "isbn13",
    "creditcard",
    "ssn",
    "hexcolor",
    "rgbcolor",
];

/// The formats of Kubernetes' own names.
const NAME_FORMATS: &[&str] = &["k8s-short-name", "k8s-long-name"];

/// They tell client generators how wide a number is. Only a new server checks one, `int32`.
const INTEGER_FORMATS: &[&str] = &[
    "int32", "int64", "int", "int8", "int16", "uint", "uint8", "uint16", "uint32", "uint64",
];

/// The entry of [`STRING_FORMATS`] that a format names. The server ignores dashes, so `datetime` is `date-time`.
pub const fn string_format(format: &str) -> Option<&'static str> {
    let mut i = 0;
    while i < STRING_FORMATS.len() {
        if eq_but_for_dashes(format.as_bytes(), STRING_FORMATS[i].as_bytes()) {
            return Some(STRING_FORMATS[i]);
        }
        i += 1;
    }
    None
}

const fn eq_but_for_dashes(mut left: &[u8], mut right: &[u8]) -> bool {
    loop {
        match (left, right) {
            ([], []) => return true,
            ([b'-', after @ ..], _) => left = after,
            (_, [b'-', after @ ..]) => right = after,
            ([a, after_a @ ..], [b, after_b @ ..]) if *a == *b => {
                left = after_a;
                right = after_b;
            }
            _ => return false,
        }
    }
}

/// The kind that a format is for.
const fn format_subject(format: &str) -> Option<Kind> {
    if is_one_of(format, INTEGER_FORMATS) {
        Some(Kind::Integer)
    } else if is_one_of(format, &["double", "float"]) {
        Some(Kind::Number)
    } else if string_format(format).is_some() || is_one_of(format, NAME_FORMATS) {
        Some(Kind::String)
    } else if is_one_of(format, &["int-or-string"]) {
        Some(Kind::IntOrString)
    } else {
        None
    }
}

/// Whether a format exists, whatever it is on.
pub const fn format_known(format: &str) -> Verdict<'_> {
    if format.is_empty() || format_subject(format).is_some() {
        return Ok(());
    }
    let meant = match format.as_bytes() {
        b"url" | b"URL" | b"uri-reference" => Some("uri"),
        b"base64" | b"binary" | b"bytes" => Some("byte"),
        b"time" | b"timestamp" | b"rfc3339" => Some("date-time"),
        [b'i', b'p', ..] if crate::text::contains(format, b'6') => Some("ipv6"),
        [b'i', b'p', ..] => Some("ipv4"),
        _ => nearest(format, STRING_FORMATS),
    };
    let (help, meant) = match meant {
        Some(meant) => ("write `format = \"{1}\"`", meant),
        None => (
            "use a `pattern`, or a format such as `date-time`, `duration`, `uri`, `hostname`, `cidr` or `uuid`",
            "",
        ),
    };
    let message = "the server does not know the format `{0}`, and so checks nothing";
    fail(
        Problem::UnknownFormat,
        message,
        help,
        &[Text(format), Words(meant)],
    )
}

/// The release that came to check objects for a format, if not every supported one does.
pub const fn format_since(format: &str) -> Option<Kubernetes> {
    if is_one_of(format, NAME_FORMATS) {
        Some(Kubernetes::v1(35))
    } else {
        None
    }
}

/// The `format` marker: it is known, and fits the kind.
pub const fn format(format: &str, kind: Kind) -> Verdict<'_> {
    let Some(subject) = format_subject(format) else {
        return format_known(format);
    };
    if value_kind(subject, kind).is_ok() {
        return Ok(());
    }
    let help = match kind {
        Kind::Array => "write `items(format = \"{0}\")`",
        Kind::Map => "write `values(format = \"{0}\")`",
        _ => "remove it, or change the field's type",
    };
    let args = [Text(format), Words(subject.noun()), Words(kind.noun())];
    fail(
        Problem::FormatTypeMismatch,
        "the format `{0}` is for {1}, and this is {2}",
        help,
        &args,
    )
}
