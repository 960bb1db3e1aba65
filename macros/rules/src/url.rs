//! URLs, as Go's `net/url` reads them.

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
    let (scheme, rest) = match split_once(text, b':') {
        Some((scheme, rest)) if is_scheme(scheme) => (scheme, rest),
        _ => ("", text),
    };
    let (mut path, query) = cut(rest, b'?');
    let mut url = Url {
        scheme,
        has_user: false,
        host: "",
        query,
    };
    if !starts_with(path, "/") {
        return if !scheme.is_empty() || matches!(text.as_bytes(), b"*") {
            Some(url)
        } else {
            None
        };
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
            (url.has_user, url.host) = (true, host);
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
    let port = match (rsplit_once(host, b'['), rsplit_once(host, b':')) {
        (Some((_, bracketed)), _) => match rsplit_once(bracketed, b']') {
            Some((address, rest))
                if is_ipv6(cut(address, b'%').0) && (rest.is_empty() || starts_with(rest, ":")) =>
            {
                cut(rest, b':').1
            }
            _ => return false,
        },
        (None, Some((_, port))) => port,
        (None, None) => "",
    };
    let mut digits = port.as_bytes();
    while let [b'0'..=b'9', rest @ ..] = digits {
        digits = rest;
    }
    // In a host, an escape may stand only for `%` or for a byte that is not ASCII.
    let mut rest = host;
    while let Some((_, after)) = split_once(rest, b'%') {
        if matches!(after.as_bytes(), [b'0'..=b'7', ..]) && !starts_with(after, "25") {
            return false;
        }
        rest = after;
    }
    digits.is_empty() && is_made_of(host, "-_.~!$&'()*+,;=:[]<>\"%") && has_valid_escapes(host)
}

/// The standard library's parser is not `const`. The numbers of a dotted tail are not looked at.
const fn is_ipv6(address: &str) -> bool {
    let (mut groups, mut gaps, mut digits, mut dots) = (0, 0, 0, 0);
    let mut rest = address.as_bytes();
    loop {
        rest = match rest {
            [] => {
                return matches!(
                    (dots, gaps, groups + dots / 3),
                    (0 | 3, 0, 8) | (0 | 3, 1, ..8)
                );
            }
            [b':', b':', after @ ..] if dots == 0 => {
                (gaps, digits) = (gaps + 1, 0);
                after
            }
            [separator @ (b':' | b'.'), after @ ..] if digits > 0 && !after.is_empty() => {
                (dots, digits) = (dots + (*separator == b'.') as usize, 0);
                after
            }
            [digit, after @ ..] if digit.is_ascii_hexdigit() && digits < 4 => {
                groups += (digits == 0 && dots == 0) as usize;
                digits += 1;
                after
            }
            _ => return false,
        };
    }
}

/// Whether every ASCII character is a letter, a digit or one of `others`.
const fn is_made_of(text: &str, others: &str) -> bool {
    let mut bytes = text.as_bytes();
    while let [byte, rest @ ..] = bytes {
        if byte.is_ascii() && !byte.is_ascii_alphanumeric() && !contains(others, *byte) {
            return false;
        }
        bytes = rest;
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
