//! URLs, split as Go's `net/url` splits them. Nothing is normalised but the scheme's case.

use std::collections::BTreeMap;

use crdsmith_rules::url;

/// An absolute URL or an absolute path.
#[derive(Debug, PartialEq)]
pub struct Url {
    pub(crate) scheme: String,
    /// The user and password, or all of a URL such as `mailto:a@b`.
    opaque: String,
    /// With its port.
    pub(crate) host: String,
    /// With its escapes.
    pub(crate) path: String,
    query: Option<String>,
    fragment: String,
}

/// What stands between a URL's scheme and its query, as it is written.
#[derive(Default)]
struct Body<'a> {
    opaque: &'a str,
    host: &'a str,
    path: &'a str,
}

impl Url {
    pub(crate) fn parse(text: &str) -> Option<Self> {
        // It must be valid both with its fragment and without.
        url::parse(text)?;
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        let scheme = url::parse(text)?.scheme;
        let has_scheme = !scheme.is_empty();
        let after_scheme = if has_scheme {
            &text[scheme.len() + 1..]
        } else {
            text
        };
        let (body, query) = match after_scheme.split_once('?') {
            Some((body, query)) => (body, Some(query.to_owned())),
            None => (after_scheme, None),
        };
        let body = Body::split(body, has_scheme)?;
        Some(Self {
            scheme: scheme.to_ascii_lowercase(),
            opaque: body.opaque.to_owned(),
            host: decode_text(body.host)?,
            path: encode_path(body.path)?,
            query,
            fragment: decode_text(fragment)?,
        })
    }

    /// The host without its port, and without the brackets of an IPv6 address.
    pub(crate) fn hostname(&self) -> &str {
        let (name, _) = self.split_port();
        let bracketed = name
            .strip_prefix('[')
            .and_then(|name| name.strip_suffix(']'));
        bracketed.unwrap_or(name)
    }

    /// The port, which may be empty.
    pub(crate) fn port(&self) -> &str {
        let (_, port) = self.split_port();
        port
    }

    fn split_port(&self) -> (&str, &str) {
        match self.host.rsplit_once(':') {
            Some((name, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => (name, port),
            _ => (&self.host, ""),
        }
    }

    /// The values of each key in the query. A pair with a `;` or a bad escape is left out.
    pub(crate) fn query(&self) -> BTreeMap<String, Vec<String>> {
        let mut lists: BTreeMap<String, Vec<String>> = BTreeMap::new();
        let query = self.query.as_deref().unwrap_or_default().replace('+', " ");
        for pair in query.split('&') {
            if pair.is_empty() || pair.contains(';') {
                continue;
            }
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            if let Some(key) = decode_text(key)
                && let Some(value) = decode_text(value)
            {
                lists.entry(key).or_default().push(value);
            }
        }
        lists
    }
}

impl<'a> Body<'a> {
    fn split(text: &'a str, has_scheme: bool) -> Option<Self> {
        if let Some(after_slashes) = text.strip_prefix("//")
            && (has_scheme || !after_slashes.starts_with('/'))
        {
            let path_start = after_slashes.find('/').unwrap_or(after_slashes.len());
            let (authority, path) = after_slashes.split_at(path_start);
            // Without a scheme, the authority has so far been checked only as a path.
            url::parse(&format!("any://{authority}"))?;
            let (opaque, host) = authority.rsplit_once('@').unwrap_or(("", authority));
            return Some(Self { opaque, host, path });
        }
        let mut body = Self::default();
        if has_scheme && !text.starts_with('/') {
            body.opaque = text;
        } else {
            body.path = text;
        }
        Some(body)
    }
}

/// `text` with its `%` escapes undone, if they are valid.
fn decode(text: &str) -> Option<Vec<u8>> {
    let mut parts = text.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (code, literal) = part.split_at_checked(2)?;
        if code.starts_with('+') {
            return None;
        }
        bytes.push(u8::from_str_radix(code, 16).ok()?);
        bytes.extend(literal.bytes());
    }
    Some(bytes)
}

fn decode_text(text: &str) -> Option<String> {
    decode(text).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// A path as written if that is a valid encoding, and encoded anew if not.
fn encode_path(path: &str) -> Option<String> {
    let is_safe = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~$&+,/:;=@".contains(&byte);
    let is_tolerated = |byte: u8| is_safe(byte) || b"!'()*[]%".contains(&byte);
    let bytes = decode(path)?;
    if path.bytes().all(is_tolerated) {
        return Some(path.to_owned());
    }
    let mut encoded = String::new();
    for byte in bytes {
        if is_safe(byte) {
            encoded.push(byte.into());
        } else {
            encoded.push_str(&format!("%{byte:02X}"));
        }
    }
    Some(encoded)
}
