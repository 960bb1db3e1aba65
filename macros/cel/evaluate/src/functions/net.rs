//! The functions on URLs, IP addresses and CIDR ranges.

use std::net::IpAddr;

use crate::error::{Outcome, failure};
use crate::opaque::{Cidr, Url, parse_ip};
use crate::value::Value;

pub(super) fn call_url(name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    let result = match (name, args) {
        ("isURL", [text]) => crdsmith_rules::url::parse(text.str()?).is_some().into(),
        ("url", [text]) => Value::Url(parsed(text, "a URL", Url::parse)?.into()),
        ("getScheme", [Value::Url(url)]) => url.scheme.as_str().into(),
        ("getHost", [Value::Url(url)]) => url.host.as_str().into(),
        ("getHostname", [Value::Url(url)]) => url.hostname().into(),
        ("getPort", [Value::Url(url)]) => url.port().into(),
        ("getEscapedPath", [Value::Url(url)]) => url.path.as_str().into(),
        ("getQuery", [Value::Url(url)]) => query(url),
        _ => return Ok(None),
    };
    Ok(Some(result))
}

pub(super) fn call_ip(name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    let result = match (name, args) {
        ("isIP", [text]) => parse_ip(text.str()?).is_some().into(),
        ("ip", [Value::Cidr(range)]) => Value::Ip(range.address),
        ("ip", [text]) => Value::Ip(ip(text)?),
        ("ip.isCanonical", [text]) => (ip(text)?.to_string() == text.str()?).into(),
        ("string", [Value::Ip(address)]) => address.to_string().into(),
        ("family", [Value::Ip(IpAddr::V4(_))]) => 4_i64.into(),
        ("family", [Value::Ip(IpAddr::V6(_))]) => 6_i64.into(),
        ("isUnspecified", [Value::Ip(address)]) => address.is_unspecified().into(),
        ("isLoopback", [Value::Ip(address)]) => address.is_loopback().into(),
        ("isLinkLocalUnicast", [Value::Ip(address)]) => is_link_local_unicast(*address).into(),
        ("isLinkLocalMulticast", [Value::Ip(address)]) => is_link_local_multicast(*address).into(),
        ("isGlobalUnicast", [Value::Ip(address)]) => is_global_unicast(*address).into(),
        _ => return Ok(None),
    };
    Ok(Some(result))
}

pub(super) fn call_cidr(name: &str, args: &[Value]) -> Outcome<Option<Value>> {
    let result = match (name, args) {
        ("isCIDR", [text]) => Cidr::parse(text.str()?).is_some().into(),
        ("cidr", [text]) => Value::Cidr(cidr(text)?),
        ("string", [Value::Cidr(range)]) => format!("{}/{}", range.address, range.bits).into(),
        ("prefixLength", [Value::Cidr(range)]) => i64::from(range.bits).into(),
        ("masked", [Value::Cidr(range)]) => Value::Cidr(range.masked()),
        ("containsIP", [Value::Cidr(range), address]) => range.contains(ip(address)?).into(),
        ("containsCIDR", [Value::Cidr(range), other]) => range.covers(cidr(other)?).into(),
        _ => return Ok(None),
    };
    Ok(Some(result))
}

fn parsed<T>(text: &Value, what: &str, parse: fn(&str) -> Option<T>) -> Outcome<T> {
    let text = text.str()?;
    parse(text).ok_or_else(|| failure(format!("`{text}` is not {what}")))
}

/// An address, or a string that spells one.
fn ip(value: &Value) -> Outcome<IpAddr> {
    match value {
        Value::Ip(address) => Ok(*address),
        _ => parsed(value, "an IP address", parse_ip),
    }
}

/// A range, or a string that spells one.
pub(super) fn cidr(value: &Value) -> Outcome<Cidr> {
    match value {
        Value::Cidr(range) => Ok(*range),
        _ => parsed(value, "a CIDR range", Cidr::parse),
    }
}

fn query(url: &Url) -> Value {
    let mut lists = Vec::new();
    for (key, texts) in url.query() {
        let texts: Vec<Value> = texts.into_iter().map(Value::from).collect();
        lists.push((key, Value::from(texts)));
    }
    Value::from_iter(lists)
}

fn is_link_local_unicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => v4.is_link_local(),
        IpAddr::V6(v6) => v6.is_unicast_link_local(),
    }
}

fn is_link_local_multicast(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => v4.octets()[..3] == [224, 0, 0],
        IpAddr::V6(v6) => v6.segments()[0] & 0xff0f == 0xff02,
    }
}

/// As in Go, a private address counts as global.
fn is_global_unicast(address: IpAddr) -> bool {
    let is_broadcast = matches!(address, IpAddr::V4(v4) if v4.is_broadcast());
    !(address.is_unspecified()
        || address.is_loopback()
        || address.is_multicast()
        || is_link_local_unicast(address)
        || is_broadcast)
}
