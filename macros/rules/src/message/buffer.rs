//! Writes text in `const` code, which has neither `String` nor `format!`.

use std::fmt;

use crate::text;

/// A value for a template's `{0}`, `{1}` or `{2}`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arg<'a> {
    /// Our own words, as they are.
    Words(&'a str),
    /// The user's text: control characters are escaped, and a long one is cut short.
    Text(&'a str),
    /// A Rust name, in backticks.
    Name(&'a str),
    /// The nearest thing to this text that is a lower-case DNS name.
    DnsName(&'a str),
    /// Names in backticks, with "or" before the last.
    Choices(&'a [&'a str]),
    /// A character, escaped if it can't be seen.
    Char(char),
    /// An integer.
    Int(i64),
    /// A number, with no fraction if it is whole.
    Float(f64),
}

const CAPACITY: usize = 1024;
/// The user's text is cut after this many characters.
const QUOTED: usize = 100;

/// Text in a fixed buffer. What does not fit is dropped, at a character boundary.
#[derive(Clone, Copy)]
pub struct Message {
    bytes: [u8; CAPACITY],
    len: usize,
    full: bool,
}

impl Message {
    /// An empty message.
    pub const fn new() -> Self {
        Self {
            bytes: [0; CAPACITY],
            len: 0,
            full: false,
        }
    }

    /// The text so far.
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.len).0) {
            Ok(text) => text,
            Err(_) => unreachable!(),
        }
    }

    /// Appends text as it is.
    pub const fn text(&mut self, text: &str) -> &mut Self {
        if self.full {
            return self;
        }
        let mut len = text.len();
        if len > CAPACITY - self.len {
            len = CAPACITY - self.len;
            while !text.is_char_boundary(len) {
                len -= 1;
            }
            self.full = true;
        }
        let free = self.bytes.split_at_mut(self.len).1;
        free.split_at_mut(len)
            .0
            .copy_from_slice(text.as_bytes().split_at(len).0);
        self.len += len;
        self
    }

    /// Appends an integer.
    pub const fn int(&mut self, value: i128) -> &mut Self {
        if value < 0 {
            self.text("-");
        }
        self.digits(value.unsigned_abs(), 10, 1)
    }

    /// Appends a number, to 15 significant digits.
    pub const fn float(&mut self, value: f64) -> &mut Self {
        if !value.is_finite() {
            return self.text(if value.is_nan() { "NaN" } else { "infinity" });
        }
        if value == value.trunc() && value.abs() < 1e21 {
            return self.int(value as i128);
        }
        if value < 0.0 {
            self.text("-");
        }
        let mut scaled = value.abs();
        let mut exponent = 0;
        while scaled >= 10.0 {
            scaled /= 10.0;
            exponent += 1;
        }
        while scaled < 1.0 {
            scaled *= 10.0;
            exponent -= 1;
        }
        // Whether it is written with no exponent.
        let plain = -7 < exponent && exponent < 14;
        let mut digits = (scaled * 1e14).round() as u128;
        let mut decimals = if plain { 14 - exponent } else { 14 };
        while decimals > 0 && digits.is_multiple_of(10) {
            digits /= 10;
            decimals -= 1;
        }
        let unit = 10u128.pow(decimals as u32);
        self.digits(digits / unit, 10, 1);
        if decimals > 0 {
            self.text(".").digits(digits % unit, 10, decimals as u32);
        }
        if plain {
            self
        } else {
            self.text("e").int(exponent)
        }
    }

    /// Appends a template, with its `{0}` to `{9}` filled in.
    pub const fn template(&mut self, mut template: &str, args: &[Arg<'_>]) -> &mut Self {
        while let Some((before, after)) = text::split_once(template, b'{') {
            self.text(before);
            template = after;
            if let [digit @ b'0'..=b'9', b'}', ..] = after.as_bytes() {
                self.arg(args[(*digit - b'0') as usize]);
                template = after.split_at(2).1;
            } else {
                self.text("{");
            }
        }
        self.text(template)
    }

    /// Appends one value.
    pub const fn arg(&mut self, arg: Arg<'_>) -> &mut Self {
        match arg {
            Arg::Name(name) => self.text("`").text(name).text("`"),
            Arg::Words(words) => self.text(words),
            Arg::Text(text) => self.quoted(text),
            Arg::DnsName(text) => self.dns_name(text),
            Arg::Choices(names) => self.choices(names),
            Arg::Char(c) => self.visible(c),
            Arg::Int(value) => self.int(value as i128),
            Arg::Float(value) => self.float(value),
        }
    }

    const fn char(&mut self, c: char) -> &mut Self {
        self.text(c.encode_utf8(&mut [0; 4]))
    }

    const fn digits(&mut self, value: u128, radix: u32, width: u32) -> &mut Self {
        if value >= radix as u128 || width > 1 {
            self.digits(value / radix as u128, radix, width.saturating_sub(1));
        }
        self.char(b"0123456789abcdef"[(value % radix as u128) as usize] as char)
    }

    const fn visible(&mut self, c: char) -> &mut Self {
        match c {
            '\n' => self.text("\\n"),
            '\r' => self.text("\\r"),
            '\t' => self.text("\\t"),
            _ if is_printable(c) => self.char(c),
            _ => self.text("\\u{").digits(c as u128, 16, 1).text("}"),
        }
    }

    const fn quoted(&mut self, mut text: &str) -> &mut Self {
        let mut count = 0;
        while let Some((c, after)) = text::first_char(text) {
            if count == QUOTED {
                return self.text("...");
            }
            self.visible(c);
            text = after;
            count += 1;
        }
        self
    }

    const fn dns_name(&mut self, text: &str) -> &mut Self {
        let bytes = text.as_bytes();
        let start = self.len;
        // Whether the last byte was neither a letter nor a digit.
        let mut gap = false;
        let mut i = 0;
        while i < bytes.len() && self.len - start < 62 {
            let started = self.len > start;
            if bytes[i].is_ascii_alphabetic() || started && bytes[i].is_ascii_digit() {
                if gap && started {
                    self.text("-");
                }
                self.char(bytes[i].to_ascii_lowercase() as char);
            }
            gap = !bytes[i].is_ascii_alphanumeric();
            i += 1;
        }
        if self.len == start {
            self.text("name")
        } else {
            self
        }
    }

    const fn choices(&mut self, names: &[&str]) -> &mut Self {
        let mut i = 0;
        while i < names.len() {
            if i > 0 {
                self.text(if i + 1 == names.len() { " or " } else { ", " });
            }
            self.text("`").quoted(names[i]).text("`");
            i += 1;
        }
        self
    }
}

