//! The string formats that the server checks, with its own leniencies.
//!
//! The server's checks are Go's, and differ from each format's standard in small ways. A crate that
//! follows the standard would disagree with it, so most are written out here.

use std::net::{IpAddr, Ipv6Addr};

use crdsmith_rules::{names, url, verdict};
use k8s_openapi::jiff::civil::Date;

use super::matching::is_match;

const HEX_DIGIT: &str = "[[:xdigit:]]";
/// The digit that begins the fourth group of a UUID of RFC 4122.
const RFC_VARIANT: &str = "[89abAB]";

/// Whether `text` is valid in `format`. Any text is valid in a format that the server doesn't know.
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
        "uuid" => is_uuid(text, HEX_DIGIT, HEX_DIGIT),
        "uuid3" => is_uuid(text, "3", HEX_DIGIT),
        "uuid4" => is_uuid(text, "4", RFC_VARIANT),
        "uuid5" => is_uuid(text, "5", RFC_VARIANT),
        // Only defaults are held to these two.
        "k8s-short-name" => names::is_dns_label(text),
        "k8s-long-name" => names::is_dns_subdomain(text),
        "bsonobjectid" => is_hex(text, 24),
        "isbn" => is_isbn10(text) || is_isbn13(text),
        "isbn10" => is_isbn10(text),
        "isbn13" => is_isbn13(text),
        "creditcard" => is_credit_card(text),
        "ssn" => matches(r"^\d{3}[- ]\d\d[- ]\d{4}$", text),
        "hexcolor" => is_hex_color(text),
        "rgbcolor" => is_rgb_color(text),
        _ => true,
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    is_match(pattern, text) == Ok(true)
}

