//! URLs, IP addresses and CIDR ranges.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use crdsmith_rules::url;

use super::{Outcome, Value, error};

pub(super) fn call(name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    Ok(Some(match (name, args) {
        ("isURL", [text]) => url::parse(text.str()?).is_some().into(),
        ("url", [text]) => Value::Url(parsed(text, "a URL", Url::parse)?.into()),
        ("getScheme", [Value::Url(url)]) => url.scheme[..].into(),
        ("getHost", [Value::Url(url)]) => url.host[..].into(),
        ("getHostname", [Value::Url(url)]) => url.name_and_port().0.into(),
        ("getPort", [Value::Url(url)]) => url.name_and_port().1.into(),
        ("getEscapedPath", [Value::Url(url)]) => url.path[..].into(),
        ("getQuery", [Value::Url(url)]) => url.query(),

        ("isIP", [text]) => parse_ip(text.str()?).is_some().into(),
        ("ip", [Value::Cidr(range)]) => Value::Ip(range.address),
        ("ip", [text]) => Value::Ip(ip(text)?),
        ("ip.isCanonical", [text]) => (ip(text)?.to_string() == text.str()?).into(),
        ("string", [Value::Ip(address)]) => address.to_string().into(),
        ("family", [Value::Ip(address)]) => if address.is_ipv4() { 4 } else { 6_i64 }.into(),
        (_, [Value::Ip(address)]) => return Ok(classify(name, *address).map(Value::from)),

        ("isCIDR", [text]) => Cidr::parse(text.str()?).is_some().into(),
        ("cidr", [text]) => Value::Cidr(cidr(text)?),
        ("string", [Value::Cidr(range)]) => format!("{}/{}", range.address, range.bits).into(),
        ("prefixLength", [Value::Cidr(range)]) => i64::from(range.bits).into(),
        ("masked", [Value::Cidr(range)]) => Value::Cidr(Cidr {
            address: range.mask(range.address),
            ..*range
        }),
        ("containsIP", [Value::Cidr(range), address]) => range.contains(ip(address)?).into(),
        ("containsCIDR", [Value::Cidr(range), other]) => cidr(other)
            .map(|other| range.bits <= other.bits && range.contains(other.address))?
            .into(),
        _ => return Ok(None),
    }))
}

fn parsed<T>(text: &Value, what: &str, parse: fn(&str) -> Option<T>) -> Outcome<T> {
    let text = text.str()?;
    parse(text).map_or_else(|| error(format!("`{text}` is not {what}")), Ok)
}

fn ip(value: &Value) -> Outcome<IpAddr> {
    if let Value::Ip(address) = value {
        Ok(*address)
    } else {
        parsed(value, "an IP address", parse_ip)
    }
}

fn cidr(value: &Value) -> Outcome<Cidr> {
    if let Value::Cidr(range) = value {
        Ok(*range)
    } else {
        parsed(value, "a CIDR range", Cidr::parse)
    }
}

/// The server refuses an IPv4 address in IPv6 form.
fn parse_ip(text: &str) -> Option<IpAddr> {
    text.parse()
        .ok()
        .filter(|address: &IpAddr| address.to_canonical() == *address)
}

