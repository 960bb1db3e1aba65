//! The forms of name that Kubernetes takes from DNS.

use crate::text::{contains, split_once};

/// The longest DNS label.
pub(super) const LABEL: usize = 63;
/// The longest DNS subdomain.
pub(super) const SUBDOMAIN: usize = 253;

/// Whether `text` starts and ends with a letter or a digit, and has only those and `inner` between.
pub(super) const fn is_word(text: &str, upper_case: bool, inner: &str) -> bool {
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

pub(super) const fn is_subdomain(text: &str, upper_case: bool) -> bool {
    if text.len() > SUBDOMAIN {
        return false;
    }
    let mut unread = text;
    while let Some((label, after)) = split_once(unread, b'.') {
        if !is_word(label, upper_case, "-") {
            return false;
        }
        unread = after;
    }
    is_word(unread, upper_case, "-")
}

/// Whether `text` is an RFC 1035 label: one that starts with a letter.
pub(super) const fn is_identifier(text: &str, upper_case: bool) -> bool {
    text.len() <= LABEL
        && is_word(text, upper_case, "-")
        && text.as_bytes()[0].is_ascii_alphabetic()
}