/// The value of a run of decimal digits.
fn decimal(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn is_hex(text: &str, len: usize) -> bool {
    text.len() == len && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// `YYYY-MM-DD`, and none of the other forms that jiff would parse.
fn is_date(text: &str) -> bool {
    if let [_, _, _, _, b'-', _, _, b'-', _, _] = text.as_bytes()
        && let Some(year) = decimal(&text[..4])
        && let Some(month) = decimal(&text[5..7])
        && let Some(day) = decimal(&text[8..])
    {
        return Date::new(year as i16, month as i8, day as i8).is_ok();
    }
    false
}

/// Looser than RFC 3339: any character may stand before the fraction, and all from a second `T` on
/// is ignored.
fn is_date_time(text: &str) -> bool {
    const TIME: &str = r"^([01]\d|2[0-3])(:[0-5]\d){2}(.\d+)?([zZ]|[+-]\d\d:\d\d)$";
    let mut parts = text.split(['T', 't']);
    parts.next().is_some_and(is_date) && parts.next().is_some_and(|time| matches(TIME, time))
}

/// Go's syntax, or any text in which some number is followed by a unit, as in `3 days`.
fn is_duration(text: &str) -> bool {
    const GO: &str = r"^[-+]?(0|((\d+\.?\d*|\.\d+)(ns|us|µs|μs|ms|s|m|h))+)$";
    const SPELLED: &str = concat!(
        r"\d\s*(?i:(ns|us|µs|ms|s|m|h|hr|d|w|wk)($|[^a-zµ])",
        "|nano|micro|milli|sec|min|hour|day|week)"
    );
    matches(GO, text) || matches(SPELLED, text)
}

/// Padded, and not empty.
fn is_base64(text: &str) -> bool {
    let unpadded = text.strip_suffix("==").or(text.strip_suffix('='));
    let mut digits = unpadded.unwrap_or(text).bytes();
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'+' || byte == b'/';
    !text.is_empty() && text.len().is_multiple_of(4) && digits.all(is_digit)
}

/// An address with a comment after it or a name before it, but not RFC 5322's groups and nested
/// comments.
fn is_email(text: &str) -> bool {
    const CHARACTER: &str = r#"[^\x00-\x20\x7f()<>\[\]:;@\\,."]"#;
    const QUOTED: &str = r#""([^\x00-\x08\x0a-\x1f\x7f"\\]|\\.)+""#;
    const COMMENTS: &str = r"([ \t]|\([^()]*\))*";
    let dotted = format!(r"{CHARACTER}+(\.{CHARACTER}+)*");
    let address = format!(r"[ \t]*({dotted}|{QUOTED})@[ \t]*({dotted}|\[[[:xdigit:].:]+\])");
    let pattern = format!(r"^({address}|({CHARACTER}|{QUOTED}|[. \t])*<{address}>){COMMENTS}$");
    matches(&pattern, text)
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
        // A number that is all zeros keeps its last.
        let last_digit = digits.len().saturating_sub(1);
        trimmed += &part[zeros.min(last_digit)..];
    }
    trimmed.parse().ok()
}

fn is_cidr(text: &str) -> bool {
    let Some((address, prefix_len)) = text.split_once('/') else {
        return false;
    };
    let address_len = match sloppy_ip(address) {
        Some(IpAddr::V4(_)) => 32,
        Some(IpAddr::V6(_)) => 128,
        None => return false,
    };
    decimal(prefix_len).is_some_and(|prefix_len| prefix_len <= address_len)
}

/// An address of 6, 8 or 20 bytes.
fn is_mac(text: &str) -> bool {
    let is_grouped_by = |separator: char, group_len: usize| {
        let groups = text.split(separator);
        groups.clone().all(|group| is_hex(group, group_len))
            && matches!(groups.count() * group_len, 12 | 16 | 40)
    };
    is_grouped_by(':', 2) || is_grouped_by('-', 2) || is_grouped_by('.', 4)
}

fn is_uuid(text: &str, version: &str, variant: &str) -> bool {
    let outline = format!("^H{{8}}-?H{{4}}-?{version}H{{3}}-?{variant}H{{3}}-?H{{12}}$");
    matches(&outline.replace('H', HEX_DIGIT), text)
}

fn isbn_characters(text: &str) -> Vec<char> {
    let is_separator = |character: char| character == '-' || character.is_ascii_whitespace();
    text.replace(is_separator, "").chars().collect()
}

fn is_isbn10(text: &str) -> bool {
    let characters = isbn_characters(text);
    if characters.len() != 10 {
        return false;
    }
    let mut sum: u32 = 0;
    for (weight, character) in (1..).zip(characters) {
        let digit = match character.to_digit(10) {
            Some(digit) => digit,
            None if weight == 10 && character == 'X' => 10,
            None => return false,
        };
        sum += weight * digit;
    }
    sum.is_multiple_of(11)
}

fn is_isbn13(text: &str) -> bool {
    let characters = isbn_characters(text);
    if characters.len() != 13 {
        return false;
    }
    let mut sum: u32 = 0;
    for (weight, character) in [1, 3].into_iter().cycle().zip(characters) {
        let Some(digit) = character.to_digit(10) else {
            return false;
        };
        sum += weight * digit;
    }
    sum.is_multiple_of(10)
}

fn is_credit_card(text: &str) -> bool {
    const ISSUERS: &str = concat!(
        r"^(4\d{12}(\d{3})?|5[1-5]\d{14}|6(011|5\d\d)\d{12}|3[47]\d{13}",
        r"|3(0[0-5]|[68]\d)\d{11}|(2131|1800|35\d{3})\d{11})$"
    );
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    matches(ISSUERS, &digits) && luhn_sum(&digits).is_multiple_of(10)
}

/// From the right, every second digit is doubled, and the digits of each term are added up.
fn luhn_sum(digits: &str) -> usize {
    let mut sum = 0;
    for (weight, digit) in [1, 2].into_iter().cycle().zip(digits.bytes().rev()) {
        let term = weight * usize::from(digit - b'0');
        sum += term / 10 + term % 10;
    }
    sum
}

fn is_hex_color(text: &str) -> bool {
    let digits = text.strip_prefix('#').unwrap_or(text);
    is_hex(digits, 3) || is_hex(digits, 6)
}

fn is_rgb_color(text: &str) -> bool {
    const BYTE: &str = r"\s*([1-9]?\d|1\d\d|2[0-4]\d|25[0-5])\s*";
    matches(&format!(r"^rgb\({BYTE},{BYTE},{BYTE}\)$"), text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_formats_that_need_no_regex() {
        let cases = [
            ("date", "2024-02-29", "2100-02-29"),
            ("date", "0000-02-29", "2024-+2-01"),
            ("date", "9999-12-31", "2024-13-01"),
            ("ipv4", "010.000.0.1", "256.0.0.1"),
            ("cidr", "::1/128", "10.0.0.0/33"),
            ("mac", "0000.5e00.5301", "00:00-5e:00:53:01"),
            ("byte", "YQ==", "YQ"),
            ("isbn10", "0-8044-2957-X", "0-8044-2957-1"),
            ("isbn13", "978 0306406157", "978 0306406158"),
            ("creditcard", "4111-1111-1111-1111", "4111-1111-1111-1112"),
            ("hexcolor", "#abc", "#abcd"),
        ];
        for (format, valid, invalid) in cases {
            assert!(has_format(format, valid), "{valid}");
            assert!(!has_format(format, invalid), "{invalid}");
        }
    }
}
