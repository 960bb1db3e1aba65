//! URLs, as Go's `net/url` reads them.
//!
//! The `url` crate follows the browsers' standard, which takes and refuses other URLs than the
//! server does, and it can't run in `const` code.

use crate::text::{contains, cut, rsplit_once, split_once, starts_with};

/// The parts of a URL that rules ask about. An absent part is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Url<'a> {
    /// What comes before the first colon.
    pub scheme: &'a str,
    /// Whether there is an `@` before the host.
    pub has_user: bool,
    /// The host, with its port.
    pub host: &'a str,
    /// What follows the `?`.
    pub query: &'a str,
}

/// Reads an absolute URL or an absolute path, like `url.ParseRequestURI`, which gives `#` no meaning.
pub const fn parse(text: &str) -> Option<Url<'_>> {
    let mut i = 0;
    while i < text.len() {
        if text.as_bytes()[i].is_ascii_control() {
            return None;
        }
        i += 1;
    }
    let (scheme, after_scheme) = match split_once(text, b':') {
        Some(parts) if is_scheme(parts.0) => parts,
        _ => ("", text),
    };
    let (mut path, query) = cut(after_scheme, b'?');
    let mut url = Url {
        scheme,
        has_user: false,
        host: "",
        query,
    };
    if !starts_with(path, "/") {
        let is_opaque = !scheme.is_empty() || matches!(text.as_bytes(), b"*");
        return if is_opaque { Some(url) } else { None };
    }
    if !scheme.is_empty() && starts_with(path, "//") {
        (url.host, path) = cut(path.split_at(2).1, b'/');
        if let Some((user, host)) = rsplit_once(url.host, b'@') {
            if !user.is_ascii()
                || !is_made_of(user, "-._:~!$&'()*+,;=%@")
                || !has_valid_escapes(user)
            {
                return None;
            }
            url.has_user = true;
            url.host = host;
        }
        if !is_host(url.host) {
            return None;
        }
    }
    if has_valid_escapes(path) {
        Some(url)
    } else {
        None
    }
}

const fn is_scheme(text: &str) -> bool {
    matches!(text.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', ..])
        && text.is_ascii()
        && is_made_of(text, "+-.")
}

const fn is_host(host: &str) -> bool {
    let Some(port) = port_of(host) else {
        return false;
    };
    let mut digits = port.as_bytes();
    while let [b'0'..=b'9', later @ ..] = digits {
        digits = later;
    }
    // In a host, an escape may stand only for `%` or for a byte that is not ASCII.
    let mut unread = host;
    while let Some((_, escape)) = split_once(unread, b'%') {
        if matches!(escape.as_bytes(), [b'0'..=b'7', ..]) && !starts_with(escape, "25") {
            return false;
        }
        unread = escape;
    }
    digits.is_empty() && is_made_of(host, "-_.~!$&'()*+,;=:[]<>\"%") && has_valid_escapes(host)
}

/// What follows a host's colon, which may be nothing. `None` if an address in brackets is malformed.
const fn port_of(host: &str) -> Option<&str> {
    let Some((_, bracketed)) = rsplit_once(host, b'[') else {
        return match rsplit_once(host, b':') {
            Some((_, port)) => Some(port),
            None => Some(""),
        };
    };
    let Some((address, after)) = rsplit_once(bracketed, b']') else {
        return None;
    };
    let without_zone = cut(address, b'%').0;
    if is_ipv6(without_zone) && (after.is_empty() || starts_with(after, ":")) {
        Some(cut(after, b':').1)
    } else {
        None
    }
}

/// The standard library's parser is not `const`. The numbers of a dotted tail are not looked at.
const fn is_ipv6(address: &str) -> bool {
    let mut groups = 0;
    // How many `::` there are.
    let mut gaps = 0;
    let mut dots = 0;
    let mut digits_in_group = 0;
    let mut unread = address.as_bytes();
    while !unread.is_empty() {
        unread = match unread {
            [b':', b':', after @ ..] if dots == 0 => {
                gaps += 1;
                digits_in_group = 0;
                after
            }
            [separator @ (b':' | b'.'), after @ ..] if digits_in_group > 0 && !after.is_empty() => {
                dots += (*separator == b'.') as usize;
                digits_in_group = 0;
                after
            }
            [digit, after @ ..] if digit.is_ascii_hexdigit() && digits_in_group < 4 => {
                groups += (digits_in_group == 0 && dots == 0) as usize;
                digits_in_group += 1;
                after
            }
            _ => return false,
        };
    }
    // A dotted tail is two groups, and its first number was counted as one.
    let groups = match dots {
        0 => groups,
        3 => groups + 1,
        _ => return false,
    };
    match gaps {
        0 => groups == 8,
        1 => groups < 8,
        _ => false,
    }
}

/// Whether every ASCII character is a letter, a digit or one of `others`.
const fn is_made_of(text: &str, others: &str) -> bool {
    let mut bytes = text.as_bytes();
    while let [byte, later @ ..] = bytes {
        if byte.is_ascii() && !byte.is_ascii_alphanumeric() && !contains(others, *byte) {
            return false;
        }
        bytes = later;
    }
    true
}

const fn has_valid_escapes(mut text: &str) -> bool {
    while let Some((_, after)) = split_once(text, b'%') {
        if !matches!(after.as_bytes(), [a, b, ..] if a.is_ascii_hexdigit() && b.is_ascii_hexdigit())
        {
            return false;
        }
        text = after;
    }
    true
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_go_reads() {
        let url = Url {
            scheme: "https",
            has_user: true,
            host: "[::1]:8443",
            query: "a=%",
        };
        assert_eq!(parse("https://me@[::1]:8443/x%20y?a=%"), Some(url));
        for good in [
            "/path",
            "mailto:a b",
            "*",
            "file:///etc",
            "http://é.example/a b",
        ] {
            assert!(parse(good).is_some(), "{good}");
        }
        for bad in [
            "",
            "example.com",
            ":x",
            "http://a b",
            "http://a:b",
            "http://a/%zz",
            "http://[::1",
            "/a\n",
        ] {
            assert_eq!(parse(bad), None, "{bad}");
        }
    }
}
