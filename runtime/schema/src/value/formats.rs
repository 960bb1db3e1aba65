//! The string formats that the server checks, with its own leniencies.

use std::net::{IpAddr, Ipv6Addr};

use crdsmith_rules::{names, url, verdict};

/// Whether `text` is valid in `format`. Any text is valid in a format that the server does not know.
#[must_use]
pub fn has_format(format: &str, text: &str) -> bool {
    match verdict::string_format(format).unwrap_or(format) {
        "date-time" => is_date_time(text),
        "date" => is_date(text),
        "duration" => is_duration(text),
        "byte" => is_base64(text),
        "uri" => url::parse(text).is_some(),
        "email" => is_email(text),
        "hostname" => is_hostname(text),
        "ipv4" => text.contains('.') && sloppy_ip(text).is_some(),
        "ipv6" => text.parse::<Ipv6Addr>().is_ok(),
        "cidr" => is_cidr(text),
        "mac" => is_mac(text),
        "uuid" => is_uuid(text, "[[:xdigit:]]", "[[:xdigit:]]"),
        "uuid3" => is_uuid(text, "3", "[[:xdigit:]]"),
        "uuid4" => is_uuid(text, "4", "[89abAB]"),
        "uuid5" => is_uuid(text, "5", "[89abAB]"),
        // Only defaults are held to these two.
        "k8s-short-name" => names::is_dns_label(text),
        "k8s-long-name" => names::is_dns_subdomain(text),
        "bsonobjectid" => is_hex(text, 24),
        "isbn" => is_isbn(text, 10) || is_isbn(text, 13),
        "isbn10" => is_isbn(text, 10),
        "isbn13" => is_isbn(text, 13),
        "creditcard" => is_credit_card(text),
        "ssn" => matches(r"^\d{3}[- ]\d\d[- ]\d{4}$", text),
        "hexcolor" => [3, 6]
            .into_iter()
            .any(|len| is_hex(text.strip_prefix('#').unwrap_or(text), len)),
        "rgbcolor" => matches(
            &r"^rgb\(N,N,N\)$".replace('N', r"\s*([1-9]?\d|1\d\d|2[0-4]\d|25[0-5])\s*"),
            text,
        ),
        _ => true,
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    super::is_match(pattern, text) == Ok(true)
}

/// The value of a run of decimal digits.
fn decimal(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn is_hex(text: &str, len: usize) -> bool {
    text.len() == len && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_date(text: &str) -> bool {
    if !matches!(text.as_bytes(), [_, _, _, _, b'-', _, _, b'-', _, _]) {
        return false;
    }
    let [Some(year), Some(month), Some(day)] = [&text[..4], &text[5..7], &text[8..]].map(decimal)
    else {
        return false;
    };
    let leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    let days = match month {
        2 => 28 + u32::from(leap),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    (1..=days).contains(&day)
}

/// Looser than RFC 3339: any character may stand before the fraction, and all from a second `T` on is ignored.
fn is_date_time(text: &str) -> bool {
    let mut parts = text.split(['T', 't']);
    parts.next().is_some_and(is_date)
        && parts.next().is_some_and(|time| {
            matches(
                r"^([01]\d|2[0-3])(:[0-5]\d){2}(.\d+)?([zZ]|[+-]\d\d:\d\d)$",
                time,
            )
        })
}

/// Go's syntax, or any text in which some number is followed by a unit, as in `3 days`.
fn is_duration(text: &str) -> bool {
    const SPELLED: &str = concat!(
        r"\d\s*(?i:(ns|us|µs|ms|s|m|h|hr|d|w|wk)($|[^a-zµ])",
        "|nano|micro|milli|sec|min|hour|day|week)"
    );
    matches(
        r"^[-+]?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$",
        text,
    ) || matches(SPELLED, text)
}

/// Padded, and not empty.
fn is_base64(text: &str) -> bool {
    let data = text
        .strip_suffix("==")
        .or(text.strip_suffix('='))
        .unwrap_or(text);
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/';
    !text.is_empty() && text.len().is_multiple_of(4) && data.bytes().all(is_digit)
}

/// An address with a comment after it or a name before it, but not RFC 5322's groups and nested comments.
fn is_email(text: &str) -> bool {
    const CHARACTER: &str = r#"[^\x00-\x20\x7f()<>\[\]:;@\\,."]"#;
    const QUOTED: &str = r#""([^\x00-\x08\x0a-\x1f\x7f"\\]|\\.)+""#;
    let dotted = format!(r"{CHARACTER}+(\.{CHARACTER}+)*");
    let address = format!(r"[ \t]*({dotted}|{QUOTED})@[ \t]*({dotted}|\[[[:xdigit:].:]+\])");
    matches(
        &format!(r"^({address}|({CHARACTER}|{QUOTED}|[. \t])*<{address}>)([ \t]|\([^()]*\))*$"),
        text,
    )
}

fn is_hostname(text: &str) -> bool {
    let pattern = r"^(C-?C*|(C((C|-)*C)?\.)+\pL{2,})$".replace('C', r"[0-9\pS\pL]");
    text.len() <= 255 && text.split('.').all(|label| label.len() <= 63) && matches(&pattern, text)
}

/// An address whose numbers may have leading zeros.
fn sloppy_ip(text: &str) -> Option<IpAddr> {
    let mut trimmed = String::new();
    for part in text.split_inclusive(['.', ':']) {
        let digits = part.trim_end_matches(['.', ':']);
        let zeros = digits.len() - digits.trim_start_matches('0').len();
        trimmed += &part[zeros.min(digits.len().saturating_sub(1))..];
    }
    trimmed.parse().ok()
}

fn is_cidr(text: &str) -> bool {
    let Some((address, bits)) = text.split_once('/') else {
        return false;
    };
    sloppy_ip(address)
        .zip(decimal(bits))
        .is_some_and(|(ip, bits)| bits <= if ip.is_ipv4() { 32 } else { 128 })
}

fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)]
        .into_iter()
        .any(|(separator, digits)| {
            let groups = text.split(separator);
            groups.clone().all(|group| is_hex(group, digits))
                && [12, 16, 40].contains(&(groups.count() * digits))
        })
}

fn is_uuid(text: &str, version: &str, variant: &str) -> bool {
    matches(
        &format!("^H{{8}}-?H{{4}}-?{version}H{{3}}-?{variant}H{{3}}-?H{{12}}$")
            .replace('H', "[[:xdigit:]]"),
        text,
    )
}

fn is_isbn(text: &str, len: usize) -> bool {
    let characters: Vec<_> = text
        .chars()
        .filter(|c| *c != '-' && !c.is_ascii_whitespace())
        .collect();
    let term = |(i, c): (usize, &char)| match len {
        10 => c
            .to_digit(10)
            .or((i == 9 && *c == 'X').then_some(10))
            .map(|digit| digit * (i as u32 + 1)),
        _ => c.to_digit(10).map(|digit| digit * [1, 3][i % 2]),
    };
    let modulus = if len == 10 { 11 } else { 10 };
    characters.len() == len
        && characters
            .iter()
            .enumerate()
            .map(term)
            .sum::<Option<u32>>()
            .is_some_and(|sum| sum.is_multiple_of(modulus))
}

fn is_credit_card(text: &str) -> bool {
    const ISSUERS: &str = concat!(
        r"^(4\d{12}(\d{3})?|5[1-5]\d{14}|6(011|5\d\d)\d{12}|3[47]\d{13}",
        r"|3(0[0-5]|[68]\d)\d{11}|(2131|1800|35\d{3})\d{11})$"
    );
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let luhn = |(i, digit): (usize, u8)| {
        let term = usize::from(digit - b'0') * (1 + i % 2);
        term / 10 + term % 10
    };
    matches(ISSUERS, &digits)
        && digits
            .bytes()
            .rev()
            .enumerate()
            .map(luhn)
            .sum::<usize>()
            .is_multiple_of(10)
}