fn classify(test: &str, address: IpAddr) -> Option<bool> {
    let (link_unicast, link_multicast, broadcast) = match address {
        IpAddr::V4(v4) => (
            v4.is_link_local(),
            v4.octets()[..3] == [224, 0, 0],
            v4.is_broadcast(),
        ),
        IpAddr::V6(v6) => (
            v6.is_unicast_link_local(),
            v6.segments()[0] & 0xff0f == 0xff02,
            false,
        ),
    };
    Some(match test {
        "isUnspecified" => address.is_unspecified(),
        "isLoopback" => address.is_loopback(),
        "isLinkLocalUnicast" => link_unicast,
        "isLinkLocalMulticast" => link_multicast,
        "isGlobalUnicast" => {
            !(address.is_unspecified()
                || address.is_loopback()
                || address.is_multicast()
                || link_unicast
                || broadcast)
        }
        _ => return None,
    })
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(in crate::check::cel) struct Cidr {
    address: IpAddr,
    bits: u8,
}

impl Cidr {
    fn parse(text: &str) -> Option<Self> {
        let (address, length) = text.split_once('/')?;
        let (address, bits) = (parse_ip(address)?, length.parse::<u8>().ok()?);
        (bits.to_string() == length && bits <= if address.is_ipv4() { 32 } else { 128 })
            .then_some(Self { address, bits })
    }

    fn mask(self, address: IpAddr) -> IpAddr {
        let mask = !u128::MAX.unbounded_shr(self.bits.into());
        match address {
            IpAddr::V4(v4) => (v4 & Ipv4Addr::from_bits((mask >> 96) as u32)).into(),
            IpAddr::V6(v6) => (v6 & Ipv6Addr::from_bits(mask)).into(),
        }
    }

    fn contains(self, address: IpAddr) -> bool {
        self.mask(address) == self.mask(self.address)
    }
}

#[derive(Debug, PartialEq)]
pub(in crate::check::cel) struct Url {
    scheme: String,
    /// The user and password, or all of a URL such as `mailto:a@b`.
    opaque: String,
    host: String,
    path: String,
    query: Option<String>,
    fragment: String,
}

/// `text` with its `%` escapes undone, if they are valid.
fn decode(text: &str) -> Option<Vec<u8>> {
    let mut parts = text.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (code, rest) = part
            .split_at_checked(2)
            .filter(|(code, _)| !code.starts_with('+'))?;
        bytes.push(u8::from_str_radix(code, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(bytes)
}

fn decode_text(text: &str) -> Option<String> {
    decode(text).map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

/// A path as written if that is a valid encoding, and encoded anew if not.
fn encode_path(path: &str) -> Option<String> {
    let safe = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~$&+,/:;=@".contains(&byte);
    let bytes = decode(path)?;
    if path
        .bytes()
        .all(|byte| safe(byte) || b"!'()*[]%".contains(&byte))
    {
        return Some(path.to_owned());
    }
    Some(
        bytes
            .into_iter()
            .map(|byte| {
                if safe(byte) {
                    char::from(byte).into()
                } else {
                    format!("%{byte:02X}")
                }
            })
            .collect(),
    )
}

impl Url {
    fn parse(text: &str) -> Option<Self> {
        url::parse(text)?;
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        let scheme = url::parse(text)?.scheme;
        let rest = if scheme.is_empty() {
            text
        } else {
            &text[scheme.len() + 1..]
        };
        let (rest, query) = rest
            .split_once('?')
            .map_or((rest, None), |(rest, query)| (rest, Some(query.to_owned())));
        let (opaque, host, path) = match rest.strip_prefix("//") {
            Some(after) if !scheme.is_empty() || !after.starts_with('/') => {
                let (authority, path) = after.split_at(after.find('/').unwrap_or(after.len()));
                url::parse(&format!("any://{authority}"))?;
                let (user, host) = authority.rsplit_once('@').unwrap_or(("", authority));
                (user, host, path)
            }
            _ if scheme.is_empty() || rest.starts_with('/') => ("", "", rest),
            _ => (rest, "", ""),
        };
        let (scheme, opaque) = (scheme.to_ascii_lowercase(), opaque.to_owned());
        Some(Self {
            scheme,
            opaque,
            host: decode_text(host)?,
            path: encode_path(path)?,
            query,
            fragment: decode_text(fragment)?,
        })
    }

    fn name_and_port(&self) -> (&str, &str) {
        let split = self
            .host
            .rsplit_once(':')
            .filter(|(_, port)| port.bytes().all(|byte| byte.is_ascii_digit()));
        let (name, port) = split.unwrap_or((&self.host, ""));
        (
            name.strip_prefix('[')
                .and_then(|name| name.strip_suffix(']'))
                .unwrap_or(name),
            port,
        )
    }

    fn query(&self) -> Value {
        let mut lists: BTreeMap<String, Vec<Value>> = BTreeMap::new();
        let query = self.query.as_deref().unwrap_or_default().replace('+', " ");
        for pair in query
            .split('&')
            .filter(|pair| !pair.is_empty() && !pair.contains(';'))
        {
            let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
            if let Some((key, value)) = decode_text(key).zip(decode_text(value)) {
                lists.entry(key).or_default().push(value.into());
            }
        }
        lists
            .into_iter()
            .map(|(key, values)| (key, values.into()))
            .collect()
    }
}