/// Go's `unicode.IsPrint`, except that it takes unassigned code points in the planes in use for printable.
pub(crate) const fn is_printable(c: char) -> bool {
    !matches!(c as u32,
        0..=0x1F | 0x7F..=0xA0 | 0xAD | 0x600..=0x605 | 0x61C | 0x6DD | 0x70F | 0x890 | 0x891 | 0x8E2 | 0x1680 | 0x180E
        | 0x2000..=0x200F | 0x2028..=0x202F | 0x205F..=0x206F | 0x3000 | 0xE000..=0xF8FF | 0xFDD0..=0xFDEF | 0xFEFF
        | 0xFFF0..=0xFFFB | 0xFFFE | 0xFFFF | 0x110BD | 0x110CD | 0x13430..=0x1343F | 0x1BCA0..=0x1BCA3
        | 0x1D173..=0x1D17A | 0x323B0..=0xE00FF | 0xE01F0..)
}

impl Default for Message {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn writes_numbers() {
        for value in [0.0, -3.0, 0.1, -2.5, 0.000125, 1234.5678, 99.99, 1e18] {
            assert_eq!(Message::new().float(value).as_str(), value.to_string());
        }
        assert_eq!(Message::new().float(1.5e300).as_str(), "1.5e300");
        assert_eq!(Message::new().float(2e-9).as_str(), "2e-9");
        assert_eq!(
            Message::new().int(i128::MIN).as_str(),
            i128::MIN.to_string()
        );
    }

    #[test]
    fn truncates_on_a_boundary() {
        let mut message = Message::new();
        message.text("a").text(&"é".repeat(CAPACITY)).text("b");
        assert_eq!(
            message.as_str(),
            format!("a{}", "é".repeat(CAPACITY / 2 - 1))
        );
    }
}
