//! The keys and values of labels, annotations and finalizers.

use super::dns::{LABEL, is_subdomain, is_word};
use crate::message::Arg::{Int, Text, Words};
use crate::message::{Verdict, fail};
use crate::problem::Problem;
use crate::text::split_once;

/// The most bytes that an object's annotations may hold, keys included.
pub const MAX_ANNOTATION_BYTES: usize = 256 * 1024;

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
